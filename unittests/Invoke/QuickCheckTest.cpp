//===- QuickCheckTest.cpp - The quick path agrees with the full checks ----===//

#include "Invoke/QuickCheck.h"
#include "Invoke/Argument.h"
#include "Invoke/Fixtures.h"
#include "Signature/DType.h"

using namespace kjit;
using namespace kjit::test;

namespace {

class QuickCheckTest : public testing::Test {
protected:
  QuickCheckTest() {
    for (uint32_t Qualifiers : {0u, KJIT_QUALIFIER_CONST})
      addNumbers(Qualifiers);
    for (const Type *Number : Numbers) {
      Type &Row = Types.number(KJIT_TYPE_ARRAY, 3 * Number->Size);
      Row.Align = Number->Align;
      Row.Element = Number;
      Row.Count = 3;
      Pointers.push_back(&Types.pointerTo(*Number));
      Pointers.push_back(&Types.pointerTo(Row));
      Pointers.push_back(&Types.pointerTo(*Number, KJIT_QUALIFIER_REFERENCE));
    }
    Types.seal();
  }

  void addNumbers(uint32_t Qualifiers) {
    auto Add = [&](kjit_type_kind Kind, size_t Size) -> Type & {
      Type &T = Types.number(Kind, Size, Qualifiers);
      Numbers.push_back(&T);
      return T;
    };
    Add(KJIT_TYPE_BOOL, 1);
    Add(KJIT_TYPE_CHAR, 1);
    Add(KJIT_TYPE_BFLOAT, 2);
    Add(KJIT_TYPE_LONG_DOUBLE, 16);
    for (size_t Size : {2, 4, 8, 16}) {
      Add(KJIT_TYPE_FLOAT, Size);
      Add(KJIT_TYPE_COMPLEX, 2 * Size);
    }
    for (kjit_type_kind Kind : {KJIT_TYPE_INT, KJIT_TYPE_UINT}) {
      for (size_t Size : {1, 2, 4, 8, 16})
        Add(Kind, Size);
      Add(Kind, 4).Bits = 17;
      Add(Kind, 8).Bits = 33;
      Add(KJIT_TYPE_ENUM, 4).Element = &Types.number(Kind, 4);
    }
  }

  const Type &number(kjit_type_kind Kind, size_t Size) const {
    return **llvm::find_if(Numbers, [&](const Type *T) {
      return T->Kind == Kind && T->Size == Size;
    });
  }

  static kjit_arg argument(uint32_t Kind, const Type &T, uint64_t Value,
                           size_t Count = 0) {
    return {T.DType, Kind, 0, {Value}, Count, nullptr, nullptr, nullptr};
  }

  /// Why the full checks refuse \p Arg; "" if they leave its value in \p Out.
  static std::string refusal(const Type &Param, const kjit_arg &Arg,
                             void *Out) {
    llvm::Error E = validate(Arg);
    if (!E && Param.Kind != KJIT_TYPE_POINTER) {
      E = storeValue(Param, Arg, Out);
    } else if (!E) {
      kjit_arg Pointer = Arg;
      if (Arg.kind == KJIT_ARG_HOST_ARRAY)
        Pointer.kind = KJIT_ARG_POINTER;
      E = checkPointer(Param, Pointer, isWritten(Param), DeviceContext::host());
    }
    return messageOf(std::move(E), KJIT_ERROR_ARGUMENT);
  }

  static bool isWritten(const Type &Pointer) {
    return !Pointer.Element->stripArrays().isConst();
  }

  static std::string describe(const Type &Param, const kjit_arg &Arg) {
    return llvm::formatv("'{0}' given '{1}' of kind {2}, value {3}, count {4}",
                         spell(Param.DType), spell(Arg.type), Arg.kind,
                         Arg.value.u64, Arg.count);
  }

  static constexpr uint32_t Kinds[] = {
      KJIT_ARG_VALUE,        KJIT_ARG_VALUE_AT, KJIT_ARG_HOST_ARRAY,
      KJIT_ARG_DEVICE_ARRAY, KJIT_ARG_POINTER,  KJIT_ARG_POINTER + 1};

  TypeFactory Types;
  std::vector<const Type *> Numbers, Pointers;
};

TEST_F(QuickCheckTest, AnAcceptedValueIsWhatTheFullChecksWouldStore) {
  std::vector<uint64_t> Edges;
  for (unsigned Bit : {0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63})
    for (uint64_t Value : {(1ull << Bit) - 1, 1ull << Bit})
      Edges.insert(Edges.end(), {Value, ~Value});

  for (const Type *Param : Numbers) {
    QuickCheck Check(*Param, /*IsWritten=*/false);
    for (const Type *Given : Numbers)
      for (uint32_t Kind : Kinds)
        for (uint64_t Value : Edges) {
          kjit_arg Arg = argument(Kind, *Given, Value);
          // No bool has such bytes.
          if ((Given->Kind == KJIT_TYPE_BOOL && Value > 1) ||
              !Check.accepts(Arg))
            continue;
          SCOPED_TRACE(describe(*Param, Arg));
          ASSERT_EQ(Kind, KJIT_ARG_VALUE);
          ASSERT_LE(Param->Size, sizeof(Value));
          uint64_t Stored = 0;
          ASSERT_EQ(refusal(*Param, Arg, &Stored), "");
          ASSERT_EQ(std::memcmp(&Stored, &Value, Param->Size), 0);
        }
  }
}

TEST_F(QuickCheckTest, AnAcceptedArrayPassesTheFullChecks) {
  // Addresses and counts. Nothing is read through them.
  constexpr std::pair<uint64_t, size_t> Arrays[] = {
      {0, 0},
      {0, 1},
      {4096, 0},
      {4096, 1},
      {4097, 3},
      {4098, 3},
      {4100, 3},
      {4104, 3},
      {4096, PTRDIFF_MAX / 32},
      {4096, PTRDIFF_MAX / 32 + 1},
      {4096, SIZE_MAX}};
  for (const Type *Param : Pointers) {
    QuickCheck Check(*Param, isWritten(*Param));
    for (const Type *Given : Numbers)
      for (uint32_t Kind : Kinds)
        for (auto [Address, Count] : Arrays) {
          kjit_arg Arg = argument(Kind, *Given, Address, Count);
          if (!Check.accepts(Arg))
            continue;
          SCOPED_TRACE(describe(*Param, Arg));
          ASSERT_EQ(refusal(*Param, Arg, nullptr), "");
          // A shape needs checks of its own.
          Arg.rank = 1;
          ASSERT_FALSE(Check.accepts(Arg));
        }
  }
}

TEST_F(QuickCheckTest, AcceptsTheVeryType) {
  for (const Type *T : Numbers)
    EXPECT_EQ(QuickCheck(*T, false).accepts(argument(KJIT_ARG_VALUE, *T, 1)),
              T->Size <= 8 && !T->Bits)
        << spell(T->DType);

  for (const Type *T : Pointers) {
    const Type &Element = T->Element->stripArrays();
    bool IsQuick = !T->isReference() && !Element.Bits;
    SCOPED_TRACE(spell(T->DType));
    for (uint32_t Kind : {KJIT_ARG_HOST_ARRAY, KJIT_ARG_POINTER})
      EXPECT_EQ(QuickCheck(*T, isWritten(*T))
                    .accepts(argument(Kind, Element, 4096, 3)),
                IsQuick);
  }
}

TEST_F(QuickCheckTest, AcceptsAWideIntegerUpToTheLargestThatFits) {
  QuickCheck Int(number(KJIT_TYPE_INT, 4), false);
  EXPECT_TRUE(Int.accepts(kjit_arg_int(INT32_MAX)));
  EXPECT_FALSE(Int.accepts(kjit_arg_int(INT32_MAX + 1ll)));
  QuickCheck Byte(number(KJIT_TYPE_UINT, 1), false);
  EXPECT_TRUE(Byte.accepts(kjit_arg_uint(255)));
  EXPECT_FALSE(Byte.accepts(kjit_arg_uint(256)));
}

} // namespace
