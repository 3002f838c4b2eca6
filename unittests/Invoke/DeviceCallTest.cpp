//===- DeviceCallTest.cpp - What a call asks of a simulated GPU -----------===//

#include "Invoke/Fixtures.h"
#include "Invoke/Invoker.h"
#include "Invoke/ResidentCall.h"
#include "Signature/ContractText.h"
#include "Support/Handles.h"
#include "Support/SimulatedCUDA.h"

#include <deque>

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
  return argumentOf<int *>(Args, Index);
}

class DeviceCallTest : public testing::Test {
protected:
  DeviceCallTest() {
    Types.seal();
    Launch.size = {1, {1000}};
  }

  /// A kernel `k` whose parameters are named a, b, c.
  Invoker kernel(const std::vector<const Type *> &Params) {
    Signature Sig;
    Sig.Name.Qualified = "k";
    Sig.Result = Void;
    std::vector<size_t> Sizes;
    for (const Type *T : Params) {
      Param &P = Sig.Params.emplace_back();
      P.Name = std::string(1, 'a' + Sizes.size());
      P.Ty = T;
      P.Direct = Found;
      Sizes.push_back(T->Size);
    }
    if (!Terms.empty())
      EXPECT_EQ(messageOf(applyContract(Sig, Terms), KJIT_ERROR_USAGE), "");
    Entries.emplace_back().Launch =
        CUDA.launcher(Sizes, [this](void **Args, const Geometry &G) {
          Launched = G;
          if (Body)
            Body(Args);
        });
    CUDA.Log.clear();
    return Invoker(
        llvm::makeIntrusiveRefCnt<Callee>(Sig, Entries.back(), GPU.get()));
  }

  std::string call(const std::vector<const Type *> &Params,
                   const std::vector<kjit_arg> &Args,
                   kjit_status IfItFails = KJIT_ERROR_DEVICE) {
    Invoker K = kernel(Params);
    EXPECT_FALSE(K.tryPlain(Args.data(), Args.size(), {}));
    return messageOf(K.call(Args, &Launch, {}), IfItFails);
  }

  /// The driver's log, but for allocations.
  std::vector<std::string> steps() const {
    std::vector<std::string> Steps = CUDA.Log;
    llvm::erase_if(Steps,
                   [](llvm::StringRef S) { return S.starts_with("allocate"); });
    return Steps;
  }

  Ref<Array> zerosOn(DeviceContext &Device, int64_t Count) {
    const int64_t Size = sizeof(int);
    Ref<Array> A = valueOf(
        Array::zeros(Device.defaultQueue(), IntType, {Count, Size, Size}));
    llvm::cantFail(A->buffer().wait());
    return A;
  }

  SimulatedCUDA CUDA;
  Ref<DeviceContext> GPU = CUDA.context();
  std::deque<EntryPoint> Entries;

  TypeFactory Types;
  const Type *Void = &Types.create();
  const Type *Int = &Types.number(KJIT_TYPE_INT, 4);
  const Type *Float = &Types.number(KJIT_TYPE_FLOAT, 4);
  const Type *ConstInt = &Types.number(KJIT_TYPE_INT, 4, KJIT_QUALIFIER_CONST);
  const Type *In = &Types.pointerTo(*ConstInt);
  const Type *InOut = &Types.pointerTo(*Int);
  const Type *Rows = &Types.pointerTo(*InOut);
  const Type *ConstRef = &Types.pointerTo(*ConstInt, KJIT_QUALIFIER_REFERENCE);

  std::string Terms;
  Access Found;
  std::function<void(void **Args)> Body;
  Geometry Launched;
  kjit_launch Launch{};
  std::vector<int> X = {1, 2, 3}, Y = {10, 20, 30, 40};
};

TEST_F(DeviceCallTest, PassesConvertedScalarsAndTheGeometry) {
  std::pair<int, float> Seen;
  Body = [&](void **Args) {
    Seen = {argumentOf<int>(Args, 0), argumentOf<float>(Args, 1)};
  };
  Launch.shared = 96;
  EXPECT_EQ(call({Int, Float}, {kjit_arg_int(-5), kjit_arg_double(2.5)}), "");
  EXPECT_EQ(Seen, std::pair(-5, 2.5f));
  EXPECT_THAT(Launched.Grid, ElementsAre(4, 1, 1));
  EXPECT_THAT(Launched.Block, ElementsAre(256, 1, 1));
  EXPECT_EQ(Launched.SharedBytes, 96u);
}

TEST_F(DeviceCallTest, TheCallOverridesTheContractsGeometry) {
  Terms = "in(a[n]) size(100 * n, b) block(32, 2) shared(8 * b)";
  auto Call = [&] { return call({In, Int}, {host(X), kjit_arg_int(5)}); };
  Launch = {};
  EXPECT_EQ(Call(), "");
  EXPECT_THAT(Launched.Grid, ElementsAre(10, 3, 1));
  EXPECT_EQ(Launched.SharedBytes, 40u);

  Launch.grid = {1, {7}};
  Launch.flags = KJIT_LAUNCH_SETS_SHARED;
  EXPECT_EQ(Call(), "");
  EXPECT_THAT(Launched.Grid, ElementsAre(7, 1, 1));
  EXPECT_THAT(Launched.Block, ElementsAre(32, 2, 1));
  EXPECT_EQ(Launched.SharedBytes, 0u);
}

TEST_F(DeviceCallTest, CopiesOnlyWhatTheDirectionsRequire) {
  Body = [](void **Args) {
    std::fill_n(arrayAt(Args, 1), 4, *arrayAt(Args, 0));
  };
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(Y, Each(1));
  EXPECT_THAT(steps(),
              ElementsAre("write 12", "write 16", "launch", "read 16"));

  Found = {/*MayRead=*/false, /*MayWrite=*/true};
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(steps(),
              ElementsAre("write 12", "write 16", "launch", "read 16"));

  Terms = "out(b)";
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(steps(), ElementsAre("write 12", "launch", "read 16"));

  Found = {/*MayRead=*/true, /*MayWrite=*/false};
  EXPECT_EQ(call({InOut, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(steps(), ElementsAre("write 12", "launch", "read 16"));
}

TEST_F(DeviceCallTest, BuffersAreKeptBetweenCalls) {
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(CUDA.Log, Contains(HasSubstr("allocate")));
  EXPECT_EQ(call({In, InOut}, {host(X), host(Y)}), "");
  EXPECT_THAT(CUDA.Log,
              ElementsAre("write 12", "write 16", "launch", "read 16"));
}

TEST_F(DeviceCallTest, AnOutputIsZeroedOnTheDevice) {
  Terms = "alloc(a[3])";
  Body = [](void **Args) { arrayAt(Args, 0)[1] += 5; };
  Ref<CallResult> R = valueOf(kernel({InOut}).run({}, &Launch));
  EXPECT_THAT(steps(), ElementsAre("zero 12", "launch", "read 12"));
  EXPECT_THAT(
      llvm::ArrayRef(
          static_cast<int *>(R->Outputs.at(0).second->asArg().value.pointer),
          3),
      ElementsAre(0, 5, 0));
}

TEST_F(DeviceCallTest, ScratchStaysOnTheDevice) {
  Terms = "alloc(a[1000])";
  EXPECT_EQ(call({InOut}, {}), "");
  EXPECT_THAT(steps(), ElementsAre("zero 4000", "launch"));
}

TEST_F(DeviceCallTest, AStridedOutputLeavesItsGapsAlone) {
  Terms = "out(a[2]) strides(a: b)";
  Body = [](void **Args) {
    arrayAt(Args, 0)[0] = arrayAt(Args, 0)[-2] = argumentOf<int>(Args, 1);
  };
  const int64_t Extent = 2, Stride = -8;
  EXPECT_EQ(call({InOut, Int},
                 {kjit_arg_shaped(host(&Y[3], 0), 1, &Extent, &Stride)}),
            "");
  EXPECT_THAT(Y, ElementsAre(10, -2, 30, -2));
}

TEST_F(DeviceCallTest, RowsGetATableOnTheDevice) {
  Found = {/*MayRead=*/true, /*MayWrite=*/false};
  Body = [&](void **Args) {
    int **Table = argumentOf<int **>(Args, 0);
    EXPECT_TRUE(GPU->isReachable(Table) && GPU->isReachable(Table[1]));
    Table[1][1] = Table[0][0];
  };
  const int64_t Extents[] = {2, 2};
  EXPECT_EQ(call({Rows}, {kjit_arg_shaped(host(Y), 2, Extents, nullptr)}), "");
  EXPECT_THAT(Y, ElementsAre(10, 20, 30, 10));
  const kjit_arg List[] = {host(Y), host(X)};
  EXPECT_EQ(call({Rows}, {kjit_arg_list(List, 2)}), "");
  EXPECT_THAT(X, ElementsAre(1, 10, 3));

  int *Pointers[] = {nullptr, X.data()};
  EXPECT_THAT(call({Rows}, {kjit_arg_array(InOut->DType, Pointers, 2)},
                   KJIT_ERROR_ARGUMENT),
              HasSubstr("'a[1]' points to memory that the GPU cannot reach"));
}

TEST_F(DeviceCallTest, CopiesTheValueForAConstReference) {
  int Seen = 0;
  Body = [&](void **Args) {
    EXPECT_TRUE(GPU->isReachable(arrayAt(Args, 0)));
    Seen = *arrayAt(Args, 0);
  };
  EXPECT_EQ(call({ConstRef}, {kjit_arg_int(42)}), "");
  EXPECT_EQ(Seen, 42);
}

TEST_F(DeviceCallTest, AnArrayPassedTwiceHasOneCopy) {
  Body = [](void **Args) {
    EXPECT_EQ(arrayAt(Args, 0), arrayAt(Args, 1));
    arrayAt(Args, 1)[0] = arrayAt(Args, 0)[2];
  };
  EXPECT_EQ(call({In, InOut}, {host(X), host(X)}), "");
  EXPECT_THAT(X, ElementsAre(3, 2, 3));
  EXPECT_THAT(steps(), ElementsAre("write 12", "launch", "read 12"));

  Terms = "out(a)";
  Body = [](void **Args) { *arrayAt(Args, 0) = arrayAt(Args, 1)[1]; };
  EXPECT_EQ(call({InOut, In}, {host(X), host(X)}), "");
  EXPECT_THAT(X, ElementsAre(2, 2, 3));
}

TEST_F(DeviceCallTest, OverlappingArraysKeepTheirDistances) {
  alignas(256) int All[] = {0, 1, 2, 3, 4, 5, 6, 7};
  Body = [](void **Args) {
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
}

TEST_F(DeviceCallTest, ArraysThatOnlyTouchAreEachAligned) {
  Body = [](void **Args) {
    for (size_t I : {0, 1})
      EXPECT_EQ(reinterpret_cast<uintptr_t>(arrayAt(Args, I)) % 256, 0u);
    *arrayAt(Args, 1) = *arrayAt(Args, 0);
  };
  EXPECT_EQ(call({In, InOut}, {host(&Y[0], 1), host(&Y[1], 3)}), "");
  EXPECT_THAT(Y, ElementsAre(10, 10, 30, 40));
}

TEST_F(DeviceCallTest, EmptyArraysAreNotCopied) {
  EXPECT_EQ(call({InOut}, {host(nullptr, 0)}), "");
  EXPECT_THAT(steps(), ElementsAre("launch"));

  Body = [](void **Args) { ++arrayAt(Args, 1)[2]; };
  EXPECT_EQ(
      call({InOut, InOut, InOut}, {host(&X[0], 0), host(X), host(&X[1], 0)}),
      "");
  EXPECT_THAT(X, ElementsAre(1, 2, 4));
  EXPECT_THAT(steps(), ElementsAre("write 12", "launch", "read 12"));
}

TEST_F(DeviceCallTest, GuardsLetAKernelWriteEveryElement) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  Body = [](void **Args) {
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
      Body = [&](void **Args) {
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
  Body = [](void **Args) { arrayAt(Args, 0)[4] = 0; };
  EXPECT_THAT(call({InOut, InOut}, Views),
              HasSubstr("('b'): it wrote element 2, but there are 2"));
  Body = [](void **Args) { arrayAt(Args, 1)[-3] = 0; };
  EXPECT_THAT(call({InOut, InOut}, Views),
              HasSubstr("('a'): it wrote element -1, but there are 3"));
}

TEST_F(DeviceCallTest, GuardsSurroundAnEmptyArray) {
  Launch.flags = KJIT_LAUNCH_GUARD;
  Body = [](void **Args) { *arrayAt(Args, 0) = 0; };
  EXPECT_THAT(call({InOut}, {host(nullptr, 0)}),
              HasSubstr("it wrote element 0, but there are 0"));
}

TEST_F(DeviceCallTest, OnlyEnqueuesWithDeviceArraysAlone) {
  Ref<Array> OnDevice = zerosOn(*GPU, 4);
  const kjit_arg Handle = kjit_arg_handle(wrap(OnDevice.get()));
  int Runs = 0;
  Body = [&](void **) { ++Runs; };
  EXPECT_EQ(call({InOut, ConstRef}, {Handle, kjit_arg_int(4)}), "");
  EXPECT_EQ(Runs, 0);
  EXPECT_EQ(call({InOut, In}, {OnDevice->asArg(), host(X)}), "");
  EXPECT_EQ(Runs, 2);
  EXPECT_EQ(call({InOut}, {kjit_arg_null()}), "");
  EXPECT_EQ(Runs, 3);
  Launch.flags = KJIT_LAUNCH_WAIT;
  EXPECT_EQ(call({InOut}, {Handle}), "");
  EXPECT_EQ(Runs, 4);
}

TEST_F(DeviceCallTest, WaitsForEventsAndKeepsItsArrays) {
  Ref<Queue> First = valueOf(GPU->createQueue()),
             Second = valueOf(GPU->createQueue());
  Ref<Array> Sum = zerosOn(*GPU, 1), Step = zerosOn(*GPU, 1);
  *static_cast<int *>(Step->asArg().value.pointer) = 3;
  Body = [](void **Args) {
    *arrayAt(Args, 0) = *arrayAt(Args, 0) * 10 + *arrayAt(Args, 1);
  };
  Invoker K = kernel({InOut, In});

  Launch.queue = wrap(First.get());
  Ref<CallResult> R = valueOf(K.run(
      {kjit_arg_handle(wrap(Sum.get())), kjit_arg_handle(wrap(Step.get()))},
      &Launch));
  Step = nullptr;
  llvm::cantFail(GPU->trim());
  kjit_event *Before = wrap(R->Done.get());
  Launch.queue = wrap(Second.get());
  Launch.wait_for = &Before;
  Launch.num_wait_for = 1;
  llvm::cantFail(
      K.call({kjit_arg_handle(wrap(Sum.get())), host(X)}, &Launch, {}));
  EXPECT_EQ(*static_cast<int *>(Sum->asArg().value.pointer), 31);
}

TEST_F(DeviceCallTest, ABoundLaunchKeepsItsArraysUntilItIsDone) {
  Terms = "inout(a[n]) size(100 * n) block(32)";
  Ref<Queue> Own = valueOf(GPU->createQueue());
  Launch = {};
  Launch.queue = wrap(Own.get());
  int Last = 0;
  Body = [&](void **Args) {
    Last = arrayAt(Args, 0)[1] += argumentOf<int>(Args, 1);
  };
  {
    Ref<Array> Sum = zerosOn(*GPU, 2);
    Invoker Step = llvm::cantFail(
        kernel({InOut, Int})
            .bind({kjit_arg_handle(wrap(Sum.get())), kjit_arg_int(3)},
                  &Launch));
    llvm::cantFail(Step.call({}, nullptr, {}));
    llvm::cantFail(
        Step.call(kjit_arg_named("b", kjit_arg_int(10)), nullptr, {}));
    llvm::cantFail(Step.call({}, nullptr, {}));
  }
  EXPECT_EQ(Last, 0);
  llvm::cantFail(GPU->trim());
  llvm::cantFail(Own->finish("failed"));
  EXPECT_EQ(Last, 16);
  EXPECT_THAT(Launched.Grid, ElementsAre(7, 1, 1));
}

TEST_F(DeviceCallTest, RefusesWhatIsOfAnotherGPU) {
  Ref<DeviceContext> Other = CUDA.context(1);
  Ref<Array> There = zerosOn(*Other, 4);
  EXPECT_THAT(
      call({In}, {kjit_arg_handle(wrap(There.get()))}, KJIT_ERROR_ARGUMENT),
      HasSubstr("got an array on cuda:1, and this module is on cuda:0"));
  for (const kjit_arg &Raw :
       {There->asArg(), kjit_arg_device_array(IntType, X.data(), 3)})
    EXPECT_THAT(call({In}, {Raw}, KJIT_ERROR_ARGUMENT),
                HasSubstr("not memory of cuda:0"));
  Launch.queue = wrap(&Other->defaultQueue());
  EXPECT_THAT(call({}, {}, KJIT_ERROR_ARGUMENT),
              HasSubstr("it is on cuda:0, but the queue is on cuda:1"));
}

TEST_F(DeviceCallTest, TakesABarePointerOnlyIfTheDeviceReachesIt) {
  auto Pointer = [](void *Address) {
    return kjit_arg_of(KJIT_ARG_POINTER, IntType, Address, 0);
  };
  Ref<Array> OnDevice = zerosOn(*GPU, 4);
  Launch.flags = KJIT_LAUNCH_WAIT;
  EXPECT_EQ(call({InOut}, {Pointer(OnDevice->asArg().value.pointer)}), "");
  EXPECT_THAT(CUDA.Log, ElementsAre("launch"));
  EXPECT_THAT(call({InOut}, {Pointer(X.data())}, KJIT_ERROR_ARGUMENT),
              HasSubstr("memory that the GPU cannot reach"));
  EXPECT_THAT(CUDA.Log, IsEmpty());
}

TEST_F(DeviceCallTest, ARefusedOrEmptyCallLeavesTheDeviceAlone) {
  EXPECT_THAT(call({In, InOut},
                   {host(X), kjit_arg_const_array(IntType, Y.data(), 4)},
                   KJIT_ERROR_ARGUMENT),
              HasSubstr("read-only"));
  EXPECT_THAT(CUDA.Log, IsEmpty());

  Launch.size.extent[0] = -1;
  EXPECT_THAT(call({InOut}, {host(X)}, KJIT_ERROR_ARGUMENT),
              HasSubstr("cannot call 'k': the size is -1 in x"));
  EXPECT_THAT(CUDA.Log, IsEmpty());

  Launch.size.extent[0] = 0;
  EXPECT_EQ(call({InOut}, {host(X)}), "");
  EXPECT_THAT(CUDA.Log, IsEmpty());
}

TEST_F(DeviceCallTest, AFailureKeepsTheHostArrays) {
  Body = [](void **Args) { *arrayAt(Args, 0) = 0; };
  for (const char *Step :
       {"cuMemAlloc", "cuMemcpyHtoDAsync", "cuLaunchKernel"}) {
    CUDA.Failing = {{Step, cuda::CUresult::InvalidValue}};
    EXPECT_NE(call({InOut}, {host(X)}), "") << Step;
    EXPECT_THAT(X, ElementsAre(1, 2, 3));
  }
  CUDA.Failing.clear();
  Body = [&](void **) { CUDA.fault(); };
  EXPECT_THAT(call({InOut}, {host(X)}), HasSubstr("the kernel 'k' failed"));
  EXPECT_THAT(X, ElementsAre(1, 2, 3));
}

TEST_F(DeviceCallTest, OverlappingArraysKeepTheirAlignments) {
  alignas(256) int All[8] = {};
  Body = [](void **Args) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(arrayAt(Args, 1)) % 256, 16u);
  };
  EXPECT_EQ(call({In, InOut}, {host(All + 1, 5), host(All + 4, 4)}), "");
}

TEST_F(DeviceCallTest, RefusesWhatALaterVersionMayDefine) {
  kjit_arg Later = kjit_arg_int(1);
  Later.kind = 99;
  EXPECT_THAT(call({Int}, {Later}, KJIT_ERROR_ARGUMENT),
              HasSubstr("no known kind"));
  Launch.flags = 1 << 20;
  EXPECT_THAT(call({}, {}, KJIT_ERROR_ARGUMENT), HasSubstr("flags"));
}

TEST_F(DeviceCallTest, ALaterVersionsLoanMustLeaveItsNewFieldsZero) {
  struct {
    kjit_loan Known;
    size_t Added = 0;
  } Later{{sizeof Later, &X,
           [](kjit_lease *Lease) -> const char * {
             Lease->memory =
                 host(*static_cast<std::vector<int> *>(Lease->object));
             return nullptr;
           },
           [](kjit_lease *) -> const char * { return nullptr; }}};
  const kjit_arg Lent = kjit_arg_loan(&Later.Known);
  Body = [](void **Args) { ++*arrayAt(Args, 0); };
  EXPECT_EQ(call({InOut}, {Lent}), "");
  llvm::Expected<Invoker> Bound = kernel({InOut}).bind(Lent, &Launch);
  ASSERT_EQ(messageOf(Bound.takeError(), KJIT_ERROR_ARGUMENT), "");

  Later.Added = 1;
  EXPECT_THAT(call({InOut}, {Lent}, KJIT_ERROR_ARGUMENT),
              HasSubstr("the kjit_loan sets fields that this version"));
  EXPECT_THAT(messageOf(kernel({InOut}).bind(Lent, &Launch).takeError(),
                        KJIT_ERROR_ARGUMENT),
              HasSubstr("the kjit_loan sets fields that this version"));
  Later.Known.struct_size = offsetof(kjit_loan, release);
  EXPECT_THAT(call({InOut}, {Lent}, KJIT_ERROR_ARGUMENT),
              HasSubstr("lacks a function"));
  Later.Known.struct_size = 0;
  EXPECT_THAT(call({InOut}, {Lent}, KJIT_ERROR_ARGUMENT),
              HasSubstr("kjit_loan::struct_size is 0"));

  EXPECT_EQ(messageOf(Bound->call({}, nullptr, {}), KJIT_ERROR_DEVICE), "");
  EXPECT_THAT(X, ElementsAre(3, 2, 3));
}

TEST_F(DeviceCallTest, AResidentCallStagesOnceAndCopiesNothingBack) {
  Body = [](void **Args) { arrayAt(Args, 1)[0] += arrayAt(Args, 0)[2]; };
  auto Use = [&](ResidentCall &Subject) {
    auto First = [&] {
      int Value = 0;
      valueOf(Subject.read(Subject.arrays()[1]))
          .copy(reinterpret_cast<char *>(&Value), sizeof(Value));
      return Value;
    };
    llvm::cantFail(Subject.run());
    llvm::cantFail(Subject.run());
    EXPECT_THAT(steps(), ElementsAre("write 12", "write 16", "copy 16",
                                     "launch", "launch"));
    EXPECT_EQ(First(), 16);
    llvm::cantFail(Subject.restore());
    EXPECT_EQ(First(), 10);
    return Subject.run();
  };
  llvm::cantFail(
      kernel({In, InOut}).withResident({host(X), host(Y)}, &Launch, Use));
  EXPECT_THAT(Y, ElementsAre(10, 20, 30, 40));
}

TEST_F(DeviceCallTest, AResidentCallRestoresADeviceArrayAfterAnError) {
  Body = [](void **Args) { arrayAt(Args, 0)[1] = 7; };
  Ref<Array> A = zerosOn(*GPU, 2);
  const auto *Values = static_cast<int *>(A->asArg().value.pointer);
  auto Use = [&](ResidentCall &Subject) {
    llvm::cantFail(Subject.run());
    EXPECT_EQ(Values[1], 7);
    return fail(KJIT_ERROR_USAGE, "enough");
  };
  EXPECT_EQ(messageOf(kernel({InOut}).withResident({A->asArg()}, &Launch, Use),
                      KJIT_ERROR_USAGE),
            "enough");
  EXPECT_EQ(Values[1], 0);
}

TEST_F(DeviceCallTest, AResidentCallReportsAFaultAndAnOverrun) {
  auto Run = [&] {
    return messageOf(kernel({InOut}).withResident(
                         {host(Y)}, &Launch,
                         [](ResidentCall &Subject) { return Subject.run(); }),
                     KJIT_ERROR_DEVICE);
  };
  Launch.flags = KJIT_LAUNCH_GUARD;
  Body = [](void **Args) { arrayAt(Args, 0)[4] = 1; };
  EXPECT_THAT(Run(), HasSubstr("it wrote element 4"));
  Body = [&](void **) { CUDA.fault(); };
  EXPECT_THAT(Run(), HasSubstr("the kernel 'k' failed"));
}

} // namespace
