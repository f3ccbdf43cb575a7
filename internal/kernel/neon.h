// The macros that generated NEON bodies use.
//
// Go's assembler lacks most vector instructions, so these are their encodings, as `llvm-mc -show-encoding` gives them.
// Operands are the numbers of registers, in Go's order: d = n op m. A suffix is the size of the operands' lanes: 1, 2,
// 4 or 8 bytes for B, H, S or D. The rest are on 4-byte floats. FMLA0 takes m's first lane, and CMLT0 compares with 0.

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

// LOADPART reads n floats at at(p), from none to eight, into the halves of a vector, and clears its other lanes. It
// touches no other memory, and keeps the flags. Each half is given by both its names. LOADFEW reads the last n%4
// floats, and then skips so many instructions past its own end.
#define LOADFEW(at, p, n, v, f, past) \
	TBZ   $1, n, 6(PC)        \
	FMOVD (at)(p), f          \
	TBZ   $0, n, (8+past)(PC) \
	ADD   $(at+8), p, R27     \
	VLD1  (R27), v.S[2]       \
	B     (5+past)(PC)        \
	VMOVI $0, v.B16           \
	TBZ   $0, n, (3+past)(PC) \
	FMOVS (at)(p), f          \
	B     (1+past)(PC)

#define LOADPART(at, p, n, low, high, fLow, fHigh) \
	TBNZ  $3, n, 24(PC)                   \
	TBZ   $2, n, 12(PC)                   \
	FMOVQ (at)(p), fLow                   \
	LOADFEW(at+16, p, n, high, fHigh, 12) \
	VMOVI $0, high.B16                    \
	LOADFEW(at, p, n, low, fLow, 1)       \
	FLDPQ (at)(p), (fLow, fHigh)

// STOREPART and STOREFEW write in the same way.
#define STOREFEW(at, p, n, v, f, past) \
	TBZ   $1, n, 6(PC)        \
	FMOVD f, (at)(p)          \
	TBZ   $0, n, (7+past)(PC) \
	ADD   $(at+8), p, R27     \
	VST1  v.S[2], (R27)       \
	B     (4+past)(PC)        \
	TBZ   $0, n, (3+past)(PC) \
	FMOVS f, (at)(p)          \
	B     (1+past)(PC)

#define STOREPART(at, p, n, low, high, fLow, fHigh) \
	TBNZ  $3, n, 21(PC)                    \
	TBZ   $2, n, 11(PC)                    \
	FMOVQ fLow, (at)(p)                    \
	STOREFEW(at+16, p, n, high, fHigh, 10) \
	STOREFEW(at, p, n, low, fLow, 1)       \
	FSTPQ (fLow, fHigh), (at)(p)
