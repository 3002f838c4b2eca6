//===- Module.h - What the C handles of a module point to -------*- C++ -*-===//
#ifndef KJIT_LIB_API_MODULE_H
#define KJIT_LIB_API_MODULE_H

#include "API/Status.h"
#include "Invoke/Invoker.h"
#include "Invoke/VariableAccess.h"
#include "Support/Handles.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

struct kjit_kernel {
  kjit::Invoker Call;
  /// A reference to a kernel is one to its module too.
  kjit_module *Owner;
  /// Only for one that is made from another, and so is not in Owner's list.
  std::unique_ptr<std::atomic<size_t>> References;
};

struct kjit_global {
  kjit::VariableAccess Access;
};

/// Immutable once it is created.
struct kjit_module : llvm::ThreadSafeRefCountedBase<kjit_module> {
  /// \p Image is null for a module that only describes itself.
  static llvm::Expected<llvm::IntrusiveRefCntPtr<kjit_module>>
  create(kjit::Artifact Compiled, std::shared_ptr<kjit::LoadedImage> Image,
         std::string Device);

  kjit::Interface API;
  std::string Device;
  std::string Text;
  kjit_diagnostics Warnings;
  std::shared_ptr<kjit::LoadedImage> Image;
  /// One for each entry of API's lists.
  std::vector<kjit::EntryPoint> Entries;
  std::vector<kjit_kernel> Kernels;
  std::vector<kjit_global> Globals;
};

namespace kjit {

KJIT_DEFINE_HANDLE(Operand, kjit_param)
KJIT_DEFINE_HANDLE(CallResult, kjit_result)
KJIT_DEFINE_HANDLE(Explanation, kjit_plan)

/// Gives the caller \p Made, as a new kernel of \p From's module.
kjit_status deriveKernel(const kjit_kernel &From, llvm::Expected<Invoker> Made,
                         kjit_kernel **Out);

/// The address of an item, or null if \p Index is out of range.
template <typename T>
const T *itemAt(const std::vector<T> &Items, size_t Index) {
  return Index < Items.size() ? &Items[Index] : nullptr;
}

} // namespace kjit

#endif // KJIT_LIB_API_MODULE_H
