//===- Options.cpp - The command line -------------------------------------===//
#include "Options.h"

#include "Failure.h"
#include "Scalar.h"
#include "Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace kjit::run {

StringRef helpText() {
  return R"(usage: kjit-run FILE... [options] [--args [NAME=]VALUE...]

Compiles C, C++, CUDA or OpenCL C in memory, calls a kernel, and prints what it
returns and writes. A file with a main runs as a program. FILE may be - for
standard input, an object or library to link, or an artifact that -o wrote.

Compiling:
  --kernel NAME         the function to run, if there are several and no main
  --device D            cpu, cuda[:N] or opencl[:PLATFORM[:DEVICE]]
  --lang L              c, c++, cuda or opencl; by default from the extension
  --arch A              a GPU architecture such as sm_90
  -D -U -I -L -l -O -std= -f... -m... -W... -cl-...    as a compiler takes them
  --contract TEXT       shapes, directions and geometry, as #pragma kjit takes
                        them: 'in(a[n + 2]) out(b[n]) size(n)'
  --const NAME=VALUE    compile for this value of a scalar parameter, which may
                        then be left out
  --low-latency         compile as fast as can be, for a kernel that runs once
  --no-cache            neither read nor write the cache
  --time                print the time of each phase on standard error
  -o FILE               write an artifact, and stop unless there are --args

Launching on CUDA or OpenCL, where the contract does not say how:
  --grid X[,Y[,Z]]      blocks
  --size X[,Y[,Z]]      threads, rounded up to whole blocks; on OpenCL with no
                        block, exactly these
  --block X[,Y[,Z]]     threads a block
  --shared BYTES        dynamic shared memory, or a local pointer left out

Inputs and outputs:
  --args VALUE...       arguments by position, then as NAME=VALUE or m.v=VALUE;
                        leave out sizes and outputs that the contract gives
  --fill GENERATOR      make every array that is left out and has a shape
  --                    every later word is a value
  --global NAME=VALUE   set a variable of the module
  --seed N              for random arrays; 0 by default
  --save NAME=FILE      write an array, a variable or `return` to a file
  --expect NAME=VALUE   check one: |got - want| <= atol + rtol * |want|
  --rtol R, --atol A    by default 1e-5 for float, 1e-12 for double; and 0
  --timeout SECONDS     end a kernel or program that runs for longer
  --json                print one JSON object

Instead of running:
  --describe            print the signatures, and what is known of each parameter
  --explain             print what the call would do
  --emit ir|asm|ptx     print the compiled code
  --devices             list the devices
  --cache-info          print where the cache is, and what it holds
  --clear-cache         empty it
  --help, --version

Values:
  3  -2.5e3  0x10  true  1+2i  inf  'c'  MACRO  Enum::Name  function
  [1,2,3]  [[1,2],[3,4]]  {1, 2.5}  {x: 1, y: 2.5}  "text"  null
  zeros:S  ones:S  iota:S  full:S:V  random:S[:LO:HI]     S is 100 or 4x8
  zeros  ones  iota  full:V  random[:LO:HI]               in the contract's shape
  @file.npy  @file.csv  @file.tsv  @file.txt  @file.bin
  iota:2x3  [[1,2],[3]]  [iota:3, null]  ["ab","c"]       for T **
  {n: 4, v: iota:4}                                       for a pointer member
  float:iota:4  int32:[1,2]  f64:@file.csv                with a type, for void *
  local:N                                                 OpenCL local memory

Exit status: 0 success; 1 an expectation was not met; 2 bad usage, argument,
geometry or file; 3 compile or link error; 4 no such device, a fault or a
timeout.

Examples:
  kjit-run saxpy.c --args 4 2.0 iota:4 ones:4
  kjit-run saxpy.c --contract 'in(x[n]) inout(y[n])' --args a=2 x=iota:4 y=ones
  kjit-run saxpy.c --const n=4 -o saxpy4.kjit
  kjit-run saxpy4.kjit --args 2.0 iota:4 ones:4
  kjit-run saxpy.cl --size 4 --args 4 2.0 iota:4 ones:4
)";
}

[[noreturn]] static void failUsage(const Twine &Message) {
  throw Failure(FailureKind::Usage, Message);
}

template <class T> static T parseAmount(StringRef Text) {
  const T Value = parseAs<T>(Text);
  if (!(Value >= 0))
    throw BadValue(quote(Text) + " is not zero or more");
  return Value;
}

static Dims parseDims(StringRef Text) {
  SmallVector<StringRef> Extents;
  Text.split(Extents, ',');
  if (Extents.size() > 3)
    throw BadValue(quote(Text) + " has " + counted(Extents.size(), "extent"));
  Dims Result;
  for (StringRef Extent : Extents)
    Result.extent[Result.rank++] = parseAmount<int64_t>(Extent.trim());
  return Result;
}

static Assignment parseAssignment(StringRef Text) {
  const auto [Name, Value] = Text.split('=');
  if (Name.empty() || !Text.contains('='))
    throw BadValue("got " + quote(Text));
  return {Name.str(), Value.str()};
}

static std::string parseFill(StringRef Text) {
  const Syntax Value = parseSyntax(Text);
  if (!Value.untyped().lacksShape())
    throw BadValue("got " + quote(Text));
  return Text.str();
}

static void stopAt(Options &Opts, Options::Action What, kjit_output Output) {
  if (Opts.What != Options::Action::Run && Opts.What != What)
    failUsage("give only one of --describe, --explain, --emit, --devices, "
              "--cache-info and --clear-cache");
  Opts.What = What;
  Opts.Compile.output = Output;
}

static void parseEmit(Options &Opts, StringRef Text) {
  const auto Output = StringSwitch<std::optional<kjit_output>>(Text)
                          .Case("ir", KJIT_OUTPUT_IR)
                          .Case("asm", KJIT_OUTPUT_ASM)
                          .Case("ptx", KJIT_OUTPUT_PTX)
                          .Default(std::nullopt);
  if (!Output)
    throw BadValue("got " + quote(Text));
  stopAt(Opts, Options::Action::Emit, *Output);
}

namespace {
struct LongOption {
  StringLiteral Name;
  /// What must follow it, for messages; empty if nothing does.
  StringLiteral Takes;
  void (*Apply)(Options &, StringRef);
};
} // namespace

// clang-format off
static constexpr LongOption LongOptions[] = {
    {"--arch", "an architecture", [](Options &O, StringRef V) { O.Compile.arch = V; }},
    {"--args", "", [](Options &, StringRef) {}},
    {"--atol", "a tolerance", [](Options &O, StringRef V) { O.Allowed.Absolute = parseAmount<double>(V); }},
    {"--block", "X[,Y[,Z]]", [](Options &O, StringRef V) { O.Geometry.block(parseDims(V)); }},
    {"--cache-info", "", [](Options &O, StringRef) { stopAt(O, Options::Action::ShowCache, KJIT_OUTPUT_CALLABLE); }},
    {"--clear-cache", "", [](Options &O, StringRef) { stopAt(O, Options::Action::ClearCache, KJIT_OUTPUT_CALLABLE); }},
    {"--const", "NAME=VALUE", [](Options &O, StringRef V) { O.Constants.push_back(parseAssignment(V)); }},
    {"--contract", "a contract", [](Options &O, StringRef V) { O.Compile.contracts.push_back({"", V.str()}); }},
    {"--describe", "", [](Options &O, StringRef) { stopAt(O, Options::Action::Describe, KJIT_OUTPUT_SIGNATURES); }},
    {"--device", "a device", [](Options &O, StringRef V) { O.Compile.device = V; }},
    {"--devices", "", [](Options &O, StringRef) { stopAt(O, Options::Action::ListDevices, KJIT_OUTPUT_CALLABLE); }},
    {"--emit", "ir, asm or ptx", parseEmit},
    {"--expect", "NAME=VALUE", [](Options &O, StringRef V) { O.Expectations.push_back(parseAssignment(V)); }},
    {"--explain", "", [](Options &O, StringRef) { stopAt(O, Options::Action::Explain, KJIT_OUTPUT_CALLABLE); }},
    {"--fill", "a generator with no shape, such as random or full:2", [](Options &O, StringRef V) { O.Fill = parseFill(V); }},
    {"--global", "NAME=VALUE", [](Options &O, StringRef V) { O.Globals.push_back(parseAssignment(V)); }},
    {"--grid", "X[,Y[,Z]]", [](Options &O, StringRef V) { O.Geometry.grid(parseDims(V)); }},
    {"--help", "", [](Options &O, StringRef) { O.What = Options::Action::Help; }},
    {"--json", "", [](Options &, StringRef) {}},
    {"--kernel", "a name", [](Options &O, StringRef V) { O.Compile.kernels = {V.str()}; }},
    {"--lang", "a language", [](Options &O, StringRef V) { O.Compile.lang = V; }},
    {"--low-latency", "", [](Options &O, StringRef) { O.Compile.lowLatency = true; }},
    {"--no-cache", "", [](Options &O, StringRef) { O.Compile.cache = O.Compile.preambles = false; }},
    {"--output", "a file", [](Options &O, StringRef V) { O.Output = V; }},
    {"--rtol", "a tolerance", [](Options &O, StringRef V) { O.Allowed.Relative = parseAmount<double>(V); }},
    {"--save", "NAME=FILE", [](Options &O, StringRef V) { O.Saves.push_back(parseAssignment(V)); }},
    {"--seed", "a whole number", [](Options &O, StringRef V) { O.Seed = parseAs<uint64_t>(V); }},
    {"--shared", "a number of bytes", [](Options &O, StringRef V) { O.Geometry.shared(parseAs<size_t>(V)); }},
    {"--size", "X[,Y[,Z]]", [](Options &O, StringRef V) { O.Geometry.size(parseDims(V)); }},
    {"--time", "", [](Options &O, StringRef) { O.PrintsTime = true; }},
    {"--timeout", "a number of seconds", [](Options &O, StringRef V) { O.TimeLimit = parseAmount<double>(V); }},
    {"--version", "", [](Options &O, StringRef) { O.What = Options::Action::Version; }},
};
// clang-format on

static const LongOption *findLongOption(StringRef Name) {
  const auto *Found = find_if(
      LongOptions, [&](const LongOption &Known) { return Known.Name == Name; });
  return Found == std::end(LongOptions) ? nullptr : Found;
}

[[noreturn]] static void failUnknown(StringRef Name) {
  StringRef Nearest;
  unsigned Least = 3;
  for (const LongOption &Known : LongOptions) {
    const unsigned Distance = Name.size() > 3 && Known.Name.starts_with(Name)
                                  ? 0
                                  : Name.edit_distance_insensitive(Known.Name);
    if (Distance < Least) {
      Least = Distance;
      Nearest = Known.Name;
    }
  }
  if (!Nearest.empty())
    failUsage("unknown option " + quote(Name) + "; did you mean '" + Nearest +
              "'?");
  failUsage("unknown option " + quote(Name) +
            "; see --help, or put -- before a value that starts with -");
}

/// Whether a compiler's flag takes the next word as its value.
static bool takesNextWord(StringRef Flag) {
  return is_contained({"-D", "-U", "-I", "-L", "-l", "-idirafter", "-imacros",
                       "-include", "-iquote", "-isystem", "-mllvm", "-rpath",
                       "-Xclang", "-Xlinker"},
                      Flag);
}

/// Whether it is one of the flags of gcc or nvcc that have two dashes.
static bool isLongFlag(StringRef Word) {
  return Word.starts_with("--std=") || Word.starts_with("--sysroot=") ||
         Word.starts_with("--expt-") ||
         is_contained({"--fmad", "--ftz", "--prec-div", "--prec-sqrt",
                       "--use_fast_math", "--extended-lambda",
                       "--device-int128", "--extra-device-vectorization",
                       "--generate-line-info",
                       "--device-as-default-execution-space"},
                      Word.split('=').first);
}

/// Goes by the spelling alone, so that a number out of range is still refused
/// as a value and not as an option.
static bool readsAsNumber(StringRef Word) {
  if (!Word.consume_front("-"))
    Word.consume_front("+");
  if (is_contained({"inf", "infinity", "nan"},
                   StringRef(Word.take_while(isAlpha).lower())) &&
      !Word.contains('.') && !Word.contains('/'))
    return true;
  Word.consume_front(".");
  return !Word.empty() && isDigit(Word.front());
}

static bool isLinkInput(StringRef Path) {
  return is_contained({".o", ".a", ".so"}, sys::path::extension(Path)) ||
         Path.rtrim("0123456789.").ends_with(".so");
}

/// An artifact may have any name, even that of an object.
static bool holdsArtifact(StringRef Path) {
  constexpr size_t Head = 64;
  if (!sys::fs::is_regular_file(Path))
    return false;
  const auto Start = MemoryBuffer::getFileSlice(Path, Head, /*Offset=*/0);
  return Start && isArtifact((*Start)->getBuffer());
}

static bool isSource(StringRef Path) {
  return is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".cl"},
                      StringRef(sys::path::extension(Path).lower()));
}

namespace {
class Parser {
public:
  explicit Parser(ArrayRef<const char *> Words) : Rest(Words) {}
  Options parse();

private:
  StringRef next() { return Rest.consume_front(); }
  void parseOperand(StringRef Word);
  void parseLongOption(StringRef Word);
  void parseFlag(StringRef Word);
  void checkSources() const;
  void settleOutput();

  ArrayRef<const char *> Rest;
  Options Opts;
  bool SawArgs = false;
  /// Whether no option has come since `--args`.
  bool InArgs = false;
};
} // namespace

void Parser::parseOperand(StringRef Word) {
  const bool NamesFile = Word == "-" || isSource(Word) || isLinkInput(Word);
  const bool IsNumber = readsAsNumber(Word) && !Opts.Sources.empty();
  const bool IsArtifact =
      !InArgs && Opts.Sources.empty() && holdsArtifact(Word);
  if (InArgs || (!NamesFile && !IsArtifact && (SawArgs || IsNumber))) {
    Opts.Values.push_back(Word.str());
  } else if (isLinkInput(Word) && !IsArtifact) {
    Opts.LinkInputs.push_back(Word.str());
    Opts.Compile.flags.push_back(Word.str());
  } else {
    Opts.Sources.push_back(Word.str());
  }
}

void Parser::parseLongOption(StringRef Word) {
  auto [Name, Value] = Word.split('=');
  const bool Joined = Word.contains('=');
  const LongOption *Option = findLongOption(Name);
  if (!Option)
    failUnknown(Name);

  if (Name == "--args") {
    SawArgs = InArgs = true;
    if (Joined)
      Opts.Values.push_back(Value.str());
  } else if (Option->Takes.empty()) {
    if (Joined)
      failUsage(Name + " takes no value");
  } else {
    if (!Joined && !Rest.empty() && !StringRef(Rest.front()).starts_with("--"))
      Value = next();
    if (Value.empty())
      failUsage(Name + " needs " + Option->Takes);
  }

  try {
    Option->Apply(Opts, Value);
  } catch (const BadValue &Bad) {
    failUsage(Name + " takes " + Option->Takes + ", but " + Bad.what());
  }
}

void Parser::parseFlag(StringRef Word) {
  // The library judges flags, but it would take `-lang` for a library.
  if (const StringRef Name = Word.split('=').first;
      Word != "-shared" && findLongOption(("-" + Name).str()))
    failUnknown(Name);
  Opts.Compile.flags.push_back(Word.str());
  if (!takesNextWord(Word))
    return;
  if (Rest.empty())
    failUsage(Word + " needs a value");
  Opts.Compile.flags.push_back(next().str());
}

void Parser::checkSources() const {
  using enum Options::Action;
  if (Opts.What == ShowCache || Opts.What == ClearCache) {
    if (!Opts.Sources.empty())
      failUsage("--cache-info and --clear-cache take no file, but got " +
                quote(Opts.Sources.front()));
  } else if (Opts.Sources.empty() && Opts.What != ListDevices) {
    failUsage("no source file\n" + helpText().split('\n').first +
              "\nsee kjit-run --help");
  }
  if (count(Opts.Sources, "-") > 1)
    failUsage("standard input can be read only once");
}

/// Decides how far a command line with `-o` goes.
void Parser::settleOutput() {
  using enum Options::Action;
  if (!is_contained({Run, Explain, Describe}, Opts.What))
    failUsage("-o writes an artifact, and goes only with a run, --describe or "
              "--explain");
  for (const std::string &Input :
       concat<const std::string>(Opts.Sources, Opts.LinkInputs))
    if (sys::fs::equivalent(Input, Opts.Output))
      failUsage("-o would overwrite the input " + quote(Input));

  const bool AsksForRun = SawArgs || !Opts.Values.empty() ||
                          !Opts.Fill.empty() || !Opts.Globals.empty() ||
                          !Opts.Saves.empty() || !Opts.Expectations.empty();
  if (Opts.What == Run && !AsksForRun)
    Opts.What = Write;
  if (Opts.What == Write || Opts.What == Describe)
    Opts.Compile.output = KJIT_OUTPUT_ARTIFACT;
  if (Opts.Output == "-" && Opts.What != Write)
    failUsage("-o - leaves no room on standard output for anything else");
}

Options Parser::parse() {
  while (!Rest.empty()) {
    const StringRef Word = next();
    if (Word == "--") {
      append_range(Opts.Values, Rest);
      break;
    }
    if (!Word.starts_with("-") || Word == "-" || readsAsNumber(Word)) {
      parseOperand(Word);
      continue;
    }

    InArgs = false;
    if (Word == "-h")
      parseLongOption("--help");
    else if (Word == "-o")
      parseLongOption("--output");
    else if (Word == "-x")
      parseLongOption("--lang");
    else if (Word.starts_with("-arch="))
      parseLongOption(("-" + Word).str());
    else if (Word.starts_with("--") && !isLongFlag(Word))
      parseLongOption(Word);
    else
      parseFlag(Word);
    if (Opts.What == Options::Action::Help ||
        Opts.What == Options::Action::Version)
      return std::move(Opts);
  }

  checkSources();
  if (!Opts.Output.empty())
    settleOutput();
  if (!Opts.Compile.kernels.empty())
    for (Contract &Each : Opts.Compile.contracts)
      Each.kernel = Opts.Compile.kernels.front();
  return std::move(Opts);
}

Options parseOptions(ArrayRef<const char *> Words) {
  return Parser(Words).parse();
}

bool asksForJSON(ArrayRef<const char *> Words) {
  for (StringRef Word : Words) {
    if (Word == "--json" || Word == "--")
      return Word == "--json";
  }
  return false;
}

} // namespace kjit::run
