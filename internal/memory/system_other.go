//go:build !linux

package memory

import "errors"

func available() (uint64, error)  { return 0, errors.ErrUnsupported }
func fromUlimit() (uint64, error) { return 0, errors.ErrUnsupported }
