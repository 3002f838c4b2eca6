//===- Module.h - What the C handles of a module point to -------*- C++ -*-===//
#ifndef KJIT_LIB_API_MODULE_H
#define KJIT_LIB_API_MODULE_H

#include "API/Status.h"
#include "Invoke/Invoker.h"
#include "Invoke/VariableAccess.h"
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

// The other handles are the library's own objects under an opaque name.
#define KJIT_DEFINE_HANDLE(Class, Handle)                                      \
  inline const Class *unwrap(const Handle *H) {                                \
    return reinterpret_cast<const Class *>(H);                                 \
  }                                                                            \
  inline const Handle *wrap(const Class *Object) {                             \
    return reinterpret_cast<const Handle *>(Object);                           \
  }
KJIT_DEFINE_HANDLE(Type, kjit_type)
KJIT_DEFINE_HANDLE(Field, kjit_field)
KJIT_DEFINE_HANDLE(Param, kjit_param)
#undef KJIT_DEFINE_HANDLE

/// The address of an item, or null if \p Index is out of range.
template <typename T>
const T *itemAt(const std::vector<T> &Items, size_t Index) {
  return Index < Items.size() ? &Items[Index] : nullptr;
}

} // namespace kjit

#endif // KJIT_LIB_API_MODULE_H
