//===- Annotations.h - Qualifiers that Clang does not lower -----*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_ANNOTATIONS_H
#define KJIT_LIB_FRONTEND_CUDA_ANNOTATIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace kjit {

/// Clang 22 has no __maxnreg__, and for NVPTX it parses __cluster_dims__ and
/// then drops it. So the prelude spells them `annotate("nvvm.NAME",
/// integers...)`, and this turns those into the function attributes that NVPTX
/// reads.
void lowerAnnotations(llvm::Module &M);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_ANNOTATIONS_H
