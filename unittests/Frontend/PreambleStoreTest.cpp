//===- PreambleStoreTest.cpp - Keeping preambles --------------------------===//

#include "Frontend/Preamble/Store.h"
#include "gtest/gtest.h"

using namespace kjit;

namespace {

TEST(PreambleStoreTest, DropsWhatWasUsedLongestAgo) {
  auto Any = std::make_shared<Preamble>();
  PreambleStore Store(/*Disk=*/nullptr, 2 * Any->size());
  Digest A = Digest::of("a"), B = Digest::of("b"), C = Digest::of("c");
  Store.store(A, Any);
  Store.store(B, Any);
  EXPECT_TRUE(Store.lookup(A));
  Store.store(C, Any);
  EXPECT_TRUE(Store.lookup(A));
  EXPECT_FALSE(Store.lookup(B));
  EXPECT_TRUE(Store.lookup(C));
  Store.forget();
  EXPECT_FALSE(Store.lookup(C));
}

TEST(PreambleStoreTest, KeepsTheLatestEvenIfItIsTooLarge) {
  PreambleStore Store(/*Disk=*/nullptr, /*MemoryLimit=*/1);
  Store.store(Digest::of("a"), std::make_shared<Preamble>());
  EXPECT_TRUE(Store.lookup(Digest::of("a")));
}

TEST(PreambleStoreTest, RefusesEveryTruncation) {
  Preamble P;
  P.AST = "CPCH";
  P.Mentions = {Preamble::hashOfName("NDEBUG")};
  P.Declarations = {{7, "sin", false}};
  std::string Bytes = P.AST.str() + P.trailer();
  auto Read = [&](size_t Size) {
    return Preamble::read(
        llvm::MemoryBuffer::getMemBufferCopy(Bytes.substr(0, Size)));
  };
  std::unique_ptr<Preamble> Whole = Read(Bytes.size());
  ASSERT_TRUE(Whole);
  EXPECT_EQ(Whole->AST, "CPCH");
  EXPECT_TRUE(Whole->mentions("NDEBUG"));
  EXPECT_FALSE(Whole->mentions("TILE"));
  for (size_t Size = 0; Size != Bytes.size(); ++Size)
    EXPECT_FALSE(Read(Size)) << Size;
}

} // namespace
