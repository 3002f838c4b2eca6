//===- Parameters.h - A kernel's parameters, for its calls ------*- C++ -*-===//
#ifndef KJIT_PYTHON_PARAMETERS_H
#define KJIT_PYTHON_PARAMETERS_H

#include "Frame.h"

namespace kjit::python {

/// One argument of bind(), and all that the library's copy of it points to.
struct BoundArgument {
  nb::object Name, Value;
  /// Two lists; see Frame::Notes.
  nb::object Kept, Revisited;
  bool IsArray;

  References<4> references() const { return {Name, Value, Kept, Revisited}; }
};

struct Parameter {
  /// "arg2" if it has none.
  std::string Name;
  /// The same, interned.
  nb::object Key;
  Slot For;
  /// It takes an integer as an address.
  bool TakesAddress = false;

  // These remember dtypes.
  mutable nb::object Matched, OfOutput;
  /// See Parameters::Calls.
  mutable uint64_t BriefUpTo = 0;
};

/// Shared by the kernels that differ only in their launch. What is mutable
/// changes under the GIL.
struct Parameters {
  /// Those that are in \p Bound, as in KernelObject, take no argument by
  /// position.
  Parameters(const Kernel &K, nb::handle Bound);
  Parameters(const Parameters &) = delete;

  /// By the identity of \p Key, from \p Next on, which it moves past the match.
  const Parameter *findInterned(PyObject *Key, size_t &Next) const {
    for (size_t Left = All.size(); Left--; ++Next) {
      if (Next >= All.size())
        Next = 0;
      if (All[Next].Key.ptr() == Key)
        return &All[Next++];
    }
    return nullptr;
  }
  const Parameter *find(std::string_view Name) const;

  /// What argument \p I of \p Count by position is for; see kjit_kernel_bind().
  const Parameter *atPosition(size_t I, size_t Count) const {
    if (Count == All.size())
      return &All[I];
    return I < Free.size() ? Free[I] : nullptr;
  }

  std::vector<Parameter> All;
  /// Those that are neither bound nor fixed.
  std::vector<const Parameter *> Free;
  Type Result;
  /// Null if it returns nothing.
  const kjit_dtype *ResultType;
  /// Null if the module is not loaded.
  Device On;
  bool IsOnCUDA;
  /// A dict has bound a parameter in parts, and the library counts it as free.
  bool NamesPositions = false;

  /// Whether plain calls may keep the GIL. Brief ones have no argument that is
  /// larger than its BriefUpTo.
  mutable enum { NeedOthers, AreUntimed, MayBeBrief } Calls = NeedOthers;
};

} // namespace kjit::python

#endif // KJIT_PYTHON_PARAMETERS_H
