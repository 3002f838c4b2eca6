//===- math.h - In place of the C++ library's -------------------*- C++ -*-===//
//
// The real header takes far longer to parse than a kernel to compile, and the
// prelude has all that device code can use of it. A source that needs more
// fails to compile, and is compiled again with another prelude.
//
//===----------------------------------------------------------------------===//

// The rest of the C++ library, once it is there, needs the real thing.
#if defined(__KJIT_CUDA_HOSTED_H) || defined(_GLIBCXX_TYPE_TRAITS)
#include_next <math.h>
#else
#include <kjit_cuda_math_macros.h>
#endif
