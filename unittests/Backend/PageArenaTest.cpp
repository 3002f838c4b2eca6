//===- PageArenaTest.cpp - Address space for many modules -----------------===//

#include "Backend/CPU/PageArena.h"
#include "Support/Outcome.h"

#include <sys/mman.h>
#include <thread>
#include <unistd.h>

using namespace kjit;
using namespace kjit::test;

namespace {

using Block = PageArena::Block;

const size_t Page = getpagesize();
/// More pages than a slab has to spare.
const size_t Many = (64 << 20) / Page;

std::array<char *, 3> starts(const Block &B) {
  return {B[0].Start, B[1].Start, B[2].Start};
}

void fill(const Block &B, char Value) {
  for (const PageArena::Pages &Part : B)
    std::fill_n(Part.Start, Part.Size, Value);
}

bool holds(const Block &B, char Value) {
  return llvm::all_of(B, [&](const PageArena::Pages &Part) {
    return std::string(Part.Start, Part.Size) == std::string(Part.Size, Value);
  });
}

bool isMapped(char *Address) { return !msync(Address, Page, MS_ASYNC); }

class PageArenaTest : public testing::Test {
protected:
  Block take(size_t Code, size_t Constants, size_t Variables,
             const void *Near = nullptr) {
    return valueOf(Arena.allocate(
        {Code * Page, Constants * Page, Variables * Page}, Near));
  }
  Block take(size_t Each) { return take(Each, Each, Each); }

  PageArena Arena;
};

TEST_F(PageArenaTest, PagesOfOneKindAreNeighbours) {
  Block A = take(1, 2, 3), B = take(1);
  for (size_t Kind = 0; Kind != PageArena::NumKinds; ++Kind) {
    EXPECT_EQ(A[Kind].Size, (Kind + 1) * Page);
    EXPECT_EQ(B[Kind].Start, A[Kind].Start + A[Kind].Size);
  }
}

TEST_F(PageArenaTest, ReusedPagesAreZeroAndWritable) {
  Block Old = take(2), Neighbour = take(1);
  fill(Old, 1);
  fill(Neighbour, 2);
  ASSERT_EQ(mprotect(Old[0].Start, Old[0].Size, PROT_READ | PROT_EXEC), 0);
  ASSERT_EQ(mprotect(Old[1].Start, Old[1].Size, PROT_READ), 0);
  Arena.deallocate(Old);

  Block New = take(2);
  EXPECT_EQ(starts(New), starts(Old));
  EXPECT_TRUE(holds(New, 0));
  fill(New, 3);
  EXPECT_TRUE(holds(Neighbour, 2));
}

TEST_F(PageArenaTest, ZeroesPagesThatTheHostHasLocked) {
  Block Old = take(1);
  fill(Old, 1);
  ASSERT_EQ(mprotect(Old[0].Start, Page, PROT_READ), 0);
  if (mlock(Old[0].Start, Page))
    GTEST_SKIP() << "this process may not lock memory";
  Arena.deallocate(Old);
  Block New = take(1);
  EXPECT_EQ(starts(New), starts(Old));
  EXPECT_TRUE(holds(New, 0));
}

TEST_F(PageArenaTest, FreeRunsMergeInAnyOrder) {
  std::array<size_t, 3> Order = {0, 1, 2};
  do {
    Block Small[] = {take(1), take(1), take(1)};
    Block Fence = take(1);
    for (size_t I : Order)
      Arena.deallocate(Small[I]);
    Block Merged = take(3);
    EXPECT_EQ(starts(Merged), starts(Small[0]))
        << testing::PrintToString(Order);
    Arena.deallocate(Merged);
    Arena.deallocate(Fence);
  } while (std::next_permutation(Order.begin(), Order.end()));
}

TEST_F(PageArenaTest, AHoleWaitsForABlockThatFits) {
  Block Hole = take(1), Fence = take(1);
  Arena.deallocate(Hole);
  EXPECT_EQ(take(2)[0].Start, Fence[0].Start + Page);
  EXPECT_EQ(starts(take(1)), starts(Hole));
}

TEST_F(PageArenaTest, AKindMayBeEmpty) {
  Block NoCode = take(0, 1, 0), Next = take(1);
  EXPECT_EQ(Next[0].Start, NoCode[0].Start);
  fill(Next, 1);
  Arena.deallocate(NoCode);
  EXPECT_TRUE(holds(Next, 1));
  EXPECT_EQ(take(1)[0].Start, Next[0].Start + Page);
}

TEST_F(PageArenaTest, ALargeBlockHasASlabUntilItIsFreed) {
  Block Small = take(1), Large = take(1, 1, Many);
  ASSERT_EQ(Large[2].Size, Many * Page);
  char *Last = Large[2].Start + Large[2].Size - Page;
  EXPECT_EQ(std::exchange(*Last, 1), 0);
  // The slab that had no room for it has lost no pages of the other kinds.
  Block Next = take(1);
  EXPECT_EQ(Next[0].Start, Small[0].Start + Page);

  Arena.deallocate(Large);
  EXPECT_FALSE(isMapped(Last));
  Arena.deallocate(Small);
  Arena.deallocate(Next);
  EXPECT_TRUE(isMapped(Small[0].Start)) << "the first slab is kept";
}

TEST_F(PageArenaTest, PrefersTheSlabOfAnAddress) {
  Block First = take(1), Second = take(1, 1, Many);
  EXPECT_EQ(take(1, 1, 1, Second[2].Start)[0].Start, Second[0].Start + Page);
  EXPECT_EQ(take(1, 1, 1, &First)[0].Start, First[0].Start + Page);
}

TEST_F(PageArenaTest, ReportsThatThereIsNoMemory) {
  EXPECT_THAT(
      messageOf(Arena.allocate({Page, 0, size_t(1) << 60}, nullptr).takeError(),
                KJIT_ERROR_LINK),
      testing::StartsWith("no memory for the module's code and data"));
  EXPECT_EQ(take(1)[0].Size, Page);
}

TEST_F(PageArenaTest, ThreadsNeverShareAPage) {
  std::vector<std::jthread> Threads;
  for (char Mark = 1; Mark != 5; ++Mark)
    Threads.emplace_back([this, Mark] {
      for (size_t I = 0; I != 200; ++I) {
        Block B = take(1 + I % 3, I % 2, Mark);
        EXPECT_TRUE(holds(B, 0));
        fill(B, Mark);
        std::this_thread::yield();
        EXPECT_TRUE(holds(B, Mark));
        Arena.deallocate(B);
      }
    });
}

TEST_F(PageArenaTest, SlabOfAHugeBlockIsNotShared) {
  take(1, 1, (3ul << 30) / Page);
  const Block Small = take(1);
  EXPECT_LT(Small[2].Start - Small[0].Start, 1l << 31);
}

} // namespace
