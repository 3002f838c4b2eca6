// The thin prelude has taken the place of the toolkit's driver_types.h.
