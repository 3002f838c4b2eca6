//===- Analysis.cpp - Why a kernel takes its time -------------------------===//

#include "Measure/Analysis/Analysis.h"
#include "API/Session.h"
#include "Artifact/ImageSymbols.h"
#include "Measure/Analysis/CountingKernel.h"
#include "Measure/Analysis/Loops.h"
#include "Measure/Analysis/Roof.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

std::vector<std::string> measure::flagsOf(const kjit_kernel &Kernel) {
  const Recipe *Origin = Kernel.Owner->first().Origin.get();
  if (!Origin)
    return {};
  return {Origin->Options.Words.begin(), Origin->Options.Words.end()};
}

namespace {

/// What is kept with a module, so that a sweep compiles nothing twice.
struct Findings {
  static Findings &of(kjit_module &M) {
    return *static_cast<Findings *>(
        cantFail(M.Findings.get([] {
          return std::make_unique<std::shared_ptr<void>>(
              std::make_shared<Findings>());
        })).get());
  }

  /// It is held for a whole analysis, since a counting kernel has one table.
  std::mutex Mutex;
  /// By the kernel's symbol.
  StringMap<LoopReport> Loops;
  /// By that, the device, and the threads of a block.
  std::map<std::tuple<std::string, const DeviceContext *, unsigned>,
           std::unique_ptr<CountingKernel>>
      Counting;
};

} // namespace

static constexpr StringLiteral NoCount = "its operations cannot be counted";

/// Turns \p Problem into a note that starts with \p Lack.
static void addNote(Measurement &Row, StringRef Lack, Error Problem) {
  std::string Reason = toString(std::move(Problem));
  Row.Notes.push_back(
      (Lack + ": " + StringRef(Reason).split('\n').first).str());
}

static Expected<CountingKernel &>
countingKernelOf(const kjit_kernel &Kernel, const Call &C, Findings &Known) {
  if (C.K.Entry.Offloaded)
    return createStringError(
        "its loops are offloaded; the same call on the CPU counts them");
  DeviceKind Kind = C.Device->kind();
  const Extents &Block = C.Launch.Block;
  unsigned Threads =
      Kind == DeviceKind::CUDA ? Block[0] * Block[1] * Block[2] : 0;
  std::unique_ptr<CountingKernel> &Found =
      Known.Counting[{C.K.Sig.Symbol, C.Device, Threads}];
  if (!Found)
    if (Error E =
            (Kind == DeviceKind::OpenCL ? instrumentOpenCL(Kernel, *C.Device)
                                        : instrumentIR(Kernel, Threads))
                .moveInto(Found))
      return E;
  return *Found;
}

/// A launch may be refused, but only a fault outlasts the next wait.
static Error noteOrFail(Queue &Q, Measurement &Row, StringRef Lack,
                        Error Problem) {
  if (Error Fault = Q.finish(Lack)) {
    consumeError(std::move(Fault));
    return Problem;
  }
  addNote(Row, Lack, std::move(Problem));
  return Error::success();
}

static void addOperations(const Tally &Seen, Measurement &Row) {
  std::string Unseen = join(Seen.Unseen, ", ");
  if (!Unseen.empty() && !Seen.Counted.total())
    return addNote(Row, NoCount,
                   createStringError("there is no looking into " + Unseen));
  Row.Counted = Seen.Counted;
  if (!Unseen.empty())
    Row.Notes.push_back("its operations leave out what is done in " + Unseen);
}

/// For want of a run that tells.
static unsigned guessThreads(const kjit_kernel &Kernel) {
  return usesOpenMP(*Kernel.Owner->Code->Compiled)
             ? hardware_concurrency().compute_thread_count()
             : 1;
}

static Expected<Tally> countOperations(const kjit_kernel &Kernel,
                                       ResidentCall &Subject, Findings &Known,
                                       Measurement &Row) {
  const Call &C = Subject.call();
  Expected<CountingKernel &> Counting = countingKernelOf(Kernel, C, Known);
  Expected<Tally> Seen =
      Counting ? Counting->run(Subject) : Expected<Tally>(Counting.takeError());
  if (Seen) {
    addOperations(*Seen, Row);
    return Seen;
  }
  if (Error Fault = noteOrFail(C.queue(), Row, NoCount, Seen.takeError()))
    return Fault;
  return Tally{.Counted = {}, .Threads = guessThreads(Kernel)};
}

static unsigned hostThreadsOf(const Call &C, const Tally &Seen) {
  if (!C.Device->isHost())
    return 0;
  return C.Start ? C.Start->hostThreads(C.Launch) : Seen.Threads;
}

static Expected<Footprint> footprintOf(ResidentCall &Subject) {
  const Call &C = Subject.call();
  // They are only read.
  void **Args = const_cast<void **>(C.Slots.data());
  if (C.Start)
    return C.Start->footprint(C.Launch, Args);
  if (Error E = Subject.restore())
    return E;
  return C.K.Entry.Offloaded->survey(C.queue(), Args,
                                     Subject.returned().data());
}

static Error addResources(ResidentCall &Subject, Measurement &Row) {
  Expected<Footprint> Takes = footprintOf(Subject);
  if (!Takes)
    return Takes.takeError();
  Row.Takes = {Takes->Registers,   Takes->SpillBytes, Takes->LocalBytes,
               Takes->SharedBytes, Takes->Occupancy,  Takes->Bottleneck.str()};
  return Error::success();
}

Error measure::analyze(const kjit_kernel &Kernel, ResidentCall &Subject,
                       const Traffic &Bytes, Measurement &Row) {
  const Call &C = Subject.call();
  Findings &Known = Findings::of(*Kernel.Owner);
  std::lock_guard Lock(Known.Mutex);

  if (!Bytes.Unknown.empty())
    Row.Notes.push_back(formatv("its bytes are not known, as the extent of "
                                "'{0}' is not; a contract can give it",
                                Bytes.Unknown.front()));

  Expected<Tally> Seen = countOperations(Kernel, Subject, Known, Row);
  if (!Seen)
    return Seen.takeError();
  Demand Needs{Bytes.Touched, hostThreadsOf(C, *Seen), Seen->UsesTensorCores};
  if (Error E = addRoof(*Kernel.Owner->Session, C.queue(), Needs, Row))
    if (Error Fault = noteOrFail(C.queue(), Row, "the peaks cannot be measured",
                                 std::move(E)))
      return Fault;

  if (!C.Device->isHost())
    return addResources(Subject, Row);
  auto [Loops, IsNew] = Known.Loops.try_emplace(C.K.Sig.Symbol);
  if (IsNew)
    Loops->second = explainLoops(Kernel);
  Row.Loops = Loops->second.Loops;
  if (!Loops->second.Note.empty())
    Row.Notes.push_back(Loops->second.Note);
  return Error::success();
}
