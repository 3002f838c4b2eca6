//===- GeometryTest.cpp - From a kjit_launch to a grid of blocks ----------===//

#include "Invoke/Geometry.h"
#include "Invoke/Fixtures.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Dims = std::vector<int64_t>;

kjit_dims dims(const Dims &Given) {
  // What lies past the rank must not count.
  kjit_dims D = {Given.size(), {-7, -7, -7}};
  std::copy_n(Given.begin(), std::min<size_t>(Given.size(), 3), D.extent);
  return D;
}

kjit_launch bySize(const Dims &Size, const Dims &Block = {}) {
  kjit_launch Launch{};
  Launch.size = dims(Size);
  Launch.block = dims(Block);
  return Launch;
}

kjit_launch byGrid(const Dims &Grid, const Dims &Block = {}) {
  kjit_launch Launch{};
  Launch.grid = dims(Grid);
  Launch.block = dims(Block);
  return Launch;
}

Geometry resolve(const kjit_launch &Launch,
                 const LaunchLimits &Limits = TypicalLimits) {
  Geometry G;
  EXPECT_EQ(messageOf(resolveGeometry(Launch, Limits, G), KJIT_ERROR_ARGUMENT),
            "");
  return G;
}

std::string refusal(const kjit_launch &Launch) {
  Geometry G;
  return messageOf(resolveGeometry(Launch, TypicalLimits, G),
                   KJIT_ERROR_ARGUMENT);
}

TEST(GeometryTest, TakesAGridAndABlockAsGiven) {
  Geometry G = resolve(byGrid({5, 6}, {8, 4, 2}));
  EXPECT_THAT(G.Grid, ElementsAre(5, 6, 1));
  EXPECT_THAT(G.Block, ElementsAre(8, 4, 2));
}

TEST(GeometryTest, RoundsASizeUpToWholeBlocks) {
  EXPECT_THAT(resolve(bySize({64, 65, 3}, {32, 8})).Grid, ElementsAre(2, 9, 3));
  EXPECT_THAT(resolve(bySize({1ll << 40}, {1024})).Grid,
              ElementsAre(1 << 30, 1, 1));
}

TEST(GeometryTest, ChoosesABlock) {
  EXPECT_THAT(resolve(byGrid({3, 3})).Block, ElementsAre(256, 1, 1));
  EXPECT_THAT(resolve(bySize({1000})).Block, ElementsAre(256, 1, 1));
  EXPECT_THAT(resolve(bySize({1000, 1000})).Block, ElementsAre(32, 8, 1));
  EXPECT_THAT(resolve(bySize({1000, 2})).Block, ElementsAre(128, 2, 1));
  EXPECT_THAT(resolve(bySize({1000, 2, 1000})).Block, ElementsAre(32, 2, 4));
  EXPECT_THAT(resolve(bySize({2, 1000})).Block, ElementsAre(2, 128, 1));
  EXPECT_THAT(resolve(bySize({1, 1, 1000})).Block, ElementsAre(1, 1, 64));
}

TEST(GeometryTest, ChoosesLessThanAWarpUnderLaunchBounds) {
  LaunchLimits Limits = TypicalLimits;
  Limits.MaxThreads = Limits.PreferredThreads = 8;
  EXPECT_THAT(resolve(bySize({100, 100}), Limits).Block, ElementsAre(8, 1, 1));
}

TEST(GeometryTest, RunsASizeThatFitsOneBlockExactly) {
  for (int64_t X = 1; X <= 256; ++X)
    for (int64_t Y = 1; X * Y <= 256; ++Y)
      for (int64_t Z = 1; X * Y * Z <= 256 && Z <= 64; ++Z) {
        Geometry G = resolve(bySize({X, Y, Z}));
        ASSERT_THAT(G.Block, ElementsAre(X, Y, Z));
        ASSERT_THAT(G.Grid, ElementsAre(1, 1, 1));
      }
}

TEST(GeometryTest, AZeroExtentMakesItEmpty) {
  EXPECT_TRUE(resolve(bySize({0})).isEmpty());
  EXPECT_TRUE(resolve(bySize({4, 0})).isEmpty());
  EXPECT_TRUE(resolve(byGrid({4, 4, 0})).isEmpty());
  EXPECT_FALSE(resolve(bySize({1})).isEmpty());
}

TEST(GeometryTest, NeedsEitherASizeOrAGrid) {
  kjit_launch Launch = bySize({}, {32});
  EXPECT_THAT(refusal(Launch), HasSubstr("got neither"));
  Launch.grid = Launch.size = dims({1});
  EXPECT_THAT(refusal(Launch), HasSubstr("got both"));
}

TEST(GeometryTest, RefusesMalformedDimensions) {
  EXPECT_EQ(refusal(bySize({1, 1, 1, 1})),
            "the size has 4 dimensions; the limit is 3");
  EXPECT_EQ(refusal(byGrid({1, -1})),
            "the grid is -1 in y; it must be at least 0");
  EXPECT_EQ(refusal(bySize({1}, {1, 1, 0})),
            "the block is 0 in z; it must be at least 1");
}

TEST(GeometryTest, ChecksEachLimitAtItsEdge) {
  EXPECT_EQ(refusal(byGrid({INT32_MAX, 65535, 65535}, {16, 1, 64})), "");
  EXPECT_EQ(refusal(byGrid({1, 65536})),
            "the grid has 65536 blocks in y; the device's limit is 65535");
  EXPECT_EQ(refusal(byGrid({1}, {1, 1, 65})),
            "the block has 65 threads in z; the device's limit is 64");
  EXPECT_EQ(refusal(byGrid({1}, {25, 41})),
            "the block has 1025 threads; this kernel's limit is 1024");

  kjit_launch Launch = byGrid({1});
  Launch.shared = TypicalLimits.MaxSharedBytes;
  EXPECT_EQ(resolve(Launch).SharedBytes, TypicalLimits.MaxSharedBytes);
  ++Launch.shared;
  EXPECT_THAT(refusal(Launch), HasSubstr("232449 bytes of dynamic shared"));
}

TEST(GeometryTest, DoesNotWrapAt32Bits) {
  constexpr int64_t Wraps = (1ll << 32) + 1;
  EXPECT_THAT(refusal(byGrid({Wraps})), HasSubstr("4294967297 blocks"));
  EXPECT_THAT(refusal(byGrid({1}, {Wraps})), HasSubstr("4294967297 threads"));
  EXPECT_THAT(refusal(bySize({INT64_MAX})), HasSubstr("blocks in x"));
  kjit_launch Launch = byGrid({1});
  Launch.shared = Wraps;
  EXPECT_THAT(refusal(Launch), HasSubstr("4294967297 bytes"));
}

TEST(GeometryTest, ChoosesABlockTallEnoughForTheGrid) {
  EXPECT_THAT(resolve(bySize({64, 3000000})).Block, ElementsAre(5, 51, 1));
  EXPECT_THAT(resolve(bySize({64, 1, 3000000})).Block, ElementsAre(5, 1, 51));
}

TEST(GeometryTest, ChoosesRowsOfWholeWarps) {
  EXPECT_THAT(resolve(bySize({1000000, 3})).Block, ElementsAre(64, 3, 1));
}

LaunchLimits openCLLimits(Extents Required = {}) {
  LaunchLimits Limits = TypicalLimits;
  Limits.MaxGrid.fill(UINT32_MAX);
  Limits.ChoosesBlock = true;
  Limits.RequiredBlock = Required;
  return Limits;
}

TEST(Geometry, ADeviceThatChoosesTheBlockRunsTheSizeExactly) {
  Geometry G = resolve(bySize({int64_t(1) << 33, 7}), openCLLimits());
  EXPECT_FALSE(G.HasBlock);
  EXPECT_EQ(G.Rank, 2u);
  EXPECT_THAT(G.Threads, ElementsAre(size_t(1) << 33, 7, 1));

  G = resolve(bySize({7}, {4, 2}), openCLLimits());
  EXPECT_TRUE(G.HasBlock);
  EXPECT_EQ(G.Rank, 2u);
  EXPECT_THAT(G.Threads, ElementsAre(8, 2, 1));

  EXPECT_THAT(
      messageOf(resolveGeometry(bySize({int64_t(1) << 32, int64_t(1) << 32}),
                                openCLLimits(), G),
                KJIT_ERROR_ARGUMENT),
      HasSubstr("2^63"));
}

TEST(Geometry, ARequiredBlockIsTakenAndAnotherRefused) {
  const LaunchLimits Limits = openCLLimits({8, 2, 1});
  EXPECT_THAT(resolve(bySize({9}), Limits).Threads, ElementsAre(16, 2, 1));
  EXPECT_THAT(resolve(byGrid({3}, {8, 2, 1}), Limits).Threads,
              ElementsAre(24, 2, 1));
  Geometry G;
  EXPECT_EQ(
      messageOf(resolveGeometry(bySize({9}, {8}), Limits, G),
                KJIT_ERROR_ARGUMENT),
      "the block is (8), but the kernel's reqd_work_group_size is (8, 2, 1)");
}

} // namespace
