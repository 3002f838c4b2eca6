//===- Equations.h - The integers of one call -------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_EQUATIONS_H
#define KJIT_LIB_INVOKE_EQUATIONS_H

#include "Invoke/Operand.h"

namespace kjit {

/// Where a value comes from: mostly a number that an array shows.
struct Fact {
  enum Kind : uint8_t {
    Given,
    Bound,
    Fixed,
    /// All its elements.
    Count,
    Extent,
    Stride,
    /// Of an axis on which it does not matter, or of a new array.
    ChosenStride,
    Offset
  };

  const char *Array;
  int64_t Value;
  Kind What;
  uint8_t Axis = 0;
  uint8_t Rank = 0;

  /// "'a' has 10 rows"
  std::string str() const;
};

enum class Relation : uint8_t {
  Equal,
  /// The fact is at least the term.
  AtLeast,
  /// It gives a value to a name that nothing else does, and is not checked.
  Suggests
};

/// Solves the names of a contract from facts, and checks each fact against
/// them. An error is a sentence that names both sides of the conflict.
class Equations {
public:
  explicit Equations(llvm::ArrayRef<Operand> Operands) : Operands(Operands) {
    Values.resize(Operands.size());
    Origins.resize_for_overwrite(Operands.size());
  }

  Valuation values() const { return Values; }

  void set(unsigned Name, int64_t Value, const Fact &Origin) {
    Values[Name] = Value;
    Origins[Name] = Origin;
  }

  /// Uses it at once if it is plain, and else keeps it for settle(). Facts are
  /// used in order, so a conflict reads as the parameters do.
  void add(const Term &T, Relation How, const Fact &F) {
    if (Log)
      Log->push_back({&T, F, How});
    if (T.isName() && How == Relation::Equal && Pending.empty()) {
      unsigned Name = T.name();
      if (!Values[Name])
        return set(Name, F.Value, F);
      if (*Values[Name] == F.Value)
        return;
    }
    if (!T.isAny())
      Pending.push_back({&T, F, How});
  }

  /// Solves what follows from the equalities, and checks what is known.
  llvm::Error settle() {
    return Pending.empty() ? llvm::Error::success() : settlePending();
  }
  /// Takes one more value from a minimum, or else from a suggestion. Returns
  /// false if there is none.
  bool assume() { return !Pending.empty() && assumeFromPending(); }

  /// The term's value, or nothing while a name in it is unknown.
  llvm::Expected<std::optional<int64_t>> evaluate(const Term &T) const;

  /// Adds the unknown names of \p T, or of the equalities that are left.
  void findUnknown(const Term &T, llvm::SmallVectorImpl<unsigned> &Names) const;
  void findUnknown(llvm::SmallVectorImpl<unsigned> &Names) const;
  bool isSettled() const { return Pending.empty(); }
  /// A note for each equality that is left, saying that it does not suffice.
  std::string explainUnsolved() const;

  const Fact &origin(unsigned Name) const { return Origins[Name]; }
  /// "'a' has 10 rows, so n = 8"
  std::string explain(unsigned Name) const;

  /// What is known of the names in \p T, ending in ", but " if anything is.
  std::string premises(const Term &T) const;

  struct Equation {
    const Term *Left;
    Fact Right;
    Relation How;
  };
  /// If it is set, every equation is also added to it.
  std::vector<Equation> *Log = nullptr;

private:
  llvm::Error settlePending();
  bool assumeFromPending();
  /// Returns whether it is done with.
  llvm::Expected<bool> use(const Equation &E);

  llvm::ArrayRef<Operand> Operands;
  llvm::SmallVector<std::optional<int64_t>, 32> Values;
  llvm::SmallVector<Fact, 32> Origins;
  llvm::SmallVector<Equation, 32> Pending;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_EQUATIONS_H
