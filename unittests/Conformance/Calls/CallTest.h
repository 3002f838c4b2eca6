//===- CallTest.h - Calls under contracts, on every device ------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_CALLS_CALLTEST_H
#define KJIT_UNITTESTS_CONFORMANCE_CALLS_CALLTEST_H

#include "Conformance/EachDevice.h"

#include "gmock/gmock.h"

#include <numeric>
#include <span>

/// Expects \p Expression to be refused with a message that has the rest in it.
#define EXPECT_REFUSED(Expression, ...)                                        \
  EXPECT_ERROR(Expression, KJIT_ERROR_ARGUMENT, __VA_ARGS__)

namespace kjit::test {

using Floats = std::vector<float>;
using Ints = std::vector<int>;
using Longs = std::vector<long>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline Floats iota(size_t Count, float First = 0) {
  Floats Values(Count);
  std::iota(Values.begin(), Values.end(), First);
  return Values;
}

inline Floats floatsOf(const Array &A) { return A.toVector<float>(); }

inline Strings outputNames(const Result &R) {
  Strings Names;
  for (const Output &O : R.outputs())
    Names.push_back(O.name);
  return Names;
}

/// Kernels are written for every Dialect, and run as one thread.
class CallTest : public EachDevice {
protected:
  /// \p Source defines `KERNEL void f(...)`.
  static Kernel kernel(const std::string &Contract, const std::string &Source) {
    Kernel K = dialect().compile(Source, dialect().options()).kernel("f");
    return K.withContract("grid(1) block(1)")
        .withContract(Contract.empty() ? "block(1)" : Contract);
  }
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_CALLS_CALLTEST_H
