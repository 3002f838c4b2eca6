//===- Outcome.h - llvm::Error and Expected in assertions -------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_SUPPORT_OUTCOME_H
#define KJIT_UNITTESTS_SUPPORT_OUTCOME_H

#include "Support/Error.h"
#include "gmock/gmock.h"

namespace kjit::test {

/// The message of \p E, which must have \p Status; "" if it is a success.
inline std::string messageOf(llvm::Error E, kjit_status Status) {
  if (!E)
    return "";
  Failure F = Failure::take(std::move(E), KJIT_OK);
  EXPECT_EQ(F.Status, Status) << F.Message;
  return F.Message;
}

/// An error fails the test, and gives a default value.
template <typename T> T valueOf(llvm::Expected<T> Result) {
  if (Result)
    return std::move(*Result);
  ADD_FAILURE() << toString(Result.takeError());
  return T();
}

} // namespace kjit::test

#endif // KJIT_UNITTESTS_SUPPORT_OUTCOME_H
