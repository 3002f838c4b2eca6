//===- Error.h - Errors that know their kjit_status -------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_ERROR_H
#define KJIT_LIB_SUPPORT_ERROR_H

#include "Support/Diagnostic.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace kjit {

/// What reaches the caller as a status, a message and diagnostics.
class Failure : public llvm::ErrorInfo<Failure> {
public:
  static char ID;

  Failure() = default;
  Failure(kjit_status Status, std::string Message,
          DiagnosticList Diagnostics = {})
      : Status(Status), Message(std::move(Message)),
        Diagnostics(std::move(Diagnostics)) {}

  /// Consumes \p E. An error that is not a Failure gets \p Otherwise.
  static Failure take(llvm::Error E, kjit_status Otherwise);

  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

  kjit_status Status = KJIT_OK;
  std::string Message;
  DiagnosticList Diagnostics;
};

/// Makes a Failure whose message is formatted as by llvm::formatv.
template <typename... Ts>
llvm::Error fail(kjit_status Status, const char *Format, Ts &&...Values) {
  return llvm::make_error<Failure>(
      Status, llvm::formatv(Format, std::forward<Ts>(Values)...).str());
}

/// For steps that go on after a failure: \p First becomes \p Next, unless it is
/// a failure already.
void keepFirst(llvm::Error &First, llvm::Error Next);

/// Makes a Failure whose message is the text of \p Diagnostics.
llvm::Error failWithDiagnostics(kjit_status Status, DiagnosticList Diagnostics);

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_ERROR_H
