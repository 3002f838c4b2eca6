// The thin prelude has taken the place of the toolkit's cuda_runtime.h.

// The headers of NVIDIA's libraries expect this.
#if __has_include(<library_types.h>)
#include <library_types.h>
#endif
