// The thin prelude has taken the place of the toolkit's device_functions.h.
