// The thin prelude has taken the place of the toolkit's builtin_types.h.
