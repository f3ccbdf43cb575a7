package kernel

import (
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A row's last vector is only partly there. Reading the rest would fault where the row ends a page.
func TestRowsMayEndWithTheirMemory(t *testing.T) {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(pages) }()
	if err := unix.Mprotect(pages[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	page := unsafe.Slice((*float32)(unsafe.Pointer(&pages[0])), size/4)
	EachBody(func(body string) {
		for n := 1; n <= 33; n++ {
			row, want, got := page[len(page)-n:], slices.Repeat([]float32{float32(n)}, n), make([]float32, n)
			CopyRows(row, want, 1, n, n, n)
			if CopyRows(got, row, 1, n, n, n); !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", body, got, want)
			}
		}
	})
}
