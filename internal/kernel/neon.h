// The macros that generated NEON bodies use.
//
// Go's assembler lacks most vector instructions, so these are their encodings, as `llvm-mc -show-encoding` gives them.
// Operands are the numbers of registers, in Go's order: d = n op m. A suffix is the size of the operands' lanes: 1, 2, 4
// or 8 bytes for B, H, S or D. The rest are on 4-byte floats. FMLA0 takes m's first lane, and CMLT0 compares with zero.

#define ENCODE(code, m, n, d) WORD $(code | m<<16 | n<<5 | d)

#define FADD(m, n, d)      ENCODE(0x4e20d400, m, n, d)
#define FSUB(m, n, d)      ENCODE(0x4ea0d400, m, n, d)
#define FMUL(m, n, d)      ENCODE(0x6e20dc00, m, n, d)
#define FDIV(m, n, d)      ENCODE(0x6e20fc00, m, n, d)
#define FMLA(m, n, d)      ENCODE(0x4e20cc00, m, n, d)
#define FMLA0(m, n, d)     ENCODE(0x4f801000, m, n, d)
#define FMLS(m, n, d)      ENCODE(0x4ea0cc00, m, n, d)
#define FMAX(m, n, d)      ENCODE(0x4e20f400, m, n, d)
#define FMAXNM(m, n, d)    ENCODE(0x4e20c400, m, n, d)
#define FMIN(m, n, d)      ENCODE(0x4ea0f400, m, n, d)
#define FCMEQ(m, n, d)     ENCODE(0x4e20e400, m, n, d)
#define FCMGE(m, n, d)     ENCODE(0x6e20e400, m, n, d)
#define FCMGT(m, n, d)     ENCODE(0x6ea0e400, m, n, d)
#define AND_B(m, n, d)     ENCODE(0x4e201c00, m, n, d)
#define BIC_B(m, n, d)     ENCODE(0x4e601c00, m, n, d)
#define ORR_B(m, n, d)     ENCODE(0x4ea01c00, m, n, d)
#define EOR_B(m, n, d)     ENCODE(0x6e201c00, m, n, d)
#define BSL_B(m, n, d)     ENCODE(0x6e601c00, m, n, d)
#define ADD_B(m, n, d)     ENCODE(0x4e208400, m, n, d)
#define ADD_H(m, n, d)     ENCODE(0x4e608400, m, n, d)
#define ADD_S(m, n, d)     ENCODE(0x4ea08400, m, n, d)
#define ADDP_B(m, n, d)    ENCODE(0x4e20bc00, m, n, d)
#define ADDP_S(m, n, d)    ENCODE(0x4ea0bc00, m, n, d)
#define SUB_B(m, n, d)     ENCODE(0x6e208400, m, n, d)
#define SUB_S(m, n, d)     ENCODE(0x6ea08400, m, n, d)
#define UQSUB_B(m, n, d)   ENCODE(0x6e202c00, m, n, d)
#define UABD_B(m, n, d)    ENCODE(0x6e207400, m, n, d)
#define MUL_H(m, n, d)     ENCODE(0x4e609c00, m, n, d)
#define MUL_S(m, n, d)     ENCODE(0x4ea09c00, m, n, d)
#define UMIN_B(m, n, d)    ENCODE(0x6e206c00, m, n, d)
#define UMIN_H(m, n, d)    ENCODE(0x6e606c00, m, n, d)
#define UMIN_S(m, n, d)    ENCODE(0x6ea06c00, m, n, d)
#define UMAX_B(m, n, d)    ENCODE(0x6e206400, m, n, d)
#define UMAX_H(m, n, d)    ENCODE(0x6e606400, m, n, d)
#define SMAX_S(m, n, d)    ENCODE(0x4ea06400, m, n, d)
#define UMAXP_B(m, n, d)   ENCODE(0x6e20a400, m, n, d)
#define CMEQ_B(m, n, d)    ENCODE(0x6e208c00, m, n, d)
#define CMEQ_S(m, n, d)    ENCODE(0x6ea08c00, m, n, d)
#define CMGT_B(m, n, d)    ENCODE(0x4e203400, m, n, d)
#define CMGT_S(m, n, d)    ENCODE(0x4ea03400, m, n, d)
#define ZIP1_B(m, n, d)    ENCODE(0x4e003800, m, n, d)
#define ZIP1_S(m, n, d)    ENCODE(0x4e803800, m, n, d)
#define ZIP1_D(m, n, d)    ENCODE(0x4ec03800, m, n, d)
#define ZIP2_B(m, n, d)    ENCODE(0x4e007800, m, n, d)
#define ZIP2_S(m, n, d)    ENCODE(0x4e807800, m, n, d)
#define ZIP2_D(m, n, d)    ENCODE(0x4ec07800, m, n, d)
#define TRN2_S(m, n, d)    ENCODE(0x4e806800, m, n, d)
#define SMULL_H(m, n, d)   ENCODE(0x0e60c000, m, n, d)
#define SMULL2_H(m, n, d)  ENCODE(0x4e60c000, m, n, d)

#define FSQRT(n, d)        ENCODE(0x6ea1f800, 0, n, d)
#define FRINTM(n, d)       ENCODE(0x4e219800, 0, n, d)
#define FCVTZS(n, d)       ENCODE(0x4ea1b800, 0, n, d)
#define SCVTF(n, d)        ENCODE(0x4e21d800, 0, n, d)
#define CMLT0_B(n, d)      ENCODE(0x4e20a800, 0, n, d)
#define CMLT0_S(n, d)      ENCODE(0x4ea0a800, 0, n, d)
#define UADDLP_B(n, d)     ENCODE(0x6e202800, 0, n, d)
#define UADDLP_H(n, d)     ENCODE(0x6e602800, 0, n, d)
#define UADDLP_S(n, d)     ENCODE(0x6ea02800, 0, n, d)
#define UXTL_B(n, d)       ENCODE(0x2f08a400, 0, n, d)
#define UXTL2_B(n, d)      ENCODE(0x6f08a400, 0, n, d)
#define UXTL_H(n, d)       ENCODE(0x2f10a400, 0, n, d)
#define UXTL2_H(n, d)      ENCODE(0x6f10a400, 0, n, d)
#define SQXTUN_H(n, d)     ENCODE(0x2e212800, 0, n, d)
#define SQXTUN2_H(n, d)    ENCODE(0x6e212800, 0, n, d)
#define SQXTUN_S(n, d)     ENCODE(0x2e612800, 0, n, d)
#define SQXTUN2_S(n, d)    ENCODE(0x6e612800, 0, n, d)

// LOADPART reads n floats at p, from none to eight, into the halves of a vector, and clears its other lanes. It touches
// no other memory, and keeps the flags. Each half is given by both its names. LOADFEW takes the last n%4 floats from R27,
// and goes on at the instruction that is so many past its own end.
#define LOADFEW(n, v, past) \
	TBZ    $1, n, 5(PC)        \
	VLD1.P 8(R27), v.D[0]      \
	TBZ    $0, n, (5+past)(PC) \
	VLD1   (R27), v.S[2]       \
	B      (3+past)(PC)        \
	TBZ    $0, n, (2+past)(PC) \
	VLD1   (R27), v.S[0]

#define LOADPART(p, n, low, high, fLow, fHigh) \
	TBNZ   $3, n, 22(PC)      \
	MOVD   p, R27             \
	VMOVI  $0, high.B16       \
	TBZ    $2, n, 10(PC)      \
	VLD1.P 16(R27), [low.B16] \
	LOADFEW(n, high, 11)      \
	B      11(PC)             \
	VMOVI  $0, low.B16        \
	LOADFEW(n, low, 2)        \
	B      2(PC)              \
	FLDPQ  (p), (fLow, fHigh)

// STOREPART and STOREFEW write in the same way.
#define STOREFEW(n, v, past) \
	TBZ    $1, n, 5(PC)        \
	VST1.P v.D[0], 8(R27)      \
	TBZ    $0, n, (5+past)(PC) \
	VST1   v.S[2], (R27)       \
	B      (3+past)(PC)        \
	TBZ    $0, n, (2+past)(PC) \
	VST1   v.S[0], (R27)

#define STOREPART(p, n, low, high, fLow, fHigh) \
	TBNZ   $3, n, 20(PC)      \
	MOVD   p, R27             \
	TBZ    $2, n, 10(PC)      \
	VST1.P [low.B16], 16(R27) \
	STOREFEW(n, high, 10)     \
	B      10(PC)             \
	STOREFEW(n, low, 2)       \
	B      2(PC)              \
	FSTPQ  (fLow, fHigh), (p)
