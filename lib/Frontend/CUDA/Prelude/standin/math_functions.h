// The thin prelude has taken the place of the toolkit's math_functions.h.
