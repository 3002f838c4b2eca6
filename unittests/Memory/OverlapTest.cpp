//===- OverlapTest.cpp - Whether arrays share elements --------------------===//

#include "Memory/Overlap.h"
#include "Memory/RandomLayout.h"
#include "gtest/gtest.h"

using namespace kjit;
using namespace kjit::test;

namespace {

Overlap overlapOf(const Placed &A, const Placed &B) {
  auto At = [](const Placed &P) { return reinterpret_cast<void *>(P.Offset); };
  Overlap Found = overlap(At(A), A.layout(), At(B), B.layout());
  EXPECT_EQ(overlap(At(B), B.layout(), At(A), A.layout()), Found);
  return Found;
}

/// How many elements hold each byte.
std::vector<int> coverage(const Placed &P) {
  std::vector<int> Count(P.Offset + P.layout().span().End);
  for (int64_t Offset : P.offsets())
    for (int64_t I = 0; I != P.ElementSize; ++I)
      ++Count[Offset + I];
  return Count;
}

TEST(OverlapTest, PairsAgreeWithBruteForce) {
  RandomLayouts Random;
  int Interleaved = 0, Shared = 0;
  for (int Round = 0; Round != 20000; ++Round) {
    int64_t MaxStride = Round % 2 ? 12 : 90, MaxExtent = Round % 3 ? 4 : 30;
    auto Draw = [&] {
      return Random.any(Random.extents(Round % 3 ? 3 : 1, MaxExtent),
                        Random.between(1, 4), MaxStride);
    };
    Placed A = Draw(), B = Draw();
    std::vector<int> InA = coverage(A), InB = coverage(B);
    bool Meet = llvm::any_of(llvm::zip(InA, InB), [](auto Counts) {
      return std::get<0>(Counts) && std::get<1>(Counts);
    });
    ASSERT_EQ(overlapOf(A, B), Meet ? Overlap::Yes : Overlap::No)
        << A << " and " << B;
    Shared += Meet;
    Interleaved += !Meet && A.layout().count() > 1 && B.layout().count() > 1;
  }
  EXPECT_GT(Shared, 2000);
  EXPECT_GT(Interleaved, 2000);
}

TEST(OverlapTest, SelfOverlapAgreesWithBruteForce) {
  RandomLayouts Random;
  for (int Round = 0; Round != 10000; ++Round) {
    Placed P = Random.any(Random.extents(4, 4), Random.between(1, 4),
                          Round % 2 ? 12 : 90);
    bool Meet = llvm::any_of(coverage(P), [](int Count) { return Count > 1; });
    ASSERT_EQ(overlapsItself(P.layout()), Meet ? Overlap::Yes : Overlap::No)
        << P;
  }
}

/// Views of a matrix of floats with \p N rows and columns.
struct Matrix {
  Placed cut(int64_t Row, int64_t RowStep, int64_t Column,
             int64_t ColumnStep) const {
    return {4 * (Row * N + Column),
            {(N - Row - 1) / RowStep + 1, (N - Column - 1) / ColumnStep + 1},
            {4 * N * RowStep, 4 * ColumnStep},
            4};
  }
  Placed tile(int64_t Row, int64_t Column, int64_t Side) const {
    return {4 * (Row * N + Column), {Side, Side}, {4 * N, 4}, 4};
  }
  int64_t N;
};

TEST(OverlapTest, ViewsOfHugeMatricesAreDecided) {
  for (int64_t N : {100'000'000, 100'000'007}) {
    SCOPED_TRACE(N);
    Matrix M{N};
    EXPECT_EQ(overlapOf(M.cut(0, 2, 0, 2), M.cut(1, 2, 1, 2)), Overlap::No);
    EXPECT_EQ(overlapOf(M.cut(0, 2, 0, 2), M.cut(0, 3, 1, 2)), Overlap::No);
    EXPECT_EQ(overlapOf(M.cut(0, 5, 0, 4), M.cut(0, 7, 1, 6)), Overlap::No);
    EXPECT_EQ(overlapOf(M.cut(0, 5, 0, 4), M.cut(1, 7, 2, 6)), Overlap::Yes);
    EXPECT_EQ(overlapOf(M.cut(0, 4, 0, 1), M.cut(1, 6, 0, 1)), Overlap::No);

    int64_t Half = N / 2;
    EXPECT_EQ(overlapOf(M.tile(0, 0, Half), M.tile(9, Half, Half - 9)),
              Overlap::No);
    EXPECT_EQ(overlapOf(M.tile(0, 0, Half), M.tile(Half - 1, Half - 1, Half)),
              Overlap::Yes);

    EXPECT_EQ(overlapsItself(M.cut(1, 3, 2, 5).layout()), Overlap::No);
  }
}

TEST(OverlapTest, DiagonalsAreDecided) {
  for (int64_t N : {200'000, 200'001}) {
    Matrix M{N};
    Placed Diagonal{0, {N}, {4 * (N + 1)}, 4};
    Placed Antidiagonal{4 * (N - 1), {N}, {4 * (N - 1)}, 4};
    EXPECT_EQ(overlapOf(Diagonal, Antidiagonal),
              N % 2 ? Overlap::Yes : Overlap::No);
    EXPECT_EQ(overlapOf(Diagonal, M.tile(0, N / 2, N / 2)), Overlap::No);
    EXPECT_EQ(overlapOf(Diagonal, M.cut(0, 2, 1, 2)), Overlap::No);
  }
}

TEST(OverlapTest, SlicesOfOneArrayAreNeverUnknown) {
  RandomLayouts Random;
  for (int Round = 0; Round != 3000; ++Round) {
    Placed A{0, {}, {}, 8}, B = A;
    bool Meet = true;
    int64_t Stride = 8;
    for (int64_t Axis = Random.between(1, 4); Axis--;) {
      int64_t N = Random.between(2, 2000);
      std::vector<int> Taken(N);
      for (Placed *P : {&A, &B}) {
        int64_t Start = Random.between(0, N / 3), Step = Random.between(1, 9),
                Extent = (Random.between(Start, N - 1) - Start) / Step + 1;
        for (int64_t I = 0; I != Extent; ++I)
          ++Taken[Start + I * Step];
        P->Offset += Start * Stride;
        P->Extents.push_back(Extent);
        P->Strides.push_back(Step * Stride);
      }
      Meet &= llvm::is_contained(Taken, 2);
      Stride *= N;
    }
    ASSERT_EQ(overlapOf(A, B), Meet ? Overlap::Yes : Overlap::No)
        << A << " and " << B;
  }
}

TEST(OverlapTest, FieldsOfStructsInterleave) {
  int64_t N = int64_t(1) << 40;
  Placed Id{0, {N}, {24}, 4}, Position{8, {N, 2}, {24, 8}, 8},
      Padding{4, {N}, {24}, 4}, Straddling{5, {N}, {24}, 4};
  EXPECT_EQ(overlapOf(Id, Position), Overlap::No);
  EXPECT_EQ(overlapOf(Padding, Position), Overlap::No);
  EXPECT_EQ(overlapOf(Straddling, Position), Overlap::Yes);
}

TEST(OverlapTest, TheLargestLayoutsDoNotOverflow) {
  int64_t Most = INT64_MAX - 1;
  Placed Ends{0, {2}, {Most}, 1};
  ASSERT_TRUE(Ends.layout().isValid());
  EXPECT_EQ(overlapOf(Ends, {Most, {2}, {Most}, 1}), Overlap::Yes);
  EXPECT_EQ(overlapOf(Ends, {Most - 1, {2}, {Most}, 1}), Overlap::No);
  EXPECT_EQ(overlapOf(Ends, {Most + 1, {2}, {-Most}, 1}), Overlap::No);
  EXPECT_EQ(overlapOf(Ends, {0, {1, 0}, {INT64_MIN, INT64_MIN}, 1}),
            Overlap::No);

  // Their only common element is at P * Q.
  int64_t P = 2'000'000'011, Q = 2'000'000'033;
  EXPECT_EQ(overlapOf({P, {Q}, {P}, 1}, {Q, {P}, {Q}, 1}), Overlap::Yes);
  EXPECT_EQ(overlapOf({P, {Q - 1}, {P}, 1}, {Q, {P}, {Q}, 1}), Overlap::No);
  EXPECT_EQ(overlapsItself({{Q + 1, P + 1}, {P, -Q}, 1}), Overlap::Yes);
  EXPECT_EQ(overlapsItself({{Q, P + 1}, {P, -Q}, 1}), Overlap::No);
}

TEST(OverlapTest, GivesUpOnASubsetSum) {
  RandomLayouts Random;
  Placed Knapsack{0, Shape(48, 2), {}, 1};
  for (int Axis = 0; Axis != 48; ++Axis)
    Knapsack.Strides.push_back(Random.between(1LL << 55, 1LL << 56));
  EXPECT_EQ(overlapOf(Knapsack, {Knapsack.layout().span().End / 2, {}, {}, 1}),
            Overlap::Unknown);
}

} // namespace
