//===- Invocation.h - One call of a kernel from Python ----------*- C++ -*-===//
#ifndef KJIT_PYTHON_INVOCATION_H
#define KJIT_PYTHON_INVOCATION_H

#include "Kernel.h"

#include <functional>

namespace kjit::python {

/// A call's arguments, as Python's vectorcall protocol has them.
struct CallArguments {
  PyObject *const *Values;
  size_t NumPositional;
  /// The keywords of the rest; a tuple or null.
  PyObject *Keywords;

  size_t size() const {
    return NumPositional + (Keywords ? PyTuple_GET_SIZE(Keywords) : 0);
  }
};

class Invocation {
public:
  enum Purpose { ToRun, ToExplain, ToBind, ToSpecialize };

  /// Reads the arguments, or throws what the library would for one of them.
  NB_INLINE Invocation(nb::handle Self, const KernelObject &K,
                       CallArguments Given, Purpose Why)
      : K(K), F(Self, K.Settings.On), Why(Why) {
    F.IsBinding = Why == ToBind;
    F.MindsEvents = K.Speaks.MindsEvents;
    F.TakesCUDA = K.Table->IsOnCUDA;
    Args = F.allocate<kjit_arg>(Given.size());
    Sources = F.allocate<Source>(Given.size());
    try {
      if (K.Speaks.Keywords && Given.NumPositional)
        refuseByPosition();
      for (size_t I = 0; I != Given.NumPositional; ++I) {
        const Parameter *P = K.Table->atPosition(I, Given.NumPositional);
        add(Given.Values[I], P,
            K.Table->NamesPositions && P ? P->Name.c_str() : nullptr);
      }
      if (Given.Keywords)
        addKeywords(Given);
    } catch (const Error &E) {
      refuse(E);
    }
    NumSources = NumArgs;
    if (F.hasNotes() || K.Revisited)
      finishReading();
  }

  /// Calls `Enter(args, count, launch)` without the GIL, in order with the
  /// arrays' owners, and throws unless that gives KJIT_OK.
  template <typename Fn> NB_INLINE void perform(Fn Enter) {
    const LaunchSettings &S = K.Settings;
    if (F.hasNotes() || S.Events || S.Allocator)
      return performInFull(Enter);
    check(withoutGIL(
        [&] { return Enter(Args, NumArgs, S.IsPending ? &S.How : nullptr); }));
  }

  using Outcome = std::unique_ptr<kjit_result, void (*)(kjit_result *)>;
  /// Performs kjit_kernel_run().
  Outcome run();

  /// Runs \p Work with the GIL, for a function that the library calls back
  /// during perform(). Gives null, or why it failed.
  static const char *
  callBack(const std::function<void(Invocation &)> &Work) noexcept;

  /// An argument that was given.
  struct Source {
    const char *Name;
    PyObject *Value;
    /// How many of Frame::Notes' Kept, Revisited and Parts there were after it.
    size_t NumKept, NumRevisited, NumParts;
  };
  std::span<const Source> sources() const { return {Sources, NumSources}; }
  /// Those of the sources, then their parts.
  std::span<const kjit_arg> arguments() const { return {Args, NumArgs}; }

  Frame &frame() { return F; }
  const Device &device() const { return K.Table->On; }

  const KernelObject &K;

private:
  using Entry =
      std::function<kjit_status(const kjit_arg *, size_t, const kjit_launch *)>;

  NB_INLINE void add(PyObject *Value, const Parameter *P, const char *Keyword) {
    Current = P;
    if (P && !P->TakesAddress && Why != ToSpecialize) [[likely]]
      F.read(Value, P->For, Args[NumArgs]);
    else
      Args[NumArgs] = readUnusual(Value, Keyword);
    Args[NumArgs].name = Keyword;
    Sources[NumArgs].Name = P ? P->Name.c_str() : Keyword;
    Sources[NumArgs].Value = Value;
    if (Why == ToBind)
      countNotes(Sources[NumArgs]);
    ++NumArgs;
  }
  void addKeywords(CallArguments Given);
  kjit_arg readUnusual(PyObject *Value, const char *Keyword);
  void countNotes(Source &Out);
  void finishReading();
  [[noreturn]] static void refuseByPosition();
  [[noreturn]] void refuse(const Error &Reason) const;

  void performInFull(const Entry &Enter);

  Frame F;
  const Purpose Why;
  kjit_arg *Args;
  Source *Sources;
  size_t NumArgs = 0, NumSources;
  /// What is being read: a parameter, or else a part or a new name.
  const Parameter *Current = nullptr;
  const char *CurrentName = nullptr;
};

/// Calls the kernel's Python allocator; see kjit_allocator.
kjit_array *callAllocator(void *, const kjit_allocation *Request);

/// The dtype of output \p Name, or null where \p Element tells that.
nb::object structureOf(const KernelObject &K, const char *Name,
                       const kjit_dtype &Element);

// The two results of a call.
nb::object toResult(Invocation &Call, kjit_result *Made);
nb::object toPlan(Plan Made);

} // namespace kjit::python

#endif // KJIT_PYTHON_INVOCATION_H
