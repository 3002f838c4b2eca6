//===- Describe.cpp - --describe ------------------------------------------===//
#include "Describe.h"

#include "Answer.h"
#include "Paths.h"
#include "llvm/Support/InterleavedRange.h"

using namespace llvm;

namespace kjit::run {

namespace {
/// A parameter, or a part of one.
struct Described {
  std::string Name;
  Param Facts;
};
} // namespace

static std::vector<Described> partsOf(const Kernel &Callee) {
  std::vector<Described> Parts;
  for (const std::string &Path : namedParts(Callee))
    Parts.push_back({Path, *findParam(Callee, Path)});
  return Parts;
}

/// Empty for what is not a pointer to data.
static StringRef directionOf(const Param &Each) {
  constexpr StringLiteral Names[] = {"", "in", "out", "inout"};
  return Names[Each.direction()];
}

/// What happens if it is left out. Empty if that is an error.
static StringRef fateOf(const Param &Each) {
  if (Each.isFixed())
    return "fixed";
  if (hasFlag(Each, KJIT_PARAM_INFERRED))
    return "inferred";
  if (hasFlag(Each, KJIT_PARAM_ALLOCATED))
    return "allocated";
  return hasFlag(Each, KJIT_PARAM_OPTIONAL) ? "null" : "";
}

static std::string summarize(const Param &Each) {
  std::string Text(Each.type().name());
  raw_string_ostream OS(Text);
  if (hasFlag(Each, KJIT_PARAM_LOCAL))
    OS << "; local memory";
  if (!directionOf(Each).empty())
    OS << "; " << directionOf(Each)
       << (hasFlag(Each, KJIT_PARAM_STATED) ? " (stated)" : " (from the code)");
  if (hasFlag(Each, KJIT_PARAM_SHAPED) && Each.extents().empty())
    OS << "; one element";
  if (!Each.extents().empty())
    OS << "; shape " << (hasFlag(Each, KJIT_PARAM_MINIMUM) ? "at least [" : "[")
       << interleaved(Each.extents(), "][") << ']';
  if (!Each.strides().empty())
    OS << "; strides " << interleaved(Each.strides());
  if (Each.isFixed())
    OS << "; fixed";
  else if (!fateOf(Each).empty())
    OS << "; " << fateOf(Each) << " if left out";
  return Text;
}

static void printPlain(raw_ostream &OS, const Kernel &Callee) {
  OS << Callee.signature() << '\n';
  for (const auto [Index, Each] : enumerate(Callee.params()))
    OS << "  " << nameOf(Each, Index) << ": " << summarize(Each) << '\n';
  for (const auto &[Path, Facts] : partsOf(Callee))
    OS << "  " << Path << ": " << summarize(Facts) << '\n';
  if (const StringRef Text = Callee.contract(); !Text.empty())
    OS << "  contract: " << Text << '\n';
}

static void printParam(raw_ostream &OS, StringRef Name, const Param &Each) {
  JSONObject Entry(OS);
  auto TextOrNull = [&](StringRef Key, StringRef Text) {
    if (Text.empty())
      Entry.key(Key) << "null";
    else
      Entry.text(Key, Text);
  };
  auto ListOrNull = [&](StringRef Key, bool IsKnown, const auto &Formulas) {
    if (IsKnown)
      Entry.list(Key, Formulas, [&](StringRef E) { printJSONString(OS, E); });
    else
      Entry.key(Key) << "null";
  };
  Entry.text("name", Name);
  Entry.text("type", Each.type().name());
  TextOrNull("direction", directionOf(Each));
  ListOrNull("shape", hasFlag(Each, KJIT_PARAM_SHAPED), Each.extents());
  Entry.key("stated") << toStringRef(hasFlag(Each, KJIT_PARAM_STATED));
  Entry.key("minimum") << toStringRef(hasFlag(Each, KJIT_PARAM_MINIMUM));
  ListOrNull("strides", !Each.strides().empty(), Each.strides());
  TextOrNull("if_left_out", fateOf(Each));
}

void describeKernels(Console &Out, ArrayRef<Kernel> Kernels) {
  auto Plain = [&](raw_ostream &OS) {
    for (const Kernel &Each : Kernels)
      printPlain(OS, Each);
  };
  answer(Out, Plain, [&](raw_ostream &OS, JSONObject &Top) {
    Top.list("kernels", Kernels, [&](const Kernel &Each) {
      JSONObject Entry(OS);
      Entry.text("name", Each.name());
      Entry.text("signature", Each.signature());
      Entry.text("return", Each.returnType().name());
      Entry.list("params", Each.params(),
                 [&](const Param &P) { printParam(OS, P.name(), P); });
      Entry.list("parts", partsOf(Each), [&](const Described &Part) {
        printParam(OS, Part.Name, Part.Facts);
      });
      Entry.text("contract", Each.contract());
    });
  });
}

} // namespace kjit::run
