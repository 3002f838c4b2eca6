//===- Arguments.h - The words after --args, as values ----------*- C++ -*-===//
#ifndef KJIT_TOOLS_COMMON_VALUES_ARGUMENTS_H
#define KJIT_TOOLS_COMMON_VALUES_ARGUMENTS_H

#include "Failure.h"
#include "ValueReader.h"
#include "llvm/ADT/StringMap.h"

namespace kjit::run {

/// The value of one parameter.
struct Argument {
  std::string Name;
  /// One value of its type. A pointer is linked to its array.
  Array Value;
  /// In its place, for what has no bytes here: a function or local memory.
  std::optional<kjit_arg> Direct = std::nullopt;
};

/// What a command line gives to each parameter of a kernel. Every function
/// throws the library's refusal of a bad value.
class Arguments {
public:
  /// Reads `[NAME=]VALUE` words, where a name may be a path such as `m.v`.
  Arguments(Module Owner, Kernel Callee, llvm::ArrayRef<std::string> Words,
            uint64_t Seed);

  const Kernel &kernel() const { return Context.Callee; }
  llvm::ArrayRef<Argument> all() const { return Values; }
  /// The integers given for names that only the contract has.
  const std::map<std::string, int64_t> &newNames() const { return NewNames; }
  llvm::ArrayRef<Gap> gaps() const { return Context.Gaps; }

  /// Has \p Generator stand for each array that is left out and has a shape.
  void fillWith(llvm::StringRef Generator);
  /// Closes \p Open with its generator.
  void generate(const Gap &Open, const Shape &Extents);
  /// Links the pointer at \p Open to zeros, though it is still left out.
  Link reserve(const Gap &Open, const Shape &Extents);

  /// The position of the parameter that \p Path starts at.
  std::optional<size_t> positionOf(llvm::StringRef Path) const;

private:
  struct Assignment {
    std::string Path;
    llvm::StringRef Text;
  };

  [[noreturn]] void refuse(size_t Index, const llvm::Twine &Reason) const;
  [[noreturn]] void refuse(llvm::StringRef Path, const BadValue &Bad) const;
  bool isLocal(size_t Index) const;
  bool takesText(size_t Index) const;
  std::vector<size_t> openPositions(llvm::ArrayRef<std::string> Words) const;
  std::vector<Assignment> nameWords(llvm::ArrayRef<std::string> Words);
  void setNewName(const std::string &Name, llvm::StringRef Text);
  void assign(const std::string &Path, llvm::StringRef Text,
              const std::optional<Shape> &Known = std::nullopt);

  Module Owner;
  CallContext Context;
  uint64_t Seed;
  std::vector<Argument> Values;
  /// Of the values, by name.
  llvm::StringMap<size_t> Positions;
  std::map<std::string, int64_t> NewNames;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_COMMON_VALUES_ARGUMENTS_H
