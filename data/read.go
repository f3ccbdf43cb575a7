package data

import (
	"fmt"
	"image"
	_ "image/jpeg" // format
	_ "image/png"  // format
	"os"
)

// A Reader reads image files.
type Reader struct {
	MaxPixels int64
	Channel   int // counted from 1; 0 is all
}

// DefaultReader reads all channels, up to 256 megapixels.
func DefaultReader() Reader { return Reader{MaxPixels: 256e6} }

// Read reads the first page of a file.
func Read(path string) (*Image, error) { return DefaultReader().Read(path) }

// Read reads the first page of a file.
func (r Reader) Read(path string) (*Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, _, err := image.Decode(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return FromImage(m), nil
}

// A Stack is an open file.
type Stack struct{ m *Image }

// Open opens a file.
func (r Reader) Open(path string) (*Stack, error) {
	m, err := r.Read(path)
	return &Stack{m}, err
}

// Len is the number of pages.
func (s *Stack) Len() int { return 1 }

// Page reads a page.
func (s *Stack) Page(int) (*Image, error) { return s.m, nil }

// Close closes the file.
func (s *Stack) Close() error { return nil }

func isImage(string) bool { return false }

func fileError(path string, err error) error { return fmt.Errorf("%s: %w", path, err) }
