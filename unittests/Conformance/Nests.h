//===- Nests.h - Loops against their unoptimised selves ---------*- C++ -*-===//

/// \file
/// `KJIT_RANDOM_KERNELS="SEED COUNT"` gives other random nests, and more.

#ifndef KJIT_UNITTESTS_CONFORMANCE_NESTS_H
#define KJIT_UNITTESTS_CONFORMANCE_NESTS_H

#include "Conformance/Harness.h"

#include <random>

namespace kjit::test {

/// \p Body has `m` rows and `n` columns, a stride `s`, and four arrays.
std::string kernelOf(const std::string &Body, const char *Number);

/// Optimised for AVX2, whatever this machine has.
std::string irOf(const std::string &Source, Strings Flags = {});

struct Nest {
  const char *Name;
  /// By the pass that is tested, where its numbers are doubles.
  bool IsChanged;
  const char *Body;
};

inline std::ostream &operator<<(std::ostream &Out, const Nest &N) {
  return Out << N.Name;
}

/// Bit for bit, with the arrays apart, touching, overlapping and the same, and
/// with `m` up to 25 and `n` up to 7.
void expectAsUnoptimized(const std::string &Body);

/// The same for the bodies that \p BodyOf makes of seeds, and of whose sources
/// \p IsChanged holds. That must be a tenth of them.
void expectRandomAsUnoptimized(
    const std::function<std::string(unsigned)> &BodyOf,
    const std::function<bool(const std::string &)> &IsChanged);

/// The base of a maker of random nests.
class Chooser {
protected:
  explicit Chooser(unsigned Seed) : Random(Seed) {}

  std::string oneOf(const Strings &Choices) {
    return Choices[Random() % Choices.size()];
  }

  std::mt19937 Random;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_NESTS_H
