//===- Origins.h - The array that each pointer comes from -------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_CHECKS_ORIGINS_H
#define KJIT_LIB_TRANSFORMS_CHECKS_ORIGINS_H

#include "Support/ArgumentMap.h"
#include "Transforms/Checks/Marks.h"

namespace kjit::checks {

/// Follows the pointers of one function back to where they come from, and
/// computes their bounds beside them. Offsets are summed apart from addresses,
/// since an address outside its array may be poison.
class Origins {
public:
  /// \p Entry is null unless the function is a kernel that only the host calls.
  Origins(llvm::Function &F, const ArgumentMap *Entry, Texts &Names)
      : F(F), Entry(Entry), Names(Names) {}

  Bounds of(llvm::Value &Pointer);

  /// What the index of a variable of type \p T counts; null for bytes.
  static llvm::Type *elementOf(llvm::Type *T);

  // \p Root is what getUnderlyingObject() gives.

  /// Whether the code itself says how large it is.
  static bool isVariable(const llvm::Value &Root);
  bool isParameter(const llvm::Value &Root) const;
  /// Whether its bounds are known, or are if the caller has described it.
  bool isKnown(const llvm::Value &Root);

private:
  Bounds compute(llvm::Value &Pointer);
  Bounds ofPhi(llvm::PHINode &Phi);
  Bounds ofRoot(llvm::IRBuilderBase &B, llvm::Value &Root);
  Bounds ofObject(llvm::IRBuilderBase &B, llvm::Value *Bytes,
                  llvm::Type *Element, const llvm::Twine &Called);

  llvm::Function &F;
  const ArgumentMap *Entry;
  Texts &Names;
  llvm::DenseMap<llvm::Value *, Bounds> Found;
  /// Whether the pointers behind a region's capture are all from the call.
  llvm::DenseMap<const llvm::Value *, bool> LeadsToPassed;
};

} // namespace kjit::checks

#endif // KJIT_LIB_TRANSFORMS_CHECKS_ORIGINS_H
