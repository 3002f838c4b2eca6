//===- Status.h - Errors and structs at the C ABI ---------------*- C++ -*-===//
#ifndef KJIT_LIB_API_STATUS_H
#define KJIT_LIB_API_STATUS_H

#include "Support/Error.h"
#include "kjit/kjit.h"

#include <cstring>

struct kjit_diagnostics {
  kjit::DiagnosticList List;
};

namespace kjit {

/// Makes \p E the thread's last error, if it is one. An error that has no
/// status of its own gets \p Otherwise.
kjit_status report(llvm::Error E, kjit_status Otherwise = KJIT_ERROR_USAGE);

/// The same, but stores a value in \p Out if there is one.
template <typename T, typename U>
kjit_status report(llvm::Expected<T> Value, U *Out) {
  return report(std::move(Value).moveInto(*Out));
}

kjit_status reportNull(const char *Function, const char *Names);

/// Returns an error from a C function if any of these pointers is null.
#define KJIT_REQUIRE(...)                                                      \
  do {                                                                         \
    if (kjit::anyNull(__VA_ARGS__))                                            \
      return kjit::reportNull(__func__, #__VA_ARGS__);                         \
  } while (false)

template <typename... Ts> bool anyNull(const Ts *...Pointers) {
  return (!Pointers || ...);
}

llvm::Error checkIndex(const char *What, size_t Index, size_t Count);

/// Copies a size-prefixed struct of the caller's, which may be older or newer.
/// Fields that it lacks are zero; those that kjit lacks must be.
llvm::Error readSized(void *Out, size_t Size, const void *In, const char *Name);

template <typename T>
llvm::Error readSized(T &Out, const T *In, const char *Name) {
  return readSized(&Out, sizeof(T), In, Name);
}

/// Fills in as much of a size-prefixed struct as the caller has room for.
template <typename T>
llvm::Error writeSized(T *Out, T Value, const char *Name) {
  if (Out->struct_size < sizeof(size_t))
    return fail(KJIT_ERROR_USAGE, "{0}::struct_size is not set", Name);
  Value.struct_size = Out->struct_size;
  std::memcpy(Out, &Value, std::min(Out->struct_size, sizeof(T)));
  return llvm::Error::success();
}

} // namespace kjit

#endif // KJIT_LIB_API_STATUS_H
