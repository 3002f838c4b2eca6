//===- Report.cpp - What kjit-run prints ----------------------------------===//
#include "Report.h"

#include "Answer.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace kjit::run {

static void printOutputs(raw_ostream &OS, ArrayRef<NamedArray> Arrays) {
  JSONObject Outputs(OS);
  for (const NamedArray &Each : Arrays)
    printJSON(Outputs.key(Each.Name), *Each.Data);
}

void reportRun(Console &Out, const RunReport &Run) {
  auto Plain = [&](raw_ostream &OS) {
    if (Run.IsProgram)
      return;
    for (const NamedArray &Each : Run.Arrays) {
      printPlain(OS << Each.Name << " = ", *Each.Data);
      OS << '\n';
    }
  };
  answer(Out, Plain, [&](raw_ostream &, JSONObject &Top) {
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

void reportPlan(Console &Out, const Kernel &Callee, StringRef Device,
                const Plan &Planned) {
  const std::string Text = Planned.text();
  if (!Out.isJSON())
    return reportText(Out, "text", Text);
  const kjit_launch How = Planned.geometry();
  answer(Out, nullptr, [&](raw_ostream &OS, JSONObject &Top) {
    Top.text("kernel", Callee.name());
    Top.text("device", Device);
    Top.text("text", Text);
    if (How.grid.rank == 0 && How.size.rank == 0) {
      Top.key("geometry") << "null";
      return;
    }
    JSONObject Geometry(Top.key("geometry"));
    for (const auto &[Key, Extents] :
         {std::pair("grid", How.grid), std::pair("size", How.size),
          std::pair("block", How.block)})
      if (Extents.rank != 0)
        Geometry.list(Key, seq(3), [&OS, &Dims = Extents](size_t Axis) {
          OS << (Axis < Dims.rank ? Dims.extent[Axis] : 1);
        });
    Geometry.key("shared") << How.shared;
  });
}

void reportDevices(Console &Out, ArrayRef<DeviceInfo> Devices) {
  auto Plain = [&](raw_ostream &OS) {
    size_t Width = 0;
    for (const DeviceInfo &Each : Devices)
      Width = std::max(Width, Each.name.size());
    for (const DeviceInfo &Each : Devices)
      OS << left_justify(Each.name, Width) << "  " << Each.description << " ("
         << Each.arch << ")\n";
  };
  answer(Out, Plain, [&](raw_ostream &OS, JSONObject &Top) {
    Top.list("devices", Devices, [&](const DeviceInfo &Each) {
      JSONObject Entry(OS);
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
      [&](raw_ostream &, JSONObject &Top) { Top.text(Key, Text); });
}

} // namespace kjit::run
