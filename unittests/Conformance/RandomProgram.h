//===- RandomProgram.h - C functions with random signatures -----*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_RANDOMPROGRAM_H
#define KJIT_UNITTESTS_CONFORMANCE_RANDOMPROGRAM_H

#include <string>
#include <vector>

namespace kjit::test {

/// Two C files over the same random types: one for kjit, and one for the
/// compiler that it is compared with. Both can make the value of a type that
/// belongs to a key. Argument I of a function has the key I, and its result the
/// key ResultKey.
struct RandomProgram {
  static constexpr unsigned ResultKey = 63;

  struct Type {
    std::string Name;
    /// The typedef, after those that it needs.
    std::string Definition;
  };

  struct Function {
    std::string Name;
    std::string Prototype;
    Type Result;
    std::vector<Type> Params;
  };

  /// The same on every machine for one \p Seed and \p WidestVector, in bytes.
  static RandomProgram generate(unsigned Seed, unsigned NumFunctions,
                                unsigned WidestVector);
  /// The same with Callees in OpenCL C. Each is a kernel that takes two more
  /// parameters: `global ulong *intact`, and a global pointer to its result.
  static RandomProgram generateOpenCL(unsigned Seed, unsigned NumFunctions);

  std::vector<Function> Functions;

  /// Defines each function, and `unsigned long intact`, in which a function
  /// sets bit I if its argument I has the right value.
  std::string Callees;

  /// For each type T and function F, defines:
  /// - `void make_T(T *, unsigned long key)`
  /// - `int is_T(const T *, unsigned long key)`
  /// - `unsigned layout_T(unsigned long *)`, which writes and counts the size,
  ///   the alignment, and each named member's offset and bit-field width in
  ///   bits
  /// - `int call_F(void *address)`, which says whether the result was right
  std::string Reference;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_RANDOMPROGRAM_H
