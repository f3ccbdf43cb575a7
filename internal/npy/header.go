package npy

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// Header is what stands before the numbers in an .npy file of float32.
func Header(shape ...int) []byte { return headerOf("<f4", shape) }

func headerOf(descr string, shape []int) []byte {
	const magic = Magic + "\x01\x00"
	lengths := ""
	for _, n := range shape {
		lengths += fmt.Sprint(n, ",")
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", descr, lengths)
	text += strings.Repeat(" ", 63-(len(magic)+2+len(text))%64) + "\n" // the data start at a multiple of 64
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}
