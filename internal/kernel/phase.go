package kernel

// PhasedPower sums some spectra, each shifted by a step more than the last, and measures the sum's power. It does so
// for each of a row of steps, z = cos + i sin being the step's phase at the first frequency. With spectra c, which are
// [terms, frequencies, real and imaginary], and f counting from 1:
//
//	P(f) = Σs c[s, f] z^(f s);   first = Σf |P(f)|²;   second = Σf f |P(f)|²
func PhasedPower(first, second, cos, sin, spectra []float32, terms int) {
	n, row := len(first), len(spectra)/terms
	second, cos, sin = second[:n], cos[:n], sin[:n]
	if hasSIMD() && n >= 8 {
		phasedPowerSIMD(first, second, cos, sin, spectra[(terms-1)*row:], terms, row)
		return
	}
	for j := range first {
		first[j], second[j] = 0, 0
		by, z := complex(cos[j], sin[j]), complex64(1)
		for f := range row / 2 {
			z *= by
			var re, im float32
			for i := (terms-1)*row + 2*f; i >= 0; i -= row { // by Horner's rule
				re, im = spectra[i]+re*real(z)-im*imag(z), spectra[i+1]+re*imag(z)+im*real(z)
			}
			first[j] += re*re + im*im
			second[j] += float32(f+1) * (re*re + im*im)
		}
	}
}
