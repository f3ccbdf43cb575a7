package kernel

// Name is that of the instruction set in use.
func Name() string {
	switch {
	case fast != nil:
		return fast.name
	case NEON:
		return "NEON"
	}
	return "Go"
}
