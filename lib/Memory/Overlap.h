//===- Overlap.h - Whether arrays share elements ----------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_OVERLAP_H
#define KJIT_LIB_MEMORY_OVERLAP_H

#include "Memory/Layout.h"

namespace kjit {

/// The question is NP-hard, so the search gives up on contrived strides.
enum class Overlap { No, Yes, Unknown };

/// Whether a byte belongs to an element of each. Interleaved views do not
/// overlap. It does not allocate for ordinary ranks.
Overlap overlap(const void *A, const Layout &OfA, const void *B,
                const Layout &OfB);

/// Whether a byte belongs to two elements, as in a broadcast view.
Overlap overlapsItself(const Layout &L);

} // namespace kjit

#endif // KJIT_LIB_MEMORY_OVERLAP_H
