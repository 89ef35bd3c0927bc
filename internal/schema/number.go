package schema

import "math/big"

// maxExponent bounds the binary exponent of a number that is written. Numbers are
// written in full, so 1e499999999 would take half a gigabyte and hours.
const maxExponent = 1 << 17

// TooLong reports whether a finite number has too many digits to be written.
func TooLong(f *big.Float) bool {
	exponent := f.MantExp(nil)
	return exponent > maxExponent || exponent < -maxExponent
}
