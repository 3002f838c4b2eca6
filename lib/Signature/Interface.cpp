//===- Interface.cpp - What a module offers its callers -------------------===//

#include "Signature/Interface.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace kjit;
using namespace llvm;

static std::string withoutSpaces(StringRef Text) {
  std::string Result = Text.str();
  erase_if(Result, isSpace);
  return Result;
}

/// Splits off the brackets that \p Text ends in, with what they enclose.
static std::pair<StringRef, StringRef> splitSuffix(StringRef Text, char Open,
                                                   char Close) {
  if (Text.ends_with(Close))
    for (size_t I = Text.size(), Depth = 0; I--;) {
      Depth += (Text[I] == Close) - (Text[I] == Open);
      if (Depth == 0)
        return {Text.take_front(I), Text.drop_front(I)};
    }
  return {Text, ""};
}

std::pair<StringRef, StringRef> SourceName::splitOverload(StringRef Query) {
  return splitSuffix(Query.trim(), '(', ')');
}

unsigned SourceName::rank(StringRef Query) const {
  std::string Compact = withoutSpaces(Query);
  StringRef Wanted, Params;
  std::tie(Wanted, Params) = splitOverload(Compact);
  auto Spells = [](StringRef Text) {
    return [Text](StringRef Other) { return withoutSpaces(Other) == Text; };
  };
  if (!Params.empty() && none_of(Overloads, Spells(Params)) &&
      (Params != "(void)" || none_of(Overloads, Spells("()"))))
    return 0;
  if (any_of(Aliases, Spells(Wanted)))
    return 4;

  bool IsAbsolute = Wanted.consume_front("::");
  auto RankScope = [&](StringRef Name) -> unsigned {
    if (Wanted.empty() || !Name.consume_back(Wanted))
      return 0;
    return Name.empty() ? 2 : !IsAbsolute && Name.ends_with("::");
  };
  std::string Name = withoutSpaces(Qualified);
  if (unsigned Rank = RankScope(Name))
    return 2 + Rank;
  return RankScope(splitSuffix(Name, '<', '>').first);
}

std::string Signature::paramName(size_t Index) const {
  return Params[Index].Name.empty() ? "arg" + utostr(Index + 1)
                                    : Params[Index].Name;
}

std::optional<size_t> Signature::findParam(StringRef Name) const {
  for (size_t I = 0; I != Params.size(); ++I)
    if (Params[I].Name == Name && !Name.empty())
      return I;
  for (size_t I = 0; I != Params.size(); ++I)
    if (Params[I].Name.empty() && paramName(I) == Name)
      return I;
  return std::nullopt;
}

/// Several sources may define one symbol: a template instance, for example.
template <typename T>
static void appendNew(std::vector<T> &Items, std::vector<T> &More) {
  StringSet<> Symbols;
  for (const T &Item : Items)
    Symbols.insert(Item.Symbol);
  for (T &Item : More)
    if (Item.Symbol.empty() || !Symbols.contains(Item.Symbol))
      Items.push_back(std::move(Item));
}

void Interface::merge(Interface Other) {
  Types.merge(std::move(Other.Types));
  appendNew(Kernels, Other.Kernels);
  appendNew(Variables, Other.Variables);
  append_range(Constants, Other.Constants);
  append_range(OtherFunctions, Other.OtherFunctions);
}

/// The indices of those \p Items that \p Query names best.
template <typename T>
static SmallVector<size_t> bestMatches(const std::vector<T> &Items,
                                       StringRef Query) {
  SmallVector<size_t> Best;
  unsigned BestRank = 1;
  for (size_t I = 0; I != Items.size(); ++I) {
    unsigned Rank = Items[I].Name.rank(Query);
    if (Rank > BestRank)
      Best.clear();
    if (Rank >= BestRank) {
      BestRank = Rank;
      Best.push_back(I);
    }
  }
  return Best;
}

/// "a, b, c", cut short if it is long.
template <typename Range> static std::string listNames(const Range &Names) {
  constexpr size_t MaxListed = 12;
  SmallVector<std::string> Listed(Names.begin(), Names.end());
  if (Listed.size() > MaxListed) {
    Listed[MaxListed] = formatv("and {0} more", Listed.size() - MaxListed);
    Listed.truncate(MaxListed + 1);
  }
  return join(Listed, ", ");
}

/// "f(int)", or "f<...>" for a template.
static std::string overloadName(const SourceName &Function) {
  return Function.Qualified +
         (Function.Overloads.empty() ? "<...>" : Function.Overloads.front());
}

Error Interface::checkDefines(StringRef Query) const {
  if (!bestMatches(Kernels, Query).empty())
    return Error::success();
  std::string Notes;
  if (!Kernels.empty())
    Notes += "\nnote: the kernels are " +
             listNames(map_range(Kernels, [](const Signature &K) {
               return overloadName(K.Name);
             }));
  if (!OtherFunctions.empty())
    Notes += "\nnote: the source defines " +
             listNames(map_range(OtherFunctions, overloadName));
  auto IsMeant = [&](const SourceName &Other) {
    return SourceName{Other.Qualified, {}, {}}.rank(Query);
  };
  if (Query.contains('<') || any_of(OtherFunctions, IsMeant))
    Notes += "\nnote: a static or inline function, or a template with valid "
             "arguments, is a kernel only if the compile asks for it by name";
  return fail(KJIT_ERROR_USAGE, "no kernel named '{0}'{1}", Query, Notes);
}

Expected<size_t> Interface::findKernel(StringRef Query) const {
  SmallVector<size_t> Found = bestMatches(Kernels, Query);
  if (Found.empty())
    return checkDefines(Query);
  if (Found.size() == 1)
    return Found.front();
  std::string Notes;
  for (size_t I : Found)
    Notes += formatv("\n{0}: note: it could be '{1}'",
                     Kernels[I].Position.str(), overloadName(Kernels[I].Name));
  return fail(KJIT_ERROR_USAGE, "the kernel name '{0}' is ambiguous{1}", Query,
              Notes);
}

Expected<size_t> Interface::findVariable(StringRef Query) const {
  SmallVector<size_t> Found = bestMatches(Variables, Query);
  if (Found.size() == 1)
    return Found.front();
  auto NameAt = [&](size_t I) { return Variables[I].Name.Qualified; };
  if (!Found.empty())
    return fail(KJIT_ERROR_USAGE,
                "the variable name '{0}' is ambiguous: it could be {1}", Query,
                listNames(map_range(Found, NameAt)));
  std::string Note;
  if (!Variables.empty())
    Note = "\nnote: the variables are " +
           listNames(map_range(seq(Variables.size()), NameAt));
  return fail(KJIT_ERROR_USAGE,
              "no global variable named '{0}'{1}\nnote: a static variable is "
              "kept only if the compile names it",
              Query, Note);
}
