//===- RandomProgram.cpp - C functions with random signatures -------------===//

#include "Conformance/RandomProgram.h"

#include <deque>
#include <random>
#include <span>
#include <sstream>

using namespace kjit::test;

namespace {

/// A way to spell a type, as a typedef of `$`, and how to fill its scalars.
struct Builtin {
  const char *Declaration;
  /// Makes a scalar from `#`, which stands for 64 random bits.
  const char *Value;
  /// The widest bit-field of this type; 0 if there is none.
  unsigned Bits = 0;
  unsigned Lanes = 0;
  unsigned VectorBytes = 0;
  bool IsComplex = false;
};

/// A scalar within a value, as an lvalue with `$` for that value.
struct Leaf {
  std::string Path;
  std::string Value;
};

struct CType : RandomProgram::Type {
  std::vector<Leaf> Leaves;
  /// Statements that measure the members.
  std::string Layout;
  unsigned Bits = 0;
};

class Generator {
public:
  Generator(unsigned Seed, unsigned WidestVector, bool IsOpenCL);
  RandomProgram generate(unsigned NumFunctions);

private:
  // The standard fixes what the engine gives, but not its distributions.
  unsigned below(size_t Limit) { return Engine() % Limit; }
  bool oneIn(unsigned N) { return below(N) == 0; }

  const CType &pickBuiltin();
  const CType &pickMember();
  const CType &pickAny();
  void addBuiltin(const Builtin &B);
  void addRecord();
  void addFunction();
  std::string addMember(CType &Record, const std::string &Name);
  void define(CType T, const std::string &Typedef);

  std::mt19937 Engine;
  bool IsOpenCL;
  std::deque<CType> Types;
  size_t NumBuiltins = 0;
  std::vector<RandomProgram::Function> Functions;
  std::ostringstream Shared, Callees, Reference;
};

} // namespace

constexpr const char *Real = "(long)#";
constexpr const char *Half = "(float)((long)# >> 53)";
constexpr const char *Wide = "(unsigned __int128)# << 64 | ~#";

// The first six are picked most often: the interesting part of the ABI is how
// integers and floats share the two registers of a small struct.
constexpr size_t NumCommonBuiltins = 6;
constexpr Builtin Builtins[] = {
    {"signed char $", "#", 8},
    {"short $", "#", 16},
    {"int $", "#", 32},
    {"long $", "#", 64},
    {"float $", Real},
    {"double $", Real},
    {"char $", "#", 8},
    {"unsigned char $", "#", 8},
    {"unsigned short $", "#", 16},
    {"unsigned $", "#", 32},
    {"unsigned long long $", "#", 64},
    {"_Bool $", "# & 1", 1},
    {"enum { Low = -1, High = 1 } $", "(int)(# % 3) - 1"},
    {"enum __attribute__((packed)) { Byte = 255 } $", "# & 255"},
    {"enum { Huge = 1L << 40 } $", "# >> 24"},
    {"__int128 $", Wide},
    {"unsigned __int128 $", Wide},
    {"_Float16 $", Half},
    {"long double $", Real},
    {"__float128 $", Real},
    {"int *$", "(int *)(# >> 20 << 4)"},
    {"void (*$)(int)", "(void (*)(int))(# >> 20)"},
    {"_Complex float $", Real, 0, 0, 0, true},
    {"_Complex double $", Real, 0, 0, 0, true},
    {"_Complex long double $", Real, 0, 0, 0, true},
    {"short $", "#", 0, 2, 4},
    {"int $", "#", 0, 2, 8},
    {"float $", Real, 0, 2, 8},
    {"float $", Real, 0, 4, 16},
    {"long $", "#", 0, 2, 16},
    {"_Float16 $", Half, 0, 8, 16},
    {"double $", Real, 0, 4, 32},
    {"long $", "#", 0, 8, 64},
};

constexpr Builtin OpenCLBuiltins[] = {
    {"char $", "#"},
    {"short $", "#"},
    {"int $", "#"},
    {"long $", "#"},
    {"float $", Real},
    {"double $", Real},
    {"unsigned char $", "#"},
    {"unsigned short $", "#"},
    {"unsigned $", "#"},
    {"unsigned long $", "#"},
    {"enum { Low = -1, High = 1 } $", "(int)(# % 3) - 1"},
    {"char2 $", "#", 0, 2},
    {"char3 $", "#", 0, 3},
    {"char16 $", "#", 0, 16},
    {"short3 $", "#", 0, 3},
    {"int2 $", "#", 0, 2},
    {"int8 $", "#", 0, 8},
    {"float2 $", Real, 0, 2},
    {"float3 $", Real, 0, 3},
    {"float4 $", Real, 0, 4},
    {"long2 $", "#", 0, 2},
    {"double3 $", Real, 0, 3},
};

/// Those vectors for the host, as the OpenCL specification lays them out.
constexpr const char *OpenCLVectors = R"(
#define VECTOR(T, lanes, room) typedef T T##lanes \
  __attribute__((vector_size(room * sizeof(T)), aligned(room * sizeof(T))));
VECTOR(char, 2, 2) VECTOR(char, 3, 4) VECTOR(char, 16, 16) VECTOR(short, 3, 4)
VECTOR(int, 2, 2) VECTOR(int, 8, 8) VECTOR(float, 2, 2) VECTOR(float, 3, 4)
VECTOR(float, 4, 4) VECTOR(long, 2, 2) VECTOR(double, 3, 4)
)";

constexpr const char *Preamble = R"(
static __attribute__((noinline)) unsigned long bits(unsigned long key, int n) {
  unsigned long x = (key * 1000 + n + 1) * 0x9e3779b97f4a7c15;
  return (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
}
)";

// offsetof does not take a bit-field, so set one and look for its bits.
constexpr const char *Measures = R"(
#define SHARED
#define MEMBER(m) *p++ = 8 * __builtin_offsetof(__typeof__(v), m), *p++ = 0
#define BIT_FIELD(m) \
  __builtin_memset(&v, 0, sizeof v), v.m = -1, find_bits(&v, sizeof v, p), p += 2
static void find_bits(const void *v, unsigned size, unsigned long *out) {
  out[1] = 0;
  for (unsigned i = 8 * size; i--;)
    if (((const unsigned char *)v)[i / 8] >> i % 8 & 1)
      out[0] = i, ++out[1];
}
)";

static std::string replace(const std::string &Text, char Mark,
                           const std::string &With) {
  std::string Result;
  for (char C : Text)
    Result += C == Mark ? With : std::string(1, C);
  return Result;
}

Generator::Generator(unsigned Seed, unsigned WidestVector, bool IsOpenCL)
    : Engine(Seed), IsOpenCL(IsOpenCL) {
  using Table = std::span<const Builtin>;
  for (const Builtin &B : IsOpenCL ? Table(OpenCLBuiltins) : Table(Builtins))
    if (B.VectorBytes <= WidestVector)
      addBuiltin(B);
  NumBuiltins = Types.size();
}

const CType &Generator::pickBuiltin() {
  return Types[below(oneIn(2) ? NumCommonBuiltins : NumBuiltins)];
}

const CType &Generator::pickAny() {
  if (Types.size() == NumBuiltins || oneIn(2))
    return pickBuiltin();
  return Types[NumBuiltins + below(Types.size() - NumBuiltins)];
}

const CType &Generator::pickMember() {
  const CType &T = oneIn(2) ? pickAny() : pickBuiltin();
  return T.Leaves.size() <= 8 ? T : pickBuiltin();
}

void Generator::addBuiltin(const Builtin &B) {
  CType T;
  std::string Typedef = B.Declaration;
  T.Bits = B.Bits;
  if (B.VectorBytes)
    Typedef +=
        " __attribute__((vector_size(" + std::to_string(B.VectorBytes) + ")))";
  if (B.Lanes) {
    for (unsigned I = 0; I != B.Lanes; ++I)
      T.Leaves.push_back({"$[" + std::to_string(I) + "]", B.Value});
  } else if (B.IsComplex) {
    T.Leaves = {{"__real__ $", B.Value}, {"__imag__ $", B.Value}};
  } else {
    T.Leaves = {{"$", B.Value}};
  }
  define(std::move(T), Typedef);
}

/// Returns the member's declaration.
std::string Generator::addMember(CType &Record, const std::string &Name) {
  const CType &T = pickMember();
  Record.Definition += T.Definition;
  auto AddLeaves = [&](const std::string &Suffix) {
    const std::string Member = "$." + Name + Suffix;
    for (const Leaf &L : T.Leaves)
      Record.Leaves.push_back({replace(L.Path, '$', Member), L.Value});
  };

  const std::string Declaration = T.Name + " " + Name;
  if (T.Bits && oneIn(3)) {
    AddLeaves("");
    Record.Layout += "BIT_FIELD(" + Name + "); ";
    return Declaration + " : " + std::to_string(1 + below(T.Bits));
  }
  Record.Layout += "MEMBER(" + Name + "); ";
  if (oneIn(5)) {
    const unsigned Count = 1 + below(3);
    for (unsigned I = 0; I != Count; ++I)
      AddLeaves("[" + std::to_string(I) + "]");
    return Declaration + "[" + std::to_string(Count) + "]";
  }
  AddLeaves("");
  return Declaration + (oneIn(20) ? " __attribute__((aligned(8)))" : "");
}

void Generator::addRecord() {
  CType Record;
  const bool IsUnion = oneIn(5);
  std::string Typedef = IsUnion ? "union" : "struct";
  if (oneIn(6))
    Typedef += " __attribute__((packed))";
  if (oneIn(8))
    Typedef +=
        " __attribute__((aligned(" + std::to_string(8 << below(4)) + ")))";

  Typedef += " {";
  const unsigned NumMembers = 1 + below(oneIn(4) ? 6 : 3);
  const unsigned Active = below(NumMembers);
  for (unsigned I = 0; I != NumMembers; ++I) {
    const size_t NumLeaves = Record.Leaves.size();
    Typedef += " " + addMember(Record, "m" + std::to_string(I)) + ";";
    if (IsUnion && I != Active)
      Record.Leaves.resize(NumLeaves);
  }
  define(std::move(Record), Typedef + " } $");
}

void Generator::define(CType T, const std::string &Typedef) {
  const std::string Name = T.Name = "T" + std::to_string(Types.size());
  const std::string Line = "typedef " + replace(Typedef, '$', Name) + ";\n";
  T.Definition += Line;

  Shared << Line << "SHARED void make_" << Name << "(" << Name
         << " *p, unsigned long key) {\n";
  for (size_t I = 0; I != T.Leaves.size(); ++I)
    Shared << "  " << replace(T.Leaves[I].Path, '$', "(*p)") << " = "
           << replace(T.Leaves[I].Value, '#',
                      "bits(key, " + std::to_string(I) + ")")
           << ";\n";
  Shared << "}\nSHARED int is_" << Name << "(const " << Name
         << " *p, unsigned long key) {\n  " << Name << " v; make_" << Name
         << "(&v, key);\n  return 1";
  for (const Leaf &L : T.Leaves)
    Shared << " & (" << replace(L.Path, '$', "(*p)")
           << " == " << replace(L.Path, '$', "v") << ")";
  Shared << ";\n}\n";

  Reference << "unsigned layout_" << Name << "(unsigned long *out) {\n  "
            << Name << " v; unsigned long *p = out;\n"
            << "  *p++ = sizeof v; *p++ = __alignof__(" << Name << ");\n  "
            << T.Layout << "return p - out;\n}\n";
  Types.push_back(std::move(T));
}

void Generator::addFunction() {
  RandomProgram::Function F;
  F.Name = "f" + std::to_string(Functions.size());
  F.Result = pickAny();
  // An OpenCL device need not take more than 1024 bytes of arguments.
  F.Params.resize(1 + below(!IsOpenCL && oneIn(3) ? 20 : 8));

  std::ostringstream Params, Checks, Locals, Args;
  for (size_t I = 0; I != F.Params.size(); ++I) {
    F.Params[I] = pickAny();
    const std::string &T = F.Params[I].Name;
    const char *Comma = I ? ", " : "";
    Params << Comma << T << " a" << I;
    Args << Comma << "a" << I;
    Checks << (IsOpenCL ? "  *" : "  ") << "intact |= is_" << T << "(&a" << I
           << ", " << I << ") << " << I << ";\n";
    Locals << "  " << T << " a" << I << "; make_" << T << "(&a" << I << ", "
           << I << ");\n";
  }

  const std::string &R = F.Result.Name;
  F.Prototype = IsOpenCL
                    ? "kernel void " + F.Name + "(" + Params.str() +
                          ", global ulong *intact, global " + R + " *result)"
                    : R + " " + F.Name + "(" + Params.str() + ")";
  Callees << F.Prototype << " {\n"
          << Checks.str() << "  " << R << " r; make_" << R << "(&r, "
          << RandomProgram::ResultKey << ");\n  "
          << (IsOpenCL ? "*result =" : "return") << " r;\n}\n";
  Reference << "int call_" << F.Name << "(" << R << " (*f)(" << Params.str()
            << ")) {\n"
            << Locals.str() << "  " << R << " r = f(" << Args.str()
            << ");\n  return is_" << R << "(&r, " << RandomProgram::ResultKey
            << ");\n}\n";
  Functions.push_back(std::move(F));
}

RandomProgram Generator::generate(unsigned NumFunctions) {
  for (unsigned I = 0; I != NumFunctions; ++I)
    addRecord();
  for (unsigned I = 0; I != NumFunctions; ++I)
    addFunction();
  const std::string Common = Preamble + Shared.str();
  return {std::move(Functions),
          "#define SHARED static __attribute__((noinline))\n" +
              std::string(IsOpenCL ? "" : "unsigned long intact;\n") + Common +
              Callees.str(),
          Measures + std::string(IsOpenCL ? OpenCLVectors : "") + Common +
              Reference.str()};
}

RandomProgram RandomProgram::generate(unsigned Seed, unsigned NumFunctions,
                                      unsigned WidestVector) {
  return Generator(Seed, WidestVector, /*IsOpenCL=*/false)
      .generate(NumFunctions);
}

RandomProgram RandomProgram::generateOpenCL(unsigned Seed,
                                            unsigned NumFunctions) {
  return Generator(Seed, /*WidestVector=*/0, /*IsOpenCL=*/true)
      .generate(NumFunctions);
}
