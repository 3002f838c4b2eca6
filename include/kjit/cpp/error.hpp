//===- error.hpp - Failures as exceptions -----------------------*- C++ -*-===//
#ifndef KJIT_CPP_ERROR_HPP
#define KJIT_CPP_ERROR_HPP

#include "kjit/c/base.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace kjit {

/// A message of the compiler. See kjit_diagnostic for the fields.
struct Diagnostic {
  kjit_severity severity;
  std::string file;
  unsigned line;
  unsigned column;
  std::string message;
  std::string option;
  std::string text;
};

/// What every function of the wrapper throws.
class Error : public std::runtime_error {
public:
  Error(kjit_status status, const std::string &message,
        std::vector<Diagnostic> diagnostics = {})
      : std::runtime_error(message), status_(status),
        diagnostics_(
            std::make_shared<std::vector<Diagnostic>>(std::move(diagnostics))) {
  }

  kjit_status status() const noexcept { return status_; }

  /// The errors of a failed compile, with its warnings and notes.
  const std::vector<Diagnostic> &diagnostics() const noexcept {
    return *diagnostics_;
  }

private:
  kjit_status status_;
  // Shared, since copying an exception must not throw.
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

namespace detail {

inline std::vector<Diagnostic> copyDiagnostics(const kjit_diagnostics *list) {
  std::vector<Diagnostic> result;
  for (size_t i = 0, n = kjit_diagnostics_count(list); i != n; ++i) {
    kjit_diagnostic d{};
    d.struct_size = sizeof d;
    if (kjit_diagnostics_get(list, i, &d) == KJIT_OK)
      result.push_back(
          {d.severity, d.file, d.line, d.column, d.message, d.option, d.text});
  }
  return result;
}

inline Error lastError(kjit_status status) {
  return Error(status, kjit_error_message(),
               copyDiagnostics(kjit_error_diagnostics()));
}

[[noreturn]] inline void raise(kjit_status status) { throw lastError(status); }

} // namespace detail

/// Throws the error behind \p status, for code that mixes in C calls.
inline void check(kjit_status status) {
  if (status != KJIT_OK)
    detail::raise(status);
}

} // namespace kjit

#endif // KJIT_CPP_ERROR_HPP
