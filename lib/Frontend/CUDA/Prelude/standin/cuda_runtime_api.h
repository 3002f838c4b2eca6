// The thin prelude has taken the place of the toolkit's cuda_runtime_api.h.
