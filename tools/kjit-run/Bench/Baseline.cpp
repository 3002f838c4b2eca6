//===- Baseline.cpp - --baseline and --max-slowdown -----------------------===//

#include "Bench/Baseline.h"

#include "TextTable.h"
#include "Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace kjit::run {

static constexpr double DefaultLimit = 0.05;
/// Separate runs drift by more than the samples of one can show.
static constexpr unsigned MaxAttempts = 3;

/// The text of a file that is meant as a report, and nothing for code.
static std::optional<std::string> readReport(StringRef Path, StringRef Bytes) {
  if (isArtifact(Bytes) || !languageOf(Path).empty())
    return std::nullopt;
  std::string Text = decodeText(Bytes);
  if (StringRef(Text).trim().empty())
    throw BadValue("it is empty");
  // No source starts with a brace.
  if (StringRef(Text).ltrim().starts_with("{") ||
      is_contained({".json", ".csv", ".txt", ".log"},
                   StringRef(sys::path::extension(Path).lower())))
    return Text;
  return std::nullopt;
}

static Failure unusable(StringRef Path, StringRef Why) {
  return {FailureKind::File, "cannot use '" + Path + "' as a baseline: " + Why};
}

Baseline::Baseline(Workspace &Space, const BenchRequest &Asked)
    : Path(Asked.Baseline), Limit(Asked.MaxSlowdown.value_or(DefaultLimit)) {
  const std::string &Bytes = Space.read(Path);
  if (const auto Failed = attempt([&] {
        if (const std::optional<std::string> Text = readReport(Path, Bytes))
          Earlier = Report::parse(*Text);
      }))
    throw unusable(Path, Failed->what());
}

Verdict Baseline::compare(const Report &Now, size_t Row,
                          size_t NumSides) const {
  size_t Other = Row + NumSides - 1;
  if (!isSide())
    if (const auto Failed =
            attempt([&] { Other = Now.findBaseline(Row, Earlier); }))
      throw unusable(Path, Failed->what());
  const Report &Against = isSide() ? Now : Earlier;
  const Comparison Change = Now.compare(Row, Against, Other);
  const Measurement Own = Now[Row];
  return {Own.label,
          Own.sweep,
          Own.at,
          Own.median,
          Against[Other].median,
          Change,
          !Change.isSlowerBy(Limit),
          /*Attempts=*/1};
}

/// A busy spell of the machine can outlast several brief measurements.
static BenchOptions atLength(BenchOptions How) {
  constexpr double Seconds = 2;
  // So many that each is as short as usual, and as likely to fall in a lull.
  constexpr size_t Samples = 8000;
  How.minSeconds =
      How.maxSeconds != 0 ? How.maxSeconds : std::max(How.minSeconds, Seconds);
  if (How.maxSamples == 0)
    How.maxSamples = std::max(How.minSamples, Samples);
  return How;
}

Report Baseline::judge(function_ref<Report(const BenchOptions &)> Measure,
                       const BenchOptions &How, size_t NumSides) {
  // An older file stands for the first side alone.
  const size_t Step = isSide() ? NumSides : 1;
  Report Now = Measure(How);
  std::vector<Verdict> Here;
  for (size_t Row = 0; Row < Now.size(); Row += Step)
    Here.push_back(compare(Now, Row, NumSides));

  for (unsigned Attempt = 2;
       Attempt <= MaxAttempts && !all_of(Here, std::mem_fn(&Verdict::Passes));
       ++Attempt) {
    Now = Measure(isSide() ? How : atLength(How));
    for (const auto [Index, Each] : enumerate(Here)) {
      if (Each.Passes)
        continue;
      Each = compare(Now, Index * Step, NumSides);
      Each.Attempts = Attempt;
    }
  }
  append_range(Verdicts, Here);
  return Now;
}

//===- Telling ------------------------------------------------------------===//

static void printRatio(raw_ostream &OS, const Verdict &Row) {
  OS << Row.Label;
  if (!Row.Sweep.empty())
    OS << " at " << Row.Sweep << '=' << Row.At;
  OS << format(" takes %.3f times as long (95%% interval %.3f to %.3f)",
               Row.Change.ratio, Row.Change.low, Row.Change.high);
}

std::optional<Failure> Baseline::failure() const {
  std::string Message;
  raw_string_ostream OS(Message);
  ListSeparator Newline("\n");
  for (const Verdict &Row : Verdicts) {
    if (Row.Passes)
      continue;
    OS << Newline << "slower than '" << Path << "' by more than "
       << format("%g%%", Limit * 100) << ", in each of "
       << counted(Row.Attempts, "measurement") << ": ";
    printRatio(OS, Row);
  }
  if (Message.empty())
    return std::nullopt;
  if (!isSide())
    OS << "\nnote: if the machine is busier than it was, give an older source "
          "as the baseline, which is timed in turn";
  return Failure(FailureKind::Slowdown, Message);
}

static StringRef verdictOf(const Verdict &Row) {
  return Row.Passes ? "pass" : "fail";
}

void Baseline::printPlain(raw_ostream &OS) const {
  if (Verdicts.empty())
    return;
  OS << "Against the baseline " << Path
     << format(", which allows a slowdown of %g%%:\n", Limit * 100);
  for (const Verdict &Row : Verdicts) {
    printRatio(OS << "  " << verdictOf(Row) << ": ", Row);
    if (Row.Attempts != 1)
      OS << ", at measurement " << Row.Attempts;
    OS << '\n';
  }
}

static void printNumber(raw_ostream &OS, double Value) {
  if (std::isfinite(Value))
    OS << format("%.9g", Value);
  else
    OS << "null";
}

static void printChange(JSONObject &Into, const Verdict &Row) {
  Into.text("verdict", verdictOf(Row));
  printNumber(Into.key("ratio"), Row.Change.ratio);
  printNumber(Into.key("low"), Row.Change.low);
  printNumber(Into.key("high"), Row.Change.high);
}

void Baseline::printJSON(raw_ostream &OS) const {
  JSONObject Top(OS);
  Top.text("file", Path);
  printNumber(Top.key("max_slowdown"), Limit);
  Top.key("interleaved") << toStringRef(isSide());
  if (!Verdicts.empty())
    printChange(Top,
                *max_element(Verdicts, [](const Verdict &A, const Verdict &B) {
                  return A.Change.low < B.Change.low;
                }));
  Top.list("rows", Verdicts, [&](const Verdict &Row) {
    JSONObject Entry(OS);
    Entry.text("label", Row.Label);
    if (!Row.Sweep.empty()) {
      Entry.text("sweep", Row.Sweep);
      Entry.text("at", Row.At);
    }
    printChange(Entry, Row);
    printNumber(Entry.key("median_ns"), Row.Median * 1e9);
    printNumber(Entry.key("baseline_median_ns"), Row.BaselineMedian * 1e9);
    Entry.key("attempts") << Row.Attempts;
  });
}

} // namespace kjit::run
