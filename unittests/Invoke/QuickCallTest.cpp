//===- QuickCallTest.cpp - A quick call is what the steps would make ------===//

#include "Invoke/Fixtures.h"
#include "Invoke/Invoker.h"
#include "Signature/ContractText.h"

#include <bit>
#include <cmath>
#include <random>

using namespace kjit;
using namespace kjit::test;

namespace {

/// Of `void k(int n, unsigned char m, float *a, float *b)`.
using Received = std::tuple<int, unsigned char, void *, void *>;

void record(void *Out, void **Args, void *) {
  *static_cast<std::optional<Received> *>(Out) = {
      *static_cast<int *>(Args[0]), *static_cast<unsigned char *>(Args[1]),
      *static_cast<void **>(Args[2]), *static_cast<void **>(Args[3])};
}

/// Mostly right calls, each a small step from a wrong one.
class RandomCall {
public:
  explicit RandomCall(unsigned Seed) : Random(Seed) {}

  std::string contract() {
    static constexpr const char *Shapes[] = {
        "[n]",    "[n]", "[n][m]",     "[n][m]", "[n + 1]",    "[n * m]",
        "[_][m]", "[k]", "[static n]", "[n][2]", "[2 * n][m]", "[static 2][m]"};
    std::string Text;
    for (std::string Name : {"a", "b"}) {
      std::string Shape = oneIn(6) ? "" : pick(Shapes);
      Text += llvm::formatv(" {0}({1}{2})", Name == "a" ? "in" : "out", Name,
                            Shape);
      if (oneIn(3))
        Text += " strides(" + Name +
                (llvm::count(Shape, '[') == 2
                     ? pick({": m, 1)", ": s, t)", ": _, _)"})
                     : pick({": m)", ": s)", ": 2)"}));
      if (oneIn(10))
        Text += " offset(" + Name + ": m)";
    }
    return Text;
  }

  /// A whole call gives every argument, by position.
  std::vector<kjit_arg> arguments(bool IsWhole) {
    N = pick({0, 1, 2, 2, 3, 3, 4});
    M = pick({0, 1, 2, 2, 2, 3, 3});
    std::vector<kjit_arg> Args = {integer(N, IsWhole), integer(M, IsWhole),
                                  array(0), array(1)};
    if (IsWhole)
      return Args;
    static constexpr const char *Names[] = {"n", "m", "a", "b"};
    size_t FirstNamed = Random() % 5;
    for (size_t I = FirstNamed; I != 4; ++I)
      Args[I].name = oneIn(40) ? pick({"n", "b", "k", "z"}) : Names[I];
    std::shuffle(Args.begin() + FirstNamed, Args.end(), Random);
    llvm::erase_if(Args, [&](const kjit_arg &Arg) {
      return Arg.name ? Arg.kind == KJIT_ARG_OMITTED : oneIn(40);
    });
    return Args;
  }

  bool oneIn(unsigned Count) { return Random() % Count == 0; }

private:
  template <typename T, size_t Count> T pick(const T (&Choices)[Count]) {
    return Choices[Random() % Count];
  }

  kjit_arg integer(int64_t Value, bool IsNeeded) {
    if (!IsNeeded && oneIn(2))
      return kjit_arg_omitted();
    // In a narrower type, with other bytes above it.
    if (oneIn(8)) {
      kjit_arg Arg = kjit_arg_int(oneIn(8) ? -Value : Value + (7L << 32));
      Arg.type = oneIn(2) ? kjit_dtype_of(KJIT_TYPE_INT, 4)
                          : kjit_dtype_of(KJIT_TYPE_UINT, 1);
      return Arg;
    }
    if (oneIn(20))
      return oneIn(2) ? kjit_arg_double(Value)
                      : kjit_arg_int(pick({-1, 256, 5}));
    return kjit_arg_int(Value);
  }

  kjit_arg array(size_t Which) {
    kjit_dtype T =
        kjit_dtype_of(oneIn(40) ? KJIT_TYPE_INT : KJIT_TYPE_FLOAT, 4);
    T.flags = oneIn(20) ? KJIT_DTYPE_CONST : 0;
    char *Data =
        Memory + 1024 + Which * pick({512, 512, 512, 4, 8, 0}) + oneIn(40);
    if (oneIn(20))
      return kjit_arg_of(KJIT_ARG_POINTER, T, oneIn(4) ? nullptr : Data, 0);
    kjit_arg Arg = kjit_arg_array(T, Data, pick({N, N, N * M, N + 1}));
    if (oneIn(3))
      return Arg;
    auto &[Extents, Strides] = Layouts[Which];
    size_t Rank = oneIn(2) ? 1 : 2;
    Extents = {
        oneIn(40) ? pick({-1L, INT64_MAX}) : pick({N, N, N, N + 1, 2 * N}), M};
    Strides = {Rank == 2 ? 4 * M : 4, 4};
    if (oneIn(4))
      Strides[Random() % 2] = pick({0L, -4L, 8L, 6L, 4 * M, INT64_MIN});
    return kjit_arg_shaped(Arg, Rank, Extents.data(),
                           oneIn(4) ? nullptr : Strides.data());
  }

  std::mt19937 Random;
  int64_t N = 0, M = 0;
  alignas(16) char Memory[4096];
  std::pair<std::array<int64_t, 2>, std::array<int64_t, 2>> Layouts[2];
};

TEST(QuickCallTest, MakesOnlyCallsThatTheStepsMakeAlike) {
  TypeFactory Types;
  const Type &Float = Types.number(KJIT_TYPE_FLOAT, 4);
  const Type *Params[] = {&Types.number(KJIT_TYPE_INT, 4),
                          &Types.number(KJIT_TYPE_UINT, 1),
                          &Types.pointerTo(Float), &Types.pointerTo(Float)};
  const Type &Restrict = Types.pointerTo(Float, KJIT_QUALIFIER_RESTRICT);
  Signature Plain;
  Plain.Result = &Types.create();
  Types.seal();
  for (auto [Name, T] : llvm::zip(llvm::StringRef("nmab"), Params))
    Plain.Params.push_back({std::string(1, Name), T, {}, {}});

  std::optional<Received> Seen;
  const EntryPoint Entry{&Seen, record, nullptr};
  const kjit_launch How{};
  unsigned NumQuick = 0, NumBound = 0, NumFixed = 0, NumWhole = 0;
  for (unsigned Seed = 0; Seed != 400; ++Seed) {
    RandomCall Make(Seed);
    Signature Sig = Plain;
    if (Make.oneIn(2))
      Sig.Params[3].Ty = &Restrict;
    if (Make.oneIn(4))
      Sig.Params[0].Fixed = {2, 0, 0, 0};
    if (Make.oneIn(4))
      Sig.Params[1].Fixed = {3};
    const std::string Text = Make.oneIn(8) ? "in(a) out(b)" : Make.contract();
    SCOPED_TRACE(Text);
    ASSERT_EQ(messageOf(applyContract(Sig, Text), KJIT_ERROR_USAGE), "");
    const Invoker Free(
        llvm::makeIntrusiveRefCnt<Callee>(Sig, Entry, &DeviceContext::host()));
    const QuickCall Quick(Free.callee());

    for (int Round = 0; Round != 500; ++Round) {
      std::vector<kjit_arg> Args = Make.arguments(/*IsWhole=*/Round >= 300);
      Seen.reset();
      if (std::optional<llvm::Error> Made =
              Quick.tryShaped(Args, {}, How, {})) {
        llvm::cantFail(std::move(*Made));
        ++NumQuick;
      }
      std::optional<Received> Shaped = std::exchange(Seen, std::nullopt);
      if (Quick.tryPlain(Args.data(), Args.size(), {})) {
        NumFixed += !Free.callee().Fixed.empty();
        NumWhole += Free.callee().Operands[2].HasShape;
      }
      std::optional<Received> Flat = std::exchange(Seen, std::nullopt);
      std::string Refusal = llvm::toString(Free.callInSteps(Args, How, {}));
      ASSERT_TRUE(!Shaped || Shaped == Seen) << Round << ": " << Refusal;
      ASSERT_TRUE(!Flat || Flat == Seen) << Round << ": " << Refusal;

      std::optional<Invoker> Bound = llvm::expectedToOptional(
          Free.bind(llvm::ArrayRef(Args).take_back(Round % 5), nullptr));
      if (!Bound)
        continue;
      if (Make.oneIn(2))
        Args.resize(Args.size() - std::min<size_t>(Args.size(), Round % 5));
      Seen.reset();
      llvm::consumeError(Bound->call(Args, nullptr, {}));
      Shaped = std::exchange(Seen, std::nullopt);
      Refusal = llvm::toString(Bound->callInSteps(Args, How, {}));
      ASSERT_EQ(Shaped, Seen) << Round << ": " << Refusal;
      NumBound += Seen.has_value();
    }
  }
  EXPECT_GT(NumQuick, 1000u);
  EXPECT_GT(NumBound, 1000u);
  EXPECT_GT(NumFixed, 0u);
  EXPECT_GT(NumWhole, 50u);
}

TEST(QuickCallTest, NarrowsADoubleAsTheStepsDo) {
  TypeFactory Types;
  Signature Sig;
  Sig.Params.push_back({"a", &Types.number(KJIT_TYPE_FLOAT, 4), {}, {}});
  Sig.Result = &Types.create();
  Types.seal();
  std::optional<uint32_t> Seen;
  const EntryPoint Entry{&Seen,
                         [](void *Out, void **Args, void *) {
                           *static_cast<std::optional<uint32_t> *>(Out) =
                               std::bit_cast<uint32_t>(
                                   *static_cast<float *>(Args[0]));
                         },
                         nullptr};
  const Invoker Steps(
      llvm::makeIntrusiveRefCnt<Callee>(Sig, Entry, &DeviceContext::host()));
  const double Largest = std::numeric_limits<float>::max();
  for (const double Value :
       {0.1, -0.0, 1e-42, 1e-300, -Largest, 2 * Largest, -1e300, double(NAN)}) {
    const kjit_arg Arg = kjit_arg_double(Value);
    Seen.reset();
    EXPECT_NE(Steps.tryPlain(&Arg, 1, {}), std::abs(Value) > Largest) << Value;
    const std::optional<uint32_t> Quick = std::exchange(Seen, std::nullopt);
    llvm::consumeError(Steps.callInSteps(Arg, {}, {}));
    EXPECT_EQ(Quick, Seen) << Value;
  }
}

TEST(QuickCallTest, TakesArraysOfTheKernelsOwnStruct) {
  TypeFactory Types;
  const Type &Int = Types.number(KJIT_TYPE_INT, 4);
  auto TripleOf = [&](const Type &Member) -> const Type & {
    Type &T = Types.number(KJIT_TYPE_STRUCT, 12);
    T.Align = 4;
    T.Fields = {{"x", &Member, 0}, {"y", &Member, 32}, {"z", &Member, 64}};
    return T;
  };
  const Type &Cell = TripleOf(Int);
  const Type &Other = TripleOf(Types.number(KJIT_TYPE_FLOAT, 4));
  const Type *Params[] = {&Int, &Types.number(KJIT_TYPE_INT, 1),
                          &Types.pointerTo(Cell), &Types.pointerTo(Cell)};
  Signature Sig;
  Sig.Result = &Types.create();
  Types.seal();
  for (auto [Name, T] : llvm::zip(llvm::StringRef("nmab"), Params))
    Sig.Params.push_back({std::string(1, Name), T, {}, {}});
  ASSERT_EQ(messageOf(applyContract(Sig, "in(a[n]) out(b[n]) strides(b: m)"),
                      KJIT_ERROR_USAGE),
            "");
  std::optional<Received> Seen;
  const EntryPoint Entry{&Seen, record, nullptr};
  const Invoker Steps(
      llvm::makeIntrusiveRefCnt<Callee>(Sig, Entry, &DeviceContext::host()));
  const QuickCall Quick(Steps.callee());

  int Memory[64];
  auto IsQuick = [&](kjit_dtype Element, int64_t Stride) {
    const int64_t Extent = 2;
    const kjit_arg Args[] = {
        kjit_arg_omitted(), kjit_arg_omitted(),
        kjit_arg_array(Cell.DType, Memory, 2),
        kjit_arg_shaped(kjit_arg_array(Element, Memory + 32, 2), 1, &Extent,
                        &Stride)};
    Seen.reset();
    if (std::optional<llvm::Error> Made = Quick.tryShaped(Args, {}, {}, {}))
      llvm::cantFail(std::move(*Made));
    std::optional<Received> Shaped = std::exchange(Seen, std::nullopt);
    llvm::consumeError(Steps.callInSteps(Args, {}, {}));
    EXPECT_EQ(Shaped, Seen);
    return Shaped.has_value();
  };
  kjit_dtype ReadOnly = Cell.DType;
  ReadOnly.flags |= KJIT_DTYPE_CONST;
  EXPECT_TRUE(IsQuick(Cell.DType, 12));
  EXPECT_TRUE(IsQuick(Cell.DType, -24));
  EXPECT_FALSE(IsQuick(Cell.DType, 16));
  EXPECT_FALSE(IsQuick(ReadOnly, 12));
  EXPECT_FALSE(IsQuick(Other.DType, 12));
}

} // namespace
