//===- ArrayArgTest.cpp - Arrays as the caller describes them -------------===//

#include "Memory/ArrayArg.h"
#include "Support/Outcome.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;

namespace {

kjit_arg flat(uintptr_t Address, size_t Count, size_t Size = 4) {
  return kjit_arg_array(kjit_dtype_of(KJIT_TYPE_STRUCT, Size),
                        reinterpret_cast<void *>(Address), Count);
}

std::string refusal(const kjit_arg &Arg) {
  return messageOf(validateArray(Arg), KJIT_ERROR_ARGUMENT);
}

std::string refusal(uintptr_t Address, const Shape &Extents,
                    const Shape &Strides = {}) {
  return refusal(kjit_arg_shaped(flat(Address, 0), Extents.size(),
                                 Extents.data(),
                                 Strides.empty() ? nullptr : Strides.data()));
}

constexpr const char *TooLarge = "the array is larger than any memory";

TEST(ArrayArgTest, AcceptsWhatMemoryCouldHold) {
  EXPECT_EQ(refusal(flat(64, size_t(1) << 40)), "");
  EXPECT_EQ(refusal(flat(0, 0, 0)), "");
  EXPECT_EQ(refusal(64, {3, 1}, {-32, INT64_MIN}), "");
  EXPECT_EQ(refusal(0, {INT64_MAX, INT64_MAX, 0}), "");
  EXPECT_EQ(refusal(64, Shape(KJIT_MAX_RANK, 1)), "");
}

TEST(ArrayArgTest, NamesEachFault) {
  EXPECT_EQ(refusal(flat(0, 1)), "the array has elements and a null address");
  EXPECT_EQ(refusal(flat(64, 1, 0)), "the array's elements have no size");
  EXPECT_EQ(refusal(64, Shape(KJIT_MAX_RANK + 1, 1)),
            "the array has more than 64 dimensions");
  EXPECT_EQ(refusal(kjit_arg_shaped(flat(64, 0), 1, nullptr, nullptr)),
            "the array has a rank and a null shape");
  EXPECT_EQ(refusal(64, {0, -1}),
            "the array's shape (0, -1) has a negative extent");
  EXPECT_EQ(refusal(flat(64, SIZE_MAX)), TooLarge);
  EXPECT_EQ(refusal(flat(64, size_t(1) << 61)), TooLarge);
  EXPECT_EQ(refusal(64, {1LL << 32, 1LL << 32}), TooLarge);
  EXPECT_EQ(refusal(64, {2}, {INT64_MIN}), TooLarge);
  for (const std::string &Wraps :
       {refusal(64, {3}, {-33}), refusal(flat(UINTPTR_MAX - 3, 2))})
    EXPECT_EQ(Wraps, "the array's elements lie beyond the ends of memory");
}

TEST(ArrayArgTest, LayoutFillsInWhatIsLeftOut) {
  ArgLayout Flat(flat(64, 5));
  EXPECT_THAT(Flat.Extents, ElementsAre(5));
  EXPECT_THAT(Flat.Strides, ElementsAre(4));
  int64_t Extents[] = {2, 3};
  ArgLayout Shaped(kjit_arg_shaped(flat(64, 0), 2, Extents, nullptr));
  EXPECT_THAT(Shaped.Strides, ElementsAre(12, 4));
}

} // namespace
