//go:build !purego

#include "textflag.h"

// R0 and R1 walk along s and t, and R4 along b's first row, with R5 columns left.
// For each strip of columns, R8 and R9 walk along x and y, and R10 down b, with R11 terms left.
#define START MOVD R2, R8; MOVD R3, R9; MOVD R4, R10; MOVD R6, R11
#define GAINS VLD1R.P 4(R8), [V24.S4]; VLD1R.P 4(R9), [V25.S4]
#define TERM(b, s, t) VFMLA b.S4, V24.S4, s.S4; VFMLA b.S4, V25.S4, t.S4
#define NEXT(loop) ADD R7, R10; SUB $1, R11; CBNZ R11, loop
#define DONE(columns) ADD $(4*columns), R4; SUB $columns, R5

// func addColumnsNEON(s, t, x, y, b *float32, n, k, stride int)
TEXT ·addColumnsNEON(SB), NOSPLIT, $0-64
	MOVD s+0(FP), R0
	MOVD t+8(FP), R1
	MOVD x+16(FP), R2
	MOVD y+24(FP), R3
	MOVD b+32(FP), R4
	MOVD n+40(FP), R5
	MOVD k+48(FP), R6
	MOVD stride+56(FP), R7
	LSL  $2, R7

strip32:
	CMP  $32, R5
	BLT  strip16
	ADD  $64, R0, R12
	ADD  $64, R1, R13
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1 (R12), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1 (R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1 (R13), [V12.S4, V13.S4, V14.S4, V15.S4]
	START

terms32:
	GAINS
	ADD  $64, R10, R12
	VLD1 (R10), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1 (R12), [V20.S4, V21.S4, V22.S4, V23.S4]
	TERM(V16, V0, V8)
	TERM(V17, V1, V9)
	TERM(V18, V2, V10)
	TERM(V19, V3, V11)
	TERM(V20, V4, V12)
	TERM(V21, V5, V13)
	TERM(V22, V6, V14)
	TERM(V23, V7, V15)
	NEXT(terms32)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R1)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R1)
	DONE(32)
	B strip32

strip16:
	CMP  $16, R5
	BLT  strip4
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1 (R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	START

terms16:
	GAINS
	VLD1 (R10), [V16.S4, V17.S4, V18.S4, V19.S4]
	TERM(V16, V0, V8)
	TERM(V17, V1, V9)
	TERM(V18, V2, V10)
	TERM(V19, V3, V11)
	NEXT(terms16)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R1)
	DONE(16)

strip4:
	CBZ  R5, done
	VLD1 (R0), [V0.S4]
	VLD1 (R1), [V8.S4]
	START

terms4:
	GAINS
	VLD1 (R10), [V16.S4]
	TERM(V16, V0, V8)
	NEXT(terms4)
	VST1.P [V0.S4], 16(R0)
	VST1.P [V8.S4], 16(R1)
	DONE(4)
	B strip4

done:
	RET
