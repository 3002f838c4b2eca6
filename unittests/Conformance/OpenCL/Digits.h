//===- Digits.h - Kernels that show the order of work -----------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_OPENCL_DIGITS_H
#define KJIT_UNITTESTS_CONFORMANCE_OPENCL_DIGITS_H

#include "Conformance/OpenCL/OpenCLHarness.h"

namespace kjit::test {

/// Each kernel writes one more decimal digit at the end of a number.
inline constexpr const char *DigitsSource = R"(
#pragma kjit size(1)
kernel void append(global int *digits, int digit) {
  // Slow, so that work which is out of order overtakes it.
  int before = *digits;
  for (volatile int i = 0; i < 20000; ++i) {}
  *digits = before * 10 + digit;
}

#pragma kjit size(1)
kernel void carry(global const int *from, global int *to) {
  *to = *to * 10 + *from;
})";

/// The number in an array of one.
inline int valueIn(const Array &Cell) { return Cell.toVector<int>().at(0); }

inline Array cellOn(const Device &On, int Value = 0) {
  return Array::from(Ints{Value}, On);
}

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_OPENCL_DIGITS_H
