//===- Status.cpp - Errors and structs at the C ABI -----------------------===//

#include "API/Status.h"
#include "Support/PerThread.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;
using namespace llvm;

namespace {
struct LastError {
  std::string Message;
  kjit_diagnostics Diagnostics;
};
} // namespace

static LastError &lastError() { return perThread<LastError>(); }

kjit_status kjit::report(Error E, kjit_status Otherwise) {
  if (!E)
    return KJIT_OK;
  Failure F = Failure::take(std::move(E), Otherwise);
  lastError() = {std::move(F.Message), {std::move(F.Diagnostics)}};
  return F.Status;
}

kjit_status kjit::reportNull(const char *Function, const char *Names) {
  return report(fail(KJIT_ERROR_USAGE, "{0}: these must not be null: {1}",
                     Function, StringRef(Names).lower()));
}

Error kjit::checkIndex(const char *What, size_t Index, size_t Count) {
  if (Index < Count)
    return Error::success();
  return fail(KJIT_ERROR_USAGE, "there is no {0} at index {1}: there are {2}",
              What, Index, Count);
}

const char *kjit_version() { return KJIT_VERSION; }

const char *kjit_error_message() { return lastError().Message.c_str(); }

const kjit_diagnostics *kjit_error_diagnostics() {
  return &lastError().Diagnostics;
}

size_t kjit_diagnostics_count(const kjit_diagnostics *Diagnostics) {
  return Diagnostics ? Diagnostics->List.size() : 0;
}

kjit_status kjit_diagnostics_get(const kjit_diagnostics *Diagnostics,
                                 size_t Index, kjit_diagnostic *Out) {
  KJIT_REQUIRE(Diagnostics, Out);
  if (Error E = checkIndex("diagnostic", Index, Diagnostics->List.size()))
    return report(std::move(E));
  const Diagnostic &D = Diagnostics->List[Index];
  return report(writeSized(Out,
                           {0, D.Severity, D.Position.Line, D.Position.Column,
                            D.Position.File.c_str(), D.Message.c_str(),
                            D.Option.c_str(), D.Text.c_str()},
                           "kjit_diagnostic"));
}
