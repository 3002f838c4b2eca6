//===- TransferTest.cpp - Copying the elements of strided arrays ----------===//

#include "Memory/Transfer.h"
#include "Memory/RandomLayout.h"
#include "Support/Outcome.h"
#include "Support/SimulatedCUDA.h"

using namespace kjit;
using namespace kjit::test;
using llvm::Error;
using testing::ElementsAre;

namespace {

using Bytes = std::vector<char>;

void expectDone(Error E) { EXPECT_EQ(toString(std::move(E)), ""); }

/// Copies the elements one by one, between different memory.
void copyNaively(Bytes &To, const Placed &InTo, const Bytes &From,
                 const Placed &InFrom) {
  for (auto [T, F] : llvm::zip_equal(InTo.offsets(), InFrom.offsets()))
    memcpy(&To[T], &From[F], InTo.ElementSize);
}

size_t endOf(const Placed &P) { return P.Offset + P.layout().span().End; }

class TransferTest : public testing::Test {
protected:
  /// Random bytes on a device.
  struct Memory {
    char *at(const Placed &P) const {
      return static_cast<char *>(Held->data()) + P.Offset;
    }
    Queue &queue() const { return Held->context().defaultQueue(); }
    Elements elements(const Placed &P) const {
      return {queue(), at(P), P.layout()};
    }
    Bytes contents() const {
      Bytes Result(Size);
      expectDone(queue().read(Result.data(), Held->data(), {Size}));
      return Result;
    }

    Ref<Buffer> Held;
    size_t Size;
  };

  Memory noise(DeviceContext &On, size_t Size) {
    Size += 8;
    std::vector<int64_t> Words(Size / 8 + 1);
    for (int64_t &Word : Words)
      Word = Random.between(0, INT64_MAX - 1);
    Memory M{valueOf(On.allocate(Size, On.defaultQueue())), Size};
    expectDone(M.queue().write(M.Held->data(), Words.data(), {Size}));
    return M;
  }

  void expectMirrors(const Placed &P) {
    SCOPED_TRACE(P);
    Memory Source = noise(Host, endOf(P)), Mirror = noise(*GPU, endOf(P)),
           Target = noise(Host, endOf(P));
    Bytes Want = Target.contents();
    copyNaively(Want, P, Source.contents(), P);
    CUDA.Log.clear();
    Queue &Q = Mirror.queue();
    expectDone(uploadMirror(Q, Mirror.at(P), Source.at(P), P.layout()));
    expectDone(downloadMirror(Q, Target.at(P), Mirror.at(P), P.layout()));
    EXPECT_TRUE(Target.contents() == Want);
  }

  void expectCopies(const Memory &To, const Placed &InTo, const Memory &From,
                    const Placed &InFrom) {
    Bytes Want = To.contents();
    copyNaively(Want, InTo, From.contents(), InFrom);
    expectDone(copyElements(To.elements(InTo), From.elements(InFrom)));
    EXPECT_TRUE(To.contents() == Want)
        << InFrom << " on " << From.Held->context().name() << " to " << InTo
        << " on " << To.Held->context().name();
  }

  void expectCopiesEveryWay(const Placed &To, const Placed &From) {
    for (auto [Writer, Reader] : {std::pair(&Host, &Host),
                                  {&Host, GPU.get()},
                                  {GPU.get(), &Host},
                                  {GPU.get(), GPU.get()},
                                  {Second.get(), GPU.get()}})
      expectCopies(noise(*Writer, endOf(To)), To, noise(*Reader, endOf(From)),
                   From);
  }

  RandomLayouts Random;
  SimulatedCUDA CUDA;
  DeviceContext &Host = DeviceContext::host();
  Ref<DeviceContext> GPU = CUDA.context(0), Second = CUDA.context(1);
};

TEST_F(TransferTest, MirrorsAnyLayoutAndLeavesTheHostsGaps) {
  for (int Round = 0; Round != 1000 && !HasFailure(); ++Round) {
    Shape Extents = Random.extents(4, 5);
    int64_t Size = Random.between(1, 9);
    expectMirrors(Round % 2 ? Random.view(Extents, Size)
                            : Random.any(Extents, Size, Round % 4 ? 9 : 900));
  }
}

TEST_F(TransferTest, DenseViewsAreOneCopy) {
  for (const Placed &P :
       {Placed{0, {100, 300}, {1200, 4}, 4},
        Placed{0, {300, 1, 100}, {4, 7, 1200}, 4},
        Placed{1196, {300, 100}, {-4, 1200}, 4},
        Placed{0, {9, 30000}, {0, 4}, 4}, Placed{0, {29998, 3}, {4, 4}, 4}}) {
    expectMirrors(P);
    EXPECT_THAT(CUDA.Log, ElementsAre("write 120000", "read 120000")) << P;
  }
}

TEST_F(TransferTest, SmallAndFairlyDenseViewsMoveAsOneSpan) {
  expectMirrors({0, {3}, {1000}, 4});
  EXPECT_THAT(CUDA.Log, ElementsAre("write 2004", "read 2004"));
  expectMirrors({0, {100, 100}, {1600, 8}, 4});
  EXPECT_THAT(CUDA.Log, ElementsAre("write 100x796", "read 100x796"));
  expectMirrors({0, {10000}, {8}, 4});
  EXPECT_THAT(CUDA.Log, ElementsAre("write 79996", "read 79996"));
}

TEST_F(TransferTest, SparseViewsMoveAsRows) {
  expectMirrors({0, {1000}, {4000}, 4});
  EXPECT_THAT(CUDA.Log, ElementsAre("write 1000x4", "read 1000x4"));
  expectMirrors({99 * 4000, {50, 100}, {4, -4000}, 4});
  EXPECT_THAT(CUDA.Log, ElementsAre("write 100x200", "read 100x200"));
}

TEST_F(TransferTest, TheBounceBufferIsBounded) {
  expectMirrors({0, {100000}, {100}, 4});
  // How the upload is cut up depends on the number of cores.
  llvm::erase_if(
      CUDA.Log, [](llvm::StringRef Step) { return Step.starts_with("write"); });
  EXPECT_THAT(CUDA.Log, ElementsAre("read 2499904", "read 2499904",
                                    "read 2499904", "read 2499904"));
}

TEST_F(TransferTest, CopiesBetweenAnyLayoutsAndDevices) {
  for (int Round = 0; Round != 300 && !HasFailure(); ++Round) {
    Shape Extents = Round % 5 ? Random.extents(4, 4) : Random.extents(2, 60);
    int64_t Size = Random.between(1, 16);
    expectCopiesEveryWay(Random.view(Extents, Size),
                         Round % 2 ? Random.view(Extents, Size)
                                   : Random.any(Extents, Size, 9));
  }
}

TEST_F(TransferTest, CopiesMoreThanTheBounceBufferHolds) {
  constexpr int64_t Large = 5 << 20;
  expectCopiesEveryWay({0, {}, {}, Large}, {3, {}, {}, Large});
  expectCopiesEveryWay({0, {301, 299}, {299 * 48, 48}, 48},
                       {300 * 56, {301, 299}, {-56, 301 * 56}, 48});
}

TEST_F(TransferTest, OverlappingCopiesReadTheOldValues) {
  for (int Round = 0; Round != 400 && !HasFailure(); ++Round) {
    Shape Extents = Random.extents(3, 5);
    Placed To = Random.view(Extents, 4), From = Random.any(Extents, 4, 9);
    Memory Both =
        noise(Round % 2 ? *GPU : Host, std::max(endOf(To), endOf(From)));
    expectCopies(Both, To, Both, From);
  }
}

TEST_F(TransferTest, ReversingOnAGPUIsNotACallForEachElement) {
  Placed Up{0, {10000}, {4}, 4}, Down{39996, {10000}, {-4}, 4};
  Memory To = noise(*GPU, 40000), From = noise(*GPU, 40000);
  CUDA.Log.clear();
  expectDone(copyElements(To.elements(Up), From.elements(Down)));
  EXPECT_THAT(CUDA.Log, ElementsAre("read 40000", "write 40000"));
}

/// Notes the writes of arrays that are too large to hold.
class Tally : public Queue {
public:
  Tally() : Queue(DeviceContext::host(), nullptr, false) {}
  std::vector<std::pair<size_t, size_t>> Written;

private:
  Error write(void *, const void *, Rows R) override {
    Written.emplace_back(R.Count, R.Width);
    return Error::success();
  }
  static Error unexpected() { return llvm::createStringError("unexpected"); }
  void *native() const override { return nullptr; }
  Error read(void *, const void *, Rows) override { return unexpected(); }
  Error copy(void *, const void *, Rows) override { return unexpected(); }
  Error zero(void *, size_t) override { return unexpected(); }
  Error waitFor(Event &) override { return unexpected(); }
  Error finish(const llvm::Twine &) override { return unexpected(); }
  llvm::Expected<Ref<Event>> record(llvm::function_ref<Error()>) override {
    return unexpected();
  }
};

TEST_F(TransferTest, CountsBeyond32Bits) {
  constexpr int64_t N = 5'000'000'000;
  auto *Address = reinterpret_cast<void *>(uintptr_t(1) << 46);
  Tally Q;
  expectDone(uploadMirror(Q, Address, Address, {{2, N}, {-1, 2}, 1}));
  expectDone(uploadMirror(Q, Address, Address, {N, -8000, 4}));
  EXPECT_THAT(Q.Written,
              ElementsAre(testing::Pair(1, 2 * N), testing::Pair(N, 4)));
}

} // namespace
