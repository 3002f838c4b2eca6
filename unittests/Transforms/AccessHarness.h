//===- AccessHarness.h - Tables of kernels and their accesses ---*- C++ -*-===//
#ifndef KJIT_UNITTESTS_TRANSFORMS_ACCESSHARNESS_H
#define KJIT_UNITTESTS_TRANSFORMS_ACCESSHARNESS_H

#include "Frontend/Language.h"

#include <string>
#include <vector>

namespace kjit::test {

struct AccessCase {
  /// A kernel, from its parameter list on.
  std::string Kernel;
  /// A word for each parameter that is or holds a pointer: "r", "w", "rw" or
  /// "-". "r/w" adds the inner pointers; a struct by value has only "/w".
  std::string Expected;
};

struct AccessTable {
  std::vector<Language> Languages = {Language::C, Language::CXX,
                                     Language::CUDA};
  /// Each is a compile's flags, with spaces between them.
  std::vector<std::string> Variants = {"-O0", "-O1 -g", "-O3", "-Ofast",
                                       "-O2 -fno-builtin -fexceptions"};
  /// What comes before the kernels. In it, `DEVICE` marks what kernels use.
  std::string Shared = "";
  std::vector<AccessCase> Cases;
};

/// Checks every case, in every language and variant.
void check(const AccessTable &Table);

/// The accesses of each kernel of \p Sources, spelled as AccessCase::Expected.
std::vector<std::string> accessesIn(const std::vector<std::string> &Sources,
                                    Language Lang = Language::C,
                                    const std::string &Variant = "");

} // namespace kjit::test

#endif // KJIT_UNITTESTS_TRANSFORMS_ACCESSHARNESS_H
