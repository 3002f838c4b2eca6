//===- ValueReader.h - From a VALUE to bytes of a type ----------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_VALUEREADER_H
#define KJIT_TOOLS_KJIT_RUN_VALUEREADER_H

#include "Generators.h"
#include "Syntax.h"
#include "kjit/cpp/module.hpp"

namespace kjit::run {

/// Reads the VALUE for one parameter or variable. Whatever does not fit the
/// type is a BadValue.
class ValueReader {
public:
  /// \p Names defines the macros and constants that values may use.
  ValueReader(Module Names, RandomStream Random)
      : Names(std::move(Names)), Random(Random) {}

  Array readOne(const Layout &Type, llvm::StringRef Text);

  /// \p Known is the shape of a generator that leaves its own out. Elements of
  /// `void` take their type from a file.
  Array readArray(const Layout &Element, llvm::StringRef Text,
                  const std::optional<Shape> &Known = std::nullopt);

  /// A macro, enumerator, constant or function of the module.
  std::optional<kjit_arg> findConstant(llvm::StringRef Name) const;

private:
  /// Where a part of a value goes.
  struct Place {
    Array &Owner;
    char *At;
    /// For messages: "[2].x".
    std::string Path;

    Place element(size_t Index, size_t Stride) const;
    Place member(const Layout &Member) const;
  };

  Array read(const Layout &Element, const Syntax &Value,
             const std::optional<Shape> &Known);
  Array readList(const Layout &Element, const Syntax &List);
  Array generate(const Layout &Element, llvm::StringRef Name,
                 llvm::ArrayRef<Syntax> Operands,
                 const std::optional<Shape> &Known);
  Shape readShape(const Syntax &Value) const;
  std::string numberText(const Syntax &Value) const;

  void store(const Layout &Type, const Syntax &Value, const Place &To);
  void storeRows(const Layout &Element, llvm::ArrayRef<size_t> Extents,
                 const Syntax &Value, const Place &To);
  void storeCopy(const Layout &Type, const Syntax &Value, const Place &To);
  void storeSequence(const Layout &Type, const Syntax &Value, const Place &To);
  void storeRecord(const Layout &Type, llvm::ArrayRef<const Syntax *> Items,
                   const Place &To);
  void storeNumber(const Layout &Type, const Syntax &Value, const Place &To);

  Module Names;
  RandomStream Random;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_VALUEREADER_H
