//===- Report.cpp - What kjit-run prints ----------------------------------===//
#include "Report.h"

#include "Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace kjit::run {

namespace {
/// Writes a JSON object. Unlike json::OStream it puts the spaces that make one
/// line readable, and takes text that is not UTF-8.
class Object {
public:
  explicit Object(raw_ostream &OS, StringRef End = "}") : OS(OS), End(End) {
    OS << '{';
  }
  ~Object() { OS << End; }

  raw_ostream &next() { return OS << Comma; }
  /// Starts a member, for the caller to write its value.
  raw_ostream &key(StringRef Key) {
    printJSONString(next(), Key);
    return OS << ": ";
  }
  void text(StringRef Key, StringRef Value) {
    printJSONString(key(Key), Value);
  }

  template <class Range, class Print>
  void list(StringRef Key, const Range &Items, Print PrintItem) {
    key(Key) << '[';
    interleaveComma(Items, OS, PrintItem);
    OS << ']';
  }

private:
  raw_ostream &OS;
  StringRef End;
  ListSeparator Comma;
};
} // namespace

static void answer(Console &Out, function_ref<void(raw_ostream &)> Plain,
                   function_ref<void(raw_ostream &, Object &)> JSON) {
  if (!Out.isJSON())
    return Out.answer(Plain);
  Out.answer([&](raw_ostream &OS) {
    Object Top(OS, "}\n");
    JSON(OS, Top);
  });
}

static void printOutputs(raw_ostream &OS, ArrayRef<NamedArray> Arrays) {
  Object Outputs(OS);
  for (const NamedArray &Each : Arrays)
    if (Each.IsWritten)
      printJSON(Outputs.key(Each.Name), *Each.Data);
}

void reportRun(Console &Out, const RunReport &Run) {
  auto Plain = [&](raw_ostream &OS) {
    for (const NamedArray &Each : Run.Arrays) {
      if (!Each.IsWritten)
        continue;
      printPlain(OS << Each.Name << " = ", *Each.Data);
      OS << '\n';
    }
  };
  answer(Out, Plain, [&](raw_ostream &, Object &Top) {
    Top.text("kernel", Run.KernelName);
    Top.text("device", Run.Device);
    ArrayRef<NamedArray> Arrays = Run.Arrays;
    if (!Arrays.empty() && Arrays.back().Name == "return")
      printJSON(Top.key("return"), *Arrays.consume_back().Data);
    else
      Top.key("return") << "null";
    printOutputs(Top.key("outputs"), Arrays);
    Top.key("compile") << format(R"({"ms": %.3f, "cache": "off"})",
                                 Run.CompileMilliseconds);
    if (!Run.Unmet.empty())
      printErrorMember(Top.next(), FailureKind::Expectation, Run.Unmet);
  });
}

static void printParam(raw_ostream &OS, const Param &Each) {
  constexpr StringLiteral Directions[] = {"null", R"("in")", R"("out")",
                                          R"("inout")"};
  Object Entry(OS);
  Entry.text("name", Each.name());
  Entry.text("type", Each.type().name());
  Entry.key("direction") << Directions[Each.direction()];
  if (Each.extents().empty())
    Entry.key("shape") << "null";
  else
    Entry.list("shape", Each.extents(), [&](StringRef Extent) {
      printJSONString(OS, Extent.empty() ? "_" : Extent);
    });
}

void reportSignatures(Console &Out, ArrayRef<Kernel> Kernels) {
  auto Plain = [&](raw_ostream &OS) {
    for (const Kernel &Each : Kernels)
      OS << Each.signature() << '\n';
  };
  answer(Out, Plain, [&](raw_ostream &OS, Object &Top) {
    Top.list("kernels", Kernels, [&](const Kernel &Each) {
      Object Entry(OS);
      Entry.text("name", Each.name());
      Entry.text("signature", Each.signature());
      Entry.text("return", Each.returnType().name());
      Entry.list("params", Each.params(),
                 [&](const Param &P) { printParam(OS, P); });
    });
  });
}

void reportDevices(Console &Out, ArrayRef<DeviceInfo> Devices) {
  auto Plain = [&](raw_ostream &OS) {
    for (const DeviceInfo &Each : Devices)
      OS << left_justify(Each.name, 7) << ' ' << Each.description << " ("
         << Each.arch << ")\n";
  };
  answer(Out, Plain, [&](raw_ostream &OS, Object &Top) {
    Top.list("devices", Devices, [&](const DeviceInfo &Each) {
      Object Entry(OS);
      Entry.text("name", Each.name);
      Entry.text("description", Each.description);
      Entry.text("arch", Each.arch);
    });
  });
}

void reportText(Console &Out, StringRef Key, StringRef Text) {
  answer(
      Out,
      [&](raw_ostream &OS) {
        OS << Text << (Text.ends_with("\n") ? "" : "\n");
      },
      [&](raw_ostream &, Object &Top) { Top.text(Key, Text); });
}

} // namespace kjit::run
