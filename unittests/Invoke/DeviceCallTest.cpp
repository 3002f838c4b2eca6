//===- DeviceCallTest.cpp - Invoker and Staging, on a fake GPU ------------===//

#include "Invoke/Fixtures.h"
#include "Invoke/Invoker.h"

using namespace kjit;
using namespace kjit::test;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

constexpr kjit_dtype IntType = {KJIT_TYPE_INT, 0, 0, 0, sizeof(int), nullptr};

kjit_arg host(int *Data, size_t Count) {
  return kjit_arg_array(IntType, Data, Count);
}
kjit_arg host(std::vector<int> &Data) { return host(Data.data(), Data.size()); }

int *arrayAt(void **Args, size_t Index) {
  return *static_cast<int **>(Args[Index]);
}

class DeviceCallTest : public testing::Test {
protected:
  DeviceCallTest() { Types.seal(); }

  /// Calls a kernel `k` whose parameters are named a, b, c.
  std::string call(const std::vector<const Type *> &Params,
                   const std::vector<kjit_arg> &Args,
                   kjit_status IfItFails = KJIT_ERROR_DEVICE) {
    Signature Sig;
    Sig.Name.Qualified = "k";
    Sig.Result = Void;
    for (const Type *T : Params)
      Sig.Params.push_back(
          {std::string(1, 'a' + Sig.Params.size()), T, {}, {}, {}});
    Invoker Kernel(Sig, {nullptr, nullptr, GPU.launcher(Params.size())}, &GPU);
    GPU.Log.clear();
    EXPECT_FALSE(Kernel.tryQuickCall(Args.data(), Args.size(), {}));
    return messageOf(Kernel.call(Args, Launch, {}), IfItFails);
  }

  TypeFactory Types;
  const Type *Void = &Types.create();
  const Type *Int = &Types.number(KJIT_TYPE_INT, 4);
  const Type *Float = &Types.number(KJIT_TYPE_FLOAT, 4);
  const Type *ConstInt = &Types.number(KJIT_TYPE_INT, 4, KJIT_QUALIFIER_CONST);
  const Type *In = &Types.pointerTo(*ConstInt);
  const Type *InOut = &Types.pointerTo(*Int);
  const Type *ConstRef = &Types.pointerTo(*ConstInt, KJIT_QUALIFIER_REFERENCE);

  FakeGPU GPU;
  kjit_launch Launch = {sizeof(kjit_launch),
                        {},
                        {1, {1000}},
                        {},
                        0,
                        0,
                        nullptr,
                        nullptr,
                        0,
                        nullptr,
                        nullptr};
  std::vector<int> X = {1, 2, 3}, Y = {10, 20, 30, 40};
};

TEST_F(DeviceCallTest, PassesConvertedScalarsAndTheGeometry) {
  std::pair<int, float> Seen;
  GPU.Kernel = [&](void **Args) {
    Seen = {*static_cast<int *>(Args[0]), *static_cast<float *>(Args[1])};
  };
  Launch.shared = 96;
  EXPECT_EQ(call({Int, Float}, {kjit_arg_int(-5), kjit_arg_double(2.5)}), "");
  EXPECT_EQ(Seen, std::pair(-5, 2.5f));
  EXPECT_THAT(GPU.Launched.Grid, ElementsAre(4, 1, 1));
  EXPECT_THAT(GPU.Launched.Block, ElementsAre(256, 1, 1));
  EXPECT_EQ(GPU.Launched.SharedBytes, 96u);
}

TEST_F(DeviceCallTest, CopiesBackOnlyWhatIsNotConst) {
  GPU.Kernel = [](void **Args) {
    for (int I = 0; I != 3; ++I)
      arrayAt(Args, 1)[I] += std::exchange(arrayAt(Args, 0)[I], -1);
  };
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(X, ElementsAre(1, 2, 3));
  EXPECT_THAT(Y, ElementsAre(11, 22, 33, 40));
  EXPECT_THAT(GPU.Log, testing::UnorderedElementsAre(
                           "allocate", "write 12", "write 16", "launch", "wait",
                           "read 16", "free"));
}

TEST_F(DeviceCallTest, CopiesTheValueForAConstReference) {
  int Seen = 0;
  GPU.Kernel = [&](void **Args) {
    EXPECT_TRUE(GPU.isReachable(arrayAt(Args, 0)));
    Seen = *arrayAt(Args, 0);
  };
  EXPECT_EQ(call({ConstRef}, {kjit_arg_int(42)}), "");
  EXPECT_EQ(Seen, 42);
  EXPECT_THAT(GPU.Log,
              ElementsAre("allocate", "write 4", "launch", "wait", "free"));
}

TEST_F(DeviceCallTest, AnArrayPassedTwiceHasOneCopy) {
  GPU.Kernel = [](void **Args) {
    EXPECT_EQ(arrayAt(Args, 0), arrayAt(Args, 1));
    arrayAt(Args, 1)[0] = arrayAt(Args, 0)[2];
  };
  EXPECT_EQ(call({In, InOut}, {host(X), host(X)}), "");
  EXPECT_THAT(X, ElementsAre(3, 2, 3));
  EXPECT_THAT(GPU.Log, ElementsAre("allocate", "write 12", "launch", "wait",
                                   "read 12", "free"));
}

TEST_F(DeviceCallTest, OverlappingArraysKeepTheirDistances) {
  alignas(256) int All[] = {0, 1, 2, 3, 4, 5, 6, 7};
  GPU.Kernel = [](void **Args) {
    EXPECT_EQ(arrayAt(Args, 0) - arrayAt(Args, 1), 4);
    EXPECT_EQ(arrayAt(Args, 2) - arrayAt(Args, 1), 1);
    for (int I = 0; I != 7; ++I)
      arrayAt(Args, 1)[I] += 10;
  };
  // The third lies within the second, and ends before the first starts.
  EXPECT_EQ(call({InOut, In, InOut},
                 {host(All + 4, 3), host(All, 5), host(All + 1, 1)}),
            "");
  EXPECT_THAT(All, ElementsAre(0, 11, 2, 3, 14, 15, 16, 7));
  EXPECT_THAT(GPU.Log, Contains("write 28"));
}

TEST_F(DeviceCallTest, ArraysThatOnlyTouchAreEachAligned) {
  GPU.Kernel = [](void **Args) {
    for (size_t I : {0, 1})
      EXPECT_EQ(reinterpret_cast<uintptr_t>(arrayAt(Args, I)) % 256, 0u);
    *arrayAt(Args, 1) = *arrayAt(Args, 0);
  };
  EXPECT_EQ(call({In, InOut}, {host(&Y[0], 1), host(&Y[1], 3)}), "");
  EXPECT_THAT(Y, ElementsAre(10, 10, 30, 40));
}

TEST_F(DeviceCallTest, EmptyArraysAreNotCopied) {
  EXPECT_EQ(call({InOut}, {host(nullptr, 0)}), "");
  EXPECT_THAT(GPU.Log, ElementsAre("allocate", "launch", "wait", "free"));

  GPU.Kernel = [](void **Args) { ++arrayAt(Args, 1)[2]; };
  EXPECT_EQ(
      call({InOut, InOut, InOut}, {host(&X[0], 0), host(X), host(&X[1], 0)}),
      "");
  EXPECT_THAT(X, ElementsAre(1, 2, 4));
  EXPECT_THAT(GPU.Log, ElementsAre("allocate", "write 12", "launch", "wait",
                                   "read 12", "free"));
}

TEST_F(DeviceCallTest, GuardsLetAKernelWriteEveryElement) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  GPU.Kernel = [](void **Args) {
    std::fill_n(arrayAt(Args, 0), 3, 7);
    std::fill_n(arrayAt(Args, 1), 4, 8);
  };
  EXPECT_EQ(call({InOut, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(X, Each(7));
  EXPECT_THAT(Y, Each(8));
}

TEST_F(DeviceCallTest, GuardsNameTheArrayAndTheElement) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  for (size_t Index : {0, 1})
    for (int Element : {-4096, -1, 4, 4098}) {
      GPU.Kernel = [&](void **Args) {
        *arrayAt(Args, 1) = 0;
        arrayAt(Args, Index)[Element] = 0;
      };
      EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}),
                std::string("the kernel 'k' ran off the array of parameter ") +
                    (Index ? "2 ('b')" : "1 ('a')") + ": it wrote element " +
                    std::to_string(Element) + ", but there are " +
                    (Index ? "4" : "3"));
      EXPECT_THAT(Y, ElementsAre(10, 20, 30, 40));
    }
}

TEST_F(DeviceCallTest, GuardsBlameTheNearerOfOverlappingArrays) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  std::vector<kjit_arg> Views = {host(&Y[0], 3), host(&Y[2], 2)};
  GPU.Kernel = [](void **Args) { arrayAt(Args, 0)[4] = 0; };
  EXPECT_THAT(call({InOut, InOut}, Views),
              HasSubstr("('b'): it wrote element 2, but there are 2"));
  GPU.Kernel = [](void **Args) { arrayAt(Args, 1)[-3] = 0; };
  EXPECT_THAT(call({InOut, InOut}, Views),
              HasSubstr("('a'): it wrote element -1, but there are 3"));
}

TEST_F(DeviceCallTest, GuardsSurroundAnEmptyArray) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  GPU.Kernel = [](void **Args) { *arrayAt(Args, 0) = 0; };
  EXPECT_THAT(call({InOut}, {host(nullptr, 0)}),
              HasSubstr("it wrote element 0, but there are 0"));
}

TEST_F(DeviceCallTest, OnlyEnqueuesWithDeviceArraysAlone) {
  void *Data = valueOf(GPU.allocate(16));
  kjit_arg OnDevice = kjit_arg_device_array(IntType, Data, 4);
  GPU.Kernel = [&](void **Args) { EXPECT_EQ(arrayAt(Args, 0), Data); };

  EXPECT_EQ(call({InOut, Int}, {OnDevice, kjit_arg_int(4)}), "");
  EXPECT_THAT(GPU.Log, ElementsAre("launch"));
  EXPECT_EQ(call({InOut, In}, {OnDevice, host(X)}), "");
  EXPECT_THAT(GPU.Log,
              ElementsAre("allocate", "write 12", "launch", "wait", "free"));
  Launch.flags = KJIT_LAUNCH_WAIT;
  EXPECT_EQ(call({InOut}, {OnDevice}), "");
  EXPECT_THAT(GPU.Log, ElementsAre("launch", "wait"));
  GPU.deallocate(Data);
}

TEST_F(DeviceCallTest, WaitsForAKernelWithoutArrays) {
  EXPECT_EQ(call({Int}, {kjit_arg_int(1)}), "");
  EXPECT_THAT(GPU.Log, ElementsAre("launch", "wait"));
}

TEST_F(DeviceCallTest, TakesABarePointerOnlyIfTheDeviceReachesIt) {
  auto Pointer = [](void *Address) {
    return kjit_arg_of(KJIT_ARG_POINTER, IntType, Address, 0);
  };
  void *Data = valueOf(GPU.allocate(16));
  EXPECT_EQ(call({InOut}, {Pointer(Data)}), "");
  EXPECT_THAT(GPU.Log, Contains("launch"));
  EXPECT_THAT(call({InOut}, {Pointer(X.data())}, KJIT_ERROR_ARGUMENT),
              HasSubstr("memory that the GPU cannot reach"));
  EXPECT_THAT(GPU.Log, IsEmpty());
  GPU.deallocate(Data);
}

TEST_F(DeviceCallTest, ARefusedOrEmptyCallLeavesTheDeviceAlone) {
  EXPECT_THAT(call({In, InOut},
                   {host(X), kjit_arg_const_array(IntType, Y.data(), 4)},
                   KJIT_ERROR_ARGUMENT),
              HasSubstr("read-only"));
  EXPECT_THAT(GPU.Log, IsEmpty());

  Launch.size.extent[0] = -1;
  EXPECT_THAT(call({InOut}, {host(X)}, KJIT_ERROR_ARGUMENT),
              HasSubstr("cannot call 'k': the size is -1 in x"));
  EXPECT_THAT(GPU.Log, IsEmpty());

  Launch.size.extent[0] = 0;
  EXPECT_EQ(call({InOut}, {host(X)}), "");
  EXPECT_THAT(GPU.Log, IsEmpty());
}

TEST_F(DeviceCallTest, AFailedAllocationEndsTheCall) {
  GPU.FailingStep = "allocate";
  EXPECT_EQ(call({InOut}, {host(X)}), "cannot allocate");
  EXPECT_THAT(GPU.Log, ElementsAre("allocate"));
}

TEST_F(DeviceCallTest, ALaterFailureFreesTheCopiesAndKeepsTheHostArrays) {
  GPU.Kernel = [](void **Args) { *arrayAt(Args, 0) = 0; };
  for (uint64_t Flags : {0u, KJIT_LAUNCH_GUARD})
    for (std::string Step : {"write", "launch", "wait", "read"}) {
      Launch.flags = Flags;
      GPU.FailingStep = Step;
      EXPECT_EQ(call({InOut}, {host(X)}), "cannot " + Step);
      ASSERT_GE(GPU.Log.size(), 2u);
      EXPECT_THAT(GPU.Log.end()[-2], testing::StartsWith(Step));
      EXPECT_EQ(GPU.Log.back(), "free");
      EXPECT_THAT(X, ElementsAre(1, 2, 3));
    }
}

TEST_F(DeviceCallTest, OverlappingArraysKeepTheirAlignments) {
  alignas(256) int All[8] = {};
  GPU.Kernel = [](void **Args) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(arrayAt(Args, 1)) % 256, 16u);
  };
  EXPECT_EQ(call({In, InOut}, {host(All + 1, 5), host(All + 4, 4)}), "");
}

TEST_F(DeviceCallTest, WaitsIfTheOnlyPointerIsNull) {
  EXPECT_EQ(call({InOut}, {kjit_arg_null()}), "");
  EXPECT_THAT(GPU.Log, ElementsAre("launch", "wait"));
}

TEST_F(DeviceCallTest, RefusesWhatALaterVersionMayDefine) {
  kjit_arg Later = kjit_arg_int(1);
  Later.kind = 99;
  EXPECT_THAT(call({Int}, {Later}, KJIT_ERROR_ARGUMENT),
              HasSubstr("no known kind"));
  Launch.flags = 1 << 20;
  EXPECT_THAT(call({}, {}, KJIT_ERROR_ARGUMENT), HasSubstr("flags"));
}

} // namespace
