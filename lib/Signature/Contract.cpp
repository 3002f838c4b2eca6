//===- Contract.cpp - What C does not say about a kernel ------------------===//

#include "Signature/Contract.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <functional>

using namespace kjit;
using namespace llvm;

const ArrayClauses *Contract::find(StringRef Path) const {
  for (const ArrayClauses &Array : Arrays)
    if (Array.Path == Path)
      return &Array;
  return nullptr;
}

static std::string spell(ArrayRef<Formula> List, StringRef Separator = ", ") {
  return join(map_range(List, std::mem_fn(&Formula::str)), Separator);
}

static std::string withShape(const ArrayClauses &A) {
  if (!A.Shape)
    return A.Path;
  if (A.Shape->empty())
    return "*" + A.Path;
  return A.Path + (A.IsMinimum ? "[static " : "[") + spell(*A.Shape, "][") +
         "]";
}

std::string Contract::str() const {
  SmallVector<std::string> Clauses;
  auto Add = [&](StringRef Word, const std::string &Inside) {
    if (!Inside.empty())
      Clauses.push_back((Word + "(" + Inside + ")").str());
  };
  auto AddList = [&](StringRef Word, auto Spell) {
    SmallVector<std::string> Items(map_range(Arrays, Spell));
    erase(Items, "");
    Add(Word, join(Items, ", "));
  };
  auto Going = [](kjit_direction Direction) {
    return [=](const ArrayClauses &A) {
      bool IsStated = A.Shape || Direction != KJIT_DIRECTION_NONE;
      return IsStated && A.Direction == Direction ? withShape(A) : "";
    };
  };
  AddList("in", Going(KJIT_DIRECTION_IN));
  AddList("out", Going(KJIT_DIRECTION_OUT));
  AddList("inout", Going(KJIT_DIRECTION_INOUT));
  AddList("shape", Going(KJIT_DIRECTION_NONE));
  AddList("alloc", [](const ArrayClauses &A) { return A.Alloc ? A.Path : ""; });
  AddList("optional",
          [](const ArrayClauses &A) { return A.Optional ? A.Path : ""; });
  for (const ArrayClauses &A : Arrays) {
    if (A.Strides)
      Add("strides", A.Path + ": " + spell(*A.Strides));
    if (A.Offset)
      Add("offset", A.Path + ": " + A.Offset->str());
    if (!A.ShapeOf.empty())
      Add("shape_of", A.Path + ": " + A.ShapeOf);
    if (!A.StridesOf.empty())
      Add("strides_of", A.Path + ": " + A.StridesOf);
    if (A.Local)
      Add("local", A.Path + "[" + A.Local->str() + "]");
  }
  Add("size", spell(Size));
  Add("grid", spell(Grid));
  Add("block", spell(Block));
  if (Shared)
    Add("shared", Shared->str());
  return join(Clauses, " ");
}
