//===- Status.h - Errors and structs at the C ABI ---------------*- C++ -*-===//
#ifndef KJIT_LIB_API_STATUS_H
#define KJIT_LIB_API_STATUS_H

#include "Invoke/SizedStruct.h"
#include "Support/Error.h"
#include "kjit/kjit.h"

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

} // namespace kjit

#endif // KJIT_LIB_API_STATUS_H
