//===- ThreadLocals.h - The run time of emulated TLS ------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_THREADLOCALS_H
#define KJIT_LIB_BACKEND_CPU_THREADLOCALS_H

#include "Support/SharedLibrary.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace kjit {

/// What emulated TLS emits for each thread-local variable, as
/// `__emutls_v.NAME`.
struct TLSControl {
  size_t Size;
  size_t Align;
  /// The run time's own; 0 until the variable is first used.
  size_t Slot;
  /// Null for zeros.
  const void *Initial;
};

/// Stands in for the control block of a real thread-local variable of a shared
/// library, such as those of libstdc++ that std::call_once uses.
struct ForeignTLSControl : TLSControl {
  ForeignTLSControl(SharedLibrary Library, std::string Name)
      : TLSControl{Marker, 0, 0, nullptr}, Library(Library),
        Name(std::move(Name)) {}

  /// No variable has this size.
  static constexpr size_t Marker = SIZE_MAX;
  SharedLibrary Library;
  std::string Name;
};

/// `__emutls_get_address`: the calling thread's copy of a variable. libgcc's
/// would keep the copies of an unloaded module for as long as their threads.
void *threadLocalAddress(TLSControl *Control);

/// Frees every thread's copies of the variables whose control blocks
/// \p IsUnloading picks.
void freeThreadLocals(llvm::function_ref<bool(const void *)> IsUnloading);

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_THREADLOCALS_H
