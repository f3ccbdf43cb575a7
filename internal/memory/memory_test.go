package memory

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestCheckCountsWhatIsHeldButNotGarbage(t *testing.T) {
	defer func(old func() int64) { limit = old }(limit)
	inUse, _ := usage()
	most := int64(inUse) + 300e6
	limit = func() int64 { return most }

	block := make([]byte, 200e6)
	err := Advise(Check(200e6), "batch")
	runtime.KeepAlive(block)
	if !errors.Is(err, ErrShort) || !strings.Contains(err.Error(), "200 MB") ||
		!strings.HasSuffix(err.Error(), "batch") {
		t.Errorf("while the block is held: %v", err)
	}
	if err := Check(200e6); err != nil {
		t.Errorf("once it is garbage: %v", err)
	}
	if err := Advise(io.EOF, "batch"); err.Error() != "EOF" {
		t.Errorf("another error became %v", err)
	}
}

func TestNoMachineHasAnExabyte(t *testing.T) {
	if Check(1e18) == nil || Check(50e6) != nil {
		t.Errorf("the limit is %d", limit())
	}
}
