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
  /// A reference to a kernel is one to its module.
  kjit_module *Owner;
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
  std::vector<kjit_kernel> Kernels;
  std::vector<kjit_global> Globals;
};

namespace kjit {

KJIT_DEFINE_HANDLE(Param, kjit_param)

/// The address of an item, or null if \p Index is out of range.
template <typename T>
const T *itemAt(const std::vector<T> &Items, size_t Index) {
  return Index < Items.size() ? &Items[Index] : nullptr;
}

} // namespace kjit

#endif // KJIT_LIB_API_MODULE_H
