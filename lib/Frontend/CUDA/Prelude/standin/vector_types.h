// The thin prelude has taken the place of the toolkit's vector_types.h.
