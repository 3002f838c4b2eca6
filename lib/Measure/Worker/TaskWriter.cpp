//===- TaskWriter.cpp - Copying a task out of its caller's memory ---------===//

#include "API/Session.h"
#include "Invoke/Argument.h"
#include "Measure/Worker/Borrower.h"
#include "Measure/Worker/Comparison.h"
#include "Measure/Worker/TaskFile.h"
#include "Memory/ArrayArg.h"
#include "Memory/Transfer.h"

#include <fcntl.h>

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

/// The flags of a launch that do not depend on the caller's memory.
static constexpr uint64_t KeptLaunchFlags =
    KJIT_LAUNCH_SETS_SHARED | KJIT_LAUNCH_ALLOCATE_ALL;

template <typename T> static void writePlain(ByteWriter &Out, const T &Value) {
  Out.text({reinterpret_cast<const char *>(&Value), sizeof(T)});
}

namespace {

class TaskWriter {
public:
  TaskWriter(kjit_session &Session, const Task &What)
      : Session(Session), What(What) {}

  Expected<Descriptor> write();
  Expected<Digest> digest();

private:
  /// An array of the caller's, which is ready to be read.
  struct Source {
    kjit_arg Arg;
    Queue *From;
    uintptr_t Begin, End;
    size_t Block = 0;
  };
  struct Block {
    const Source *First;
    uintptr_t End;
    size_t Misalignment = 0;
    /// From the start of the first block.
    size_t Offset = 0;

    size_t size() const { return End - First->Begin; }
  };

  Expected<Source> locate(const Borrower::Plain &Array);
  Error writeArgument(const kjit_arg &Given);
  Error writeArguments(ArrayRef<kjit_arg> Args);
  Error gather(const kjit_arg &Given, Values &Wanted, std::string &Bytes);
  Error writeExpectations();
  void writeSettings();
  std::string arrangeBlocks();
  Error fill(int File, StringRef Header, size_t Start) const;

  kjit_session &Session;
  const Task &What;
  Borrower Lent;
  /// Of the device arrays that do not say where they are.
  Ref<DeviceContext> Device;
  ByteWriter Out;
  std::vector<Source> Sources;
  std::vector<Block> Blocks;
  size_t BlockBytes = 0;
};

} // namespace

static Error blame(const std::string &Name, Error E) {
  Failure F = Failure::take(std::move(E), KJIT_ERROR_ARGUMENT);
  return fail(F.Status, "cannot tune with {0}: {1}", Name, F.Message);
}

Expected<TaskWriter::Source> TaskWriter::locate(const Borrower::Plain &Array) {
  const kjit_arg &Arg = Array.Arg;
  if (Error E = Array.Memory ? Array.Memory->wait() : Error::success())
    return E;
  if (Error E =
          Array.Own ? Array.Own->finish("the work on it") : Error::success())
    return E;
  Queue *From = Array.Own ? Array.Own : unwrap(What.Launch.queue);
  if (Arg.kind == KJIT_ARG_HOST_ARRAY)
    From = &DeviceContext::host().defaultQueue();
  if (!From && !Device) {
    Expected<DeviceName> Name = DeviceName::parse(What.Device);
    if (!Name)
      return Name.takeError();
    if (Error E = Session.openContext(*Name).moveInto(Device))
      return E;
  }
  if (!From)
    From = &Device->defaultQueue();
  if (Arg.kind == KJIT_ARG_DEVICE_ARRAY && !Array.Memory)
    if (Error E = checkReachable(From->context(), Arg))
      return E;
  Span Bytes = ArgLayout(Arg).span();
  return Source{Arg, From, Arg.value.u64 + Bytes.Begin,
                Arg.value.u64 + Bytes.End};
}

Error TaskWriter::writeArgument(const kjit_arg &Given) {
  Expected<Borrower::Plain> Opened = Lent.open(Given);
  if (!Opened)
    return Opened.takeError();
  const kjit_arg &Arg = Opened->Arg;
  if (Arg.kind == KJIT_ARG_POINTER && Arg.value.pointer)
    return fail(KJIT_ERROR_ARGUMENT, "{0}", PointersCannotCross);
  if (Arg.type.kind == KJIT_TYPE_IMAGE || Arg.type.kind == KJIT_TYPE_SAMPLER)
    return fail(KJIT_ERROR_ARGUMENT,
                "{0} cannot go to the process that variants run in",
                describe(Arg));

  bool HasShape = isArray(Arg) || Arg.kind == KJIT_ARG_OMITTED;
  Out.number(isArray(Arg) ? uint32_t(KJIT_ARG_HOST_ARRAY) : Arg.kind);
  Out.number(Given.name != nullptr);
  Out.text(Given.name);
  writeType(Out, Arg.type);
  Out.number(isValue(Arg) || (isArray(Arg) && Arg.rank) ? 0 : Arg.count);
  writeIntegers(Out, {Arg.shape, HasShape ? Arg.rank : 0});
  writeIntegers(Out, {Arg.strides, isArray(Arg) && Arg.strides ? Arg.rank : 0});
  if (isValue(Arg))
    Out.text({static_cast<const char *>(bytesOf(Arg)), Arg.type.size});
  if (isArray(Arg))
    return locate(*Opened).moveInto(Sources.emplace_back());
  if (Arg.kind == KJIT_ARG_LIST)
    for (const kjit_arg &Row : rowsOf(Arg))
      if (Error E = writeArgument(Row))
        return E;
  return Error::success();
}

Error TaskWriter::writeArguments(ArrayRef<kjit_arg> Args) {
  Out.number(Args.size());
  for (auto [I, Arg] : enumerate(Args))
    if (Error E = writeArgument(Arg))
      return blame(nameArgument(Arg, I), std::move(E));
  return Error::success();
}

/// The rows of a list follow one another.
Error TaskWriter::gather(const kjit_arg &Given, Values &Wanted,
                         std::string &Bytes) {
  Expected<Borrower::Plain> Opened = Lent.open(Given);
  if (!Opened)
    return Opened.takeError();
  const kjit_arg &Arg = Opened->Arg;
  if (Arg.kind == KJIT_ARG_LIST) {
    for (const kjit_arg &Row : rowsOf(Arg))
      if (Row.kind != KJIT_ARG_POINTER || Row.value.pointer)
        if (Error E = gather(Row, Wanted, Bytes))
          return E;
    Wanted.Extents = {};
    return Error::success();
  }
  if (!isValue(Arg) && !isArray(Arg))
    return fail(KJIT_ERROR_ARGUMENT, "it is {0}, not a value or an array",
                describe(Arg));
  if (!Bytes.empty() && !sameLayout(Wanted.Element, Arg.type))
    return fail(KJIT_ERROR_ARGUMENT, "it has rows of '{0}' and of '{1}'",
                spell(Wanted.Element), spell(Arg.type));
  Wanted.Element = Arg.type;
  if (isValue(Arg)) {
    Bytes.append(static_cast<const char *>(bytesOf(Arg)), Arg.type.size);
    return Error::success();
  }
  Wanted.Extents = {Arg.shape, Arg.rank};
  Expected<Source> Found = locate(*Opened);
  if (!Found)
    return Found.takeError();
  return appendElements(Bytes,
                        {*Found->From, Arg.value.pointer, ArgLayout(Arg)});
}

Error TaskWriter::writeExpectations() {
  Out.number(What.Expected.size());
  for (const kjit_arg &Given : What.Expected) {
    Values Wanted{Given.name, {}, {}, {}};
    std::string Bytes;
    if (Error E = gather(Given, Wanted, Bytes))
      return blame("what is expected of '" + Wanted.Name.str() + "'",
                   std::move(E));
    Wanted.Bytes = Bytes;
    Wanted.write(Out);
  }
  return Error::success();
}

void TaskWriter::writeSettings() {
  Out.text(What.Device);
  Out.text(What.Kernel);
  kjit_launch Launch{};
  Launch.struct_size = sizeof(Launch);
  Launch.grid = What.Launch.grid;
  Launch.size = What.Launch.size;
  Launch.block = What.Launch.block;
  Launch.shared = What.Launch.shared;
  Launch.flags = What.Launch.flags & KeptLaunchFlags;
  writePlain(Out, Launch);
  kjit_bench_options Bench = What.Bench;
  Bench.observer = nullptr;
  Bench.observer_state = nullptr;
  writePlain(Out, Bench);
  Out.number(What.RelativeTolerance.has_value());
  for (double Value : {What.RelativeTolerance.value_or(0),
                       What.AbsoluteTolerance, What.Timeout})
    writeReal(Out, Value);
}

/// Gives the list of the blocks, and then where in them each array is.
std::string TaskWriter::arrangeBlocks() {
  auto SpaceOf = [](const Source *S) { return S->From->context().kind(); };
  auto Sorted = to_vector(make_pointer_range(Sources));
  sort(Sorted, [&](const Source *A, const Source *B) {
    return std::tuple(A->Begin == A->End, SpaceOf(A), A->Begin, A) <
           std::tuple(B->Begin == B->End, SpaceOf(B), B->Begin, B);
  });
  for (Source *S : Sorted) {
    if (Blocks.empty() || S->Begin == S->End || S->Begin >= Blocks.back().End ||
        SpaceOf(S) != SpaceOf(Blocks.back().First))
      Blocks.push_back({S, S->End});
    Block &Last = Blocks.back();
    Last.End = std::max(Last.End, S->End);
    if (S->Begin != Last.First->Begin)
      Last.Misalignment = Last.First->Begin % BlockAlignment;
    S->Block = Blocks.size() - 1;
  }

  ByteWriter Table;
  Table.number(Blocks.size());
  for (Block &B : Blocks) {
    B.Offset = alignTo(BlockBytes, BlockAlignment, B.Misalignment);
    BlockBytes = B.Offset + B.size();
    for (size_t Field : {B.Offset, B.size(), B.Misalignment})
      Table.number(Field);
  }
  Table.number(Sources.size());
  for (const Source &S : Sources) {
    Table.number(S.Block);
    Table.number(S.Arg.value.u64 - Blocks[S.Block].First->Begin);
  }
  return std::move(Table.Bytes);
}

/// \p Start is where the blocks go.
Error TaskWriter::fill(int File, StringRef Header, size_t Start) const {
  Expected<Mapping> Memory = Mapping::of(File, /*IsWritable=*/true);
  if (!Memory)
    return Memory.takeError();
  copy(Header, Memory->data());
  char *To = Memory->data() + Start;
  for (const Source &S : Sources) {
    const Block &B = Blocks[S.Block];
    char *Data = To + B.Offset + (S.Arg.value.u64 - B.First->Begin);
    ArgLayout L(S.Arg);
    Span Bytes = L.span();
    if (L.isEmpty())
      continue;
    // Elements that share bytes, as under a stride of 0, go as their span.
    if (Error E = errorToBool(checkDistinct(L))
                      ? S.From->read(Data + Bytes.Begin,
                                     static_cast<char *>(S.Arg.value.pointer) +
                                         Bytes.Begin,
                                     {Bytes.size()})
                      : downloadMirror(*S.From, Data, S.Arg.value.pointer, L))
      return E;
  }
  return Error::success();
}

static Error waitForEarlierWork(const kjit_launch &Launch) {
  for (kjit_event *Before : ArrayRef(Launch.wait_for, Launch.num_wait_for))
    if (Error E = unwrap(Before)->wait())
      return E;
  return Launch.queue ? unwrap(Launch.queue)->finish("the work before a tuning")
                      : Error::success();
}

Expected<Descriptor> TaskWriter::write() {
  for (auto [Role, Args] : {std::pair("variable", What.Globals),
                            std::pair("expectation", What.Expected)})
    for (auto [I, Arg] : enumerate(Args))
      if (!Arg.name)
        return fail(KJIT_ERROR_USAGE, "cannot tune: {0} {1} has no name", Role,
                    I + 1);
  if (Error E = waitForEarlierWork(What.Launch))
    return E;
  writeSettings();
  for (ArrayRef<kjit_arg> Args : {What.Args, What.Globals, What.Constants})
    if (Error E = writeArguments(Args))
      return E;
  if (Error E = writeExpectations())
    return E;

  std::string Header = frame(arrangeBlocks() + std::exchange(Out.Bytes, {}));
  size_t Start = alignTo(Header.size(), BlockAlignment);
  Expected<Descriptor> File = createInMemory("kjit-task", Start + BlockBytes);
  if (!File)
    return File;
  if (Error E = fill(**File, Header, Start))
    return E;
  // It is busy only if another thread has forked while it was mapped.
  if (fcntl(**File, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) &&
      errno != EBUSY)
    return systemError("seal the arguments of a tuning");
  return File;
}

Expected<Digest> TaskWriter::digest() {
  if (Error E = writeArguments(What.Args))
    return E;
  for (const Source &S : Sources)
    if (Error E = appendElements(
            Out.Bytes, {*S.From, S.Arg.value.pointer, ArgLayout(S.Arg)}))
      return E;
  return Digest::of(Out.Bytes);
}

Expected<Digest> measure::digestArguments(kjit_session &Session,
                                          ArrayRef<kjit_arg> Args) {
  Task What{};
  // No other device has arrays that do not say where they are.
  What.Device = "cuda";
  What.Args = Args;
  return TaskWriter(Session, What).digest();
}

Expected<Descriptor> measure::writeTask(kjit_session &Session,
                                        const Task &What) {
  return TaskWriter(Session, What).write();
}
