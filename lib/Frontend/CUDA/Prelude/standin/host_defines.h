// The thin prelude has taken the place of the toolkit's host_defines.h.
