//===- Arguments.cpp - The words after --args, as values ------------------===//
#include "Arguments.h"

#include "Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

#include <cstring>

using namespace llvm;

namespace kjit::run {

void Arguments::refuse(size_t Index, const Twine &Reason) const {
  detail::raise(
      kjit_kernel_refuse(kernel().handle(), Index, Reason.str().c_str()));
}

void Arguments::refuse(StringRef Path, const BadValue &Bad) const {
  const StringRef Part = splitRoot(Path).second;
  const bool IsLocated =
      Part.empty() || StringRef(Bad.what()).starts_with(("at " + Part).str());
  refuse(*positionOf(Path),
         (IsLocated ? Bad : Bad.within("at " + Part)).what());
}

std::optional<size_t> Arguments::positionOf(StringRef Path) const {
  const auto Found = Positions.find(splitRoot(Path).first);
  return Found == Positions.end() ? std::nullopt : std::optional(Found->second);
}

bool Arguments::isLocal(size_t Index) const {
  return hasFlag(Param(kjit_kernel_param(kernel().handle(), Index)),
                 KJIT_PARAM_LOCAL);
}

bool Arguments::takesText(size_t Index) const {
  return Index < Values.size() && !isLocal(Index) &&
         Values[Index].Value.element().pointsToText();
}

void Arguments::setNewName(const std::string &Name, StringRef Text) {
  try {
    const Array Value = ValueReader(Owner, {Seed, 0})
                            .readOne(Layout(dtypeOf<int64_t>(), "long"), Text);
    if (NewNames.contains(Name))
      throw BadValue("it is given twice");
    std::memcpy(&NewNames[Name], Value.at(0), sizeof(int64_t));
  } catch (const BadValue &Bad) {
    refuse(Values.size(),
           quote(Name) + " is an integer of the contract, but " + Bad.what());
  }
}

/// Gives the parameters that words without a name stand for, in order. Those
/// that are fixed are passed over, unless there are too many words for that.
std::vector<size_t>
Arguments::openPositions(ArrayRef<std::string> Words) const {
  std::vector<bool> IsNamed(Values.size());
  size_t NumUnnamed = 0;
  for (const StringRef Word : Words) {
    const std::string Path = normalizePath(Word.split('=').first);
    const bool HasName = Word.contains('=') && isPath(Path);
    if (const auto Root = HasName ? positionOf(Path) : std::nullopt)
      IsNamed[*Root] = IsNamed[*Root] || isName(Path);
    else if (!HasName || !isInContract(kernel(), Path))
      ++NumUnnamed;
  }
  std::vector<size_t> All, Free;
  for (const auto [Index, Each] : enumerate(kernel().params())) {
    All.push_back(Index);
    if (!Each.isFixed())
      Free.push_back(Index);
  }
  const size_t Room = count_if(Free, [&](size_t I) { return !IsNamed[I]; });
  return NumUnnamed > Room ? All : Free;
}

std::vector<Arguments::Assignment>
Arguments::nameWords(ArrayRef<std::string> Words) {
  const size_t NoParam = Values.size();
  std::vector<Assignment> Named;
  StringSet<> Given;
  bool SawName = false;
  const std::vector<size_t> Open = openPositions(Words);
  for (const auto [Index, Word] : enumerate(Words)) {
    const size_t Position = Index < Open.size() ? Open[Index] : NoParam;
    const auto [Name, Text] = StringRef(Word).split('=');
    const std::string Path = normalizePath(Name);
    const bool HasName = isPath(Path) && Name.size() != Word.size();
    const std::optional<size_t> Root = positionOf(Path);
    const bool MayBeText = !SawName && takesText(Position);
    const bool IsTextLikePath = MayBeText && Root == Position && !isName(Path);
    if (HasName && Root && !IsTextLikePath) {
      if (!Given.insert(Path).second)
        refuse(Path, BadValue("it is given twice"));
      Named.push_back({Path, Text});
      SawName = true;
      continue;
    }

    if (HasName && !MayBeText && isInContract(kernel(), Path)) {
      setNewName(Path, Text);
      SawName = true;
      continue;
    }
    if (HasName && !MayBeText)
      refuse(NoParam, "there is no parameter " + quote(splitRoot(Path).first));
    if (SawName)
      refuse(NoParam, quote(Word) + " has no name, and follows a value that "
                                    "has one");
    if (Position >= Values.size())
      refuse(NoParam, "it takes " + counted(Values.size(), "argument") +
                          ", but got " + Twine(Words.size()));
    Named.push_back({Values[Position].Name, Word});
    Given.insert(Named.back().Path);
  }
  return Named;
}

/// "m" for "m.v", but nothing for "m" or "m[1].v".
static std::optional<StringRef> ownerOf(StringRef Path) {
  const StringRef Root = splitRoot(Path).first;
  if (!Path.substr(Root.size()).starts_with("."))
    return std::nullopt;
  return Root;
}

/// The structs that are put together from their members if they are left out.
static StringSet<> findAssembled(const Kernel &Callee,
                                 ArrayRef<std::string> Given) {
  StringSet<> Names;
  for (const StringRef Path : Given)
    if (const auto Owner = ownerOf(Path))
      Names.insert(*Owner);
  for (const std::string &Path : namedParts(Callee))
    if (const auto Owner = ownerOf(Path);
        Owner && !hasFlag(findParam(Callee, Owner->str()), KJIT_PARAM_SHAPED))
      Names.insert(*Owner);
  return Names;
}

Arguments::Arguments(Module Owner, Kernel Callee, ArrayRef<std::string> Words,
                     uint64_t Seed)
    : Owner(std::move(Owner)), Context{std::move(Callee)}, Seed(Seed) {
  for (const auto [Index, Each] : enumerate(kernel().params())) {
    if (is_contained({KJIT_TYPE_IMAGE, KJIT_TYPE_SAMPLER}, Each.type().kind()))
      refuse(Index, "kjit-run cannot make images or samplers; pass your own "
                    "through the C or C++ API");
    Values.push_back({nameOf(Each, Index), Array(Layout(Each.type()), {})});
    Positions.try_emplace(Values.back().Name, Index);
  }

  std::vector<Assignment> Named = nameWords(Words);
  // A whole comes before its parts.
  llvm::sort(Named, [&](const Assignment &A, const Assignment &B) {
    return std::pair(positionOf(A.Path), StringRef(A.Path)) <
           std::pair(positionOf(B.Path), StringRef(B.Path));
  });
  for (const Assignment &Each : Named)
    Context.GivenApart.push_back(Each.Path);

  const StringSet<> Given(from_range, Context.GivenApart);
  const StringSet<> Assembled = findAssembled(kernel(), Context.GivenApart);
  for (const auto [Index, Each] : enumerate(Values)) {
    if (Given.contains(Each.Name))
      continue;
    if (isLocal(Index))
      Each.Direct = kjit_arg_omitted();
    else if (Assembled.contains(Each.Name))
      assign(Each.Name, "{}");
    else
      Context.Gaps.push_back({Each.Name});
  }
  for (const Assignment &Each : Named)
    assign(Each.Path, Each.Text);
}

void Arguments::assign(const std::string &Path, StringRef Text,
                       const std::optional<Shape> &Known) {
  llvm::erase(Context.GivenApart, Path);
  llvm::erase_if(Context.Gaps, [&](const Gap &G) { return G.Path == Path; });

  const size_t Position = *positionOf(Path);
  Argument &Whole = Values[Position];
  const Type Pointer = Whole.Value.element().Pointer;
  ValueReader Reader(Owner, RandomStream(Seed, Position), Context, Whole.Name);
  try {
    if (isLocal(Position) && Path != Whole.Name)
      throw BadValue("local memory starts with no values");
    if (isLocal(Position))
      Whole.Direct = Reader.readLocal(Text);
    else if (Pointer && Pointer.element().kind() == KJIT_TYPE_FUNCTION &&
             Path == Whole.Name && (Text != "null" || Pointer.isReference()))
      Whole.Direct = Reader.readFunction(Text);
    else
      Reader.assign(Whole.Value, splitRoot(Path).second, Text, Known);
  } catch (const BadValue &Bad) {
    refuse(Path, Bad);
  }
}

void Arguments::fillWith(StringRef Generator) {
  for (Gap &Open : Context.Gaps) {
    const std::optional<Param> Stated = findParam(kernel(), Open.Path);
    if (Open.Generator.empty() && hasFlag(Stated, KJIT_PARAM_SHAPED) &&
        !hasFlag(Stated, KJIT_PARAM_INFERRED))
      Open.Generator = Generator;
  }
}

void Arguments::generate(const Gap &Open, const Shape &Extents) {
  // It may be one of the gaps that assign() erases.
  const auto [Path, Generator] = Open;
  assign(Path, Generator, Extents);
}

Link Arguments::reserve(const Gap &Open, const Shape &Extents) {
  try {
    const Part Pointer = findPart(Values[*positionOf(Open.Path)].Value,
                                  splitRoot(Open.Path).second);
    const Type Declared = Pointer.Type.Pointer;
    return Pointer.Owner->Links[Pointer.Offset] = {
               Declared, std::make_shared<Array>(Layout(finalPointee(Declared)),
                                                 Extents)};
  } catch (const BadValue &Bad) {
    refuse(Open.Path, Bad);
  }
}

} // namespace kjit::run
