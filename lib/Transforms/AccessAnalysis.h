//===- AccessAnalysis.h - What kernels read and write -----------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESSANALYSIS_H
#define KJIT_LIB_TRANSFORMS_ACCESSANALYSIS_H

#include "Signature/Interface.h"
#include "Support/ArgumentMap.h"

namespace kjit {

/// Narrows Param::Direct and Param::Inner to what the code of \p Kernels may
/// do. The IR, which \p Maps lead to, must be as the front end left it: the
/// answer then does not depend on the -O level. What cannot be proved stays
/// read and written, as does all of a kernel whose pointers are all to const.
void analyzeAccess(llvm::MutableArrayRef<Signature> Kernels,
                   const llvm::StringMap<ArgumentMap> &Maps);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_ACCESSANALYSIS_H
