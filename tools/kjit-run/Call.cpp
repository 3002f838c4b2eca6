//===- Call.cpp - One call of a kernel ------------------------------------===//
#include "Call.h"

#include "Faults.h"
#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace llvm;

namespace kjit::run {

void Call::refuse(size_t Index, const Twine &Reason) const {
  detail::raise(
      kjit_kernel_refuse(Callee.handle(), Index, Reason.str().c_str()));
}

static bool takesText(const Param &Each) {
  const Type Declared = Each.type();
  return Declared.kind() == KJIT_TYPE_POINTER &&
         Declared.element().kind() == KJIT_TYPE_CHAR;
}

std::vector<StringRef>
Call::assignToParams(ArrayRef<std::string> Values) const {
  const size_t NoParam = Params.size();
  std::vector<std::optional<StringRef>> Given(Params.size());
  bool SawName = false;
  for (const auto [Position, Word] : enumerate(Values)) {
    const auto [Name, Value] = StringRef(Word).split('=');
    const bool HasName = isName(Name) && Name.size() != Word.size();
    const size_t Named = find_if(Params,
                                 [Name = Name](const Param &P) {
                                   return Name == StringRef(P.name());
                                 }) -
                         Params.begin();
    if (HasName && Named != NoParam) {
      if (Given[Named])
        refuse(Named, "it is given twice");
      Given[Named] = Value;
      SawName = true;
      continue;
    }

    const bool HasPlace = !SawName && Position < Params.size();
    if (HasName && !(HasPlace && takesText(Params[Position])))
      refuse(NoParam, "there is no parameter " + quote(Name));
    if (SawName)
      refuse(NoParam, quote(Word) + " has no name, and follows a value that "
                                    "has one");
    if (!HasPlace)
      refuse(NoParam, "it takes " + counted(Params.size(), "argument") +
                          ", but got " + Twine(Values.size()));
    Given[Position] = Word;
  }

  std::vector<StringRef> Texts;
  for (const auto [Index, Text] : enumerate(Given)) {
    if (!Text)
      refuse(Index, "it has no value: got " + Twine(Values.size()) + " of " +
                        counted(Params.size(), "argument"));
    Texts.push_back(*Text);
  }
  return Texts;
}

/// A reference to plain data is reported as the data.
static bool returnsReferent(Type Result) {
  return Result.isReference() && Result.element().size() != 0 &&
         Result.element().kind() != KJIT_TYPE_OPAQUE;
}

Call::Call(const Module &Owner, Kernel Callee, ArrayRef<std::string> Values,
           uint64_t Seed)
    : Callee(std::move(Callee)), Params(this->Callee.params()) {
  const std::vector<StringRef> Texts = assignToParams(Values);
  Arguments.reserve(Params.size());
  for (const auto [Index, Each] : enumerate(Params)) {
    try {
      ValueReader Reader(Owner, RandomStream(Seed, Index));
      Arguments.emplace_back(Each.type(), Texts[Index], Reader);
    } catch (const BadValue &Bad) {
      refuse(Index, Bad.what());
    }
    Argument &Made = Arguments.back();
    if (!Made.isArray())
      continue;

    const bool IsWritten = Each.direction() != KJIT_DIRECTION_IN;
    Made.Data->memory().markSlack(Index);
    if (!IsWritten) {
      Made.Data->memory().makeReadOnly();
      Made.Value.type.flags |= KJIT_DTYPE_CONST;
    }
    const std::string Name = Each.name().empty()
                                 ? "arg" + std::to_string(Index + 1)
                                 : std::string(Each.name());
    Arrays.push_back({Name, &*Made.Data, Index, IsWritten});
  }

  const Type Result = this->Callee.returnType();
  if (Result.kind() == KJIT_TYPE_VOID)
    return;
  Returned.emplace(Layout(returnsReferent(Result) ? Result.element() : Result),
                   Shape());
  Arrays.push_back({"return", &*Returned, Params.size(), /*IsWritten=*/true});
}

void Call::run(Launch Geometry) {
  std::vector<kjit_arg> Values;
  Values.reserve(Arguments.size());
  for (const Argument &Each : Arguments)
    Values.push_back(Each.Value);
  Geometry.wait().guard();

  const Suspect Who{"kernel '" + std::string(Callee.name()) + "'",
                    ArrayRef(Arrays).drop_back(Returned ? 1 : 0)};
  runSuspect(Who, [&] {
    const kjit::Value Got =
        Callee.apply(Values.data(), Values.size(), &Geometry);
    const void *Bytes = Got.data();
    if (returnsReferent(Callee.returnType()))
      std::memcpy(&Bytes, Got.data(), sizeof Bytes);
    if (Returned)
      std::memcpy(Returned->at(0), Bytes, Returned->bytes().size());
  });
}

} // namespace kjit::run
