//===- Explanation.h - What a call would do, in words -----------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_EXPLANATION_H
#define KJIT_LIB_INVOKE_EXPLANATION_H

#include "Invoke/Call.h"
#include "llvm/ADT/StringMap.h"

namespace kjit {

/// What a kjit_plan is. It refers to nothing of the call's.
class Explanation : public Counted<Explanation> {
public:
  /// Of a call that is worked out, and whose equations were logged.
  Explanation(const Call &C, llvm::ArrayRef<Equations::Equation> Checked);

  /// See kjit_plan_find().
  llvm::Expected<kjit_arg> find(llvm::StringRef Name) const;

  std::string Text;
  /// Absent on the CPU.
  std::optional<Geometry> Launch;
  /// Whether the kernel can tell how many axes that has, as in OpenCL.
  bool KeepsRank;

private:
  struct ArrayInfo {
    OwnedDType Element;
    Shape Extents, Strides;
    bool IsOnHost;
  };

  llvm::StringMap<int64_t> Integers;
  llvm::StringMap<ArrayInfo> Arrays;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_EXPLANATION_H
