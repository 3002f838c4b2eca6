//===- Values.h - Inputs, and checks of results -----------------*- C++ -*-===//
#ifndef KJIT_BENCH_HARNESS_VALUES_H
#define KJIT_BENCH_HARNESS_VALUES_H

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <sstream>
#include <stdexcept>

namespace kjit::bench {

/// Stands for an array of a kernel's arguments. The kernel's results are the
/// arrays whose \p T is not const.
template <class T> struct Array {
  size_t Count;
};

/// Fills \p Values from [0.5, 1.5), or from [0, 100) for integers.
template <class T> void fillRandom(std::span<T> Values, unsigned Seed) {
  std::mt19937 Random(Seed);
  for (T &Value : Values) {
    const double Fraction = Random() * 0x1p-32;
    Value = T(std::is_integral_v<T> ? Fraction * 100 : Fraction + 0.5);
  }
}

/// Counts the elements that differ at all, and throws if one differs by more
/// than rounding explains.
template <class T>
size_t checkAgreement(std::span<const T> Kjit, std::span<const T> Peer) {
  const double Tolerance = std::is_integral_v<T>      ? 0
                           : std::is_same_v<T, float> ? 1e-4
                                                      : 1e-11;
  // Where terms cancel, the error is that of the terms and not of their sum.
  double Typical = 0;
  for (const double Value : Peer)
    Typical += std::abs(Value) / Peer.size();

  size_t Differing = 0;
  for (size_t I = 0; I != Peer.size(); ++I) {
    const double Ours = Kjit[I], Theirs = Peer[I];
    Differing += Ours != Theirs;
    if (std::abs(Ours - Theirs) <=
        Tolerance * std::max(std::abs(Theirs), Typical))
      continue;
    std::ostringstream Message;
    Message.precision(17);
    Message << "the results disagree: element " << I << " is " << Ours
            << " from kjit, but " << Theirs << " from its peer";
    throw std::runtime_error(Message.str());
  }
  return Differing;
}

} // namespace kjit::bench

#endif // KJIT_BENCH_HARNESS_VALUES_H
