//===- Error.cpp - Errors that know their kjit_status ---------------------===//

#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

char Failure::ID;

Failure Failure::take(Error E, kjit_status Otherwise) {
  Failure Result;
  Error Foreign =
      handleErrors(std::move(E), [&](Failure &F) { Result = std::move(F); });
  if (Foreign)
    Result = Failure(Otherwise, toString(std::move(Foreign)));
  return Result;
}

void Failure::log(raw_ostream &OS) const { OS << Message; }

std::error_code Failure::convertToErrorCode() const {
  return inconvertibleErrorCode();
}

Error kjit::failWithDiagnostics(kjit_status Status,
                                DiagnosticList Diagnostics) {
  std::string Text;
  for (const Diagnostic &D : Diagnostics)
    Text += D.Text;
  return make_error<Failure>(Status, StringRef(Text).rtrim().str(),
                             std::move(Diagnostics));
}

void kjit::keepFirst(Error &First, Error Next) {
  if (First)
    consumeError(std::move(Next));
  else
    First = std::move(Next);
}
