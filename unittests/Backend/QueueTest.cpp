//===- QueueTest.cpp - Copies, events and several GPUs --------------------===//

#include "Backend/GPUTest.h"

#include <thread>

using namespace kjit;
using namespace kjit::test;

namespace {

using QueueTest = GPUTest;

TEST_F(QueueTest, ALaunchMakesNoOtherCall) {
  Ref<Queue> Queues[] = {newQueue(), newQueue(), &Default};
  Ref<Buffer> B = allocate(Default);
  CUDA.Calls.clear();
  for (const Ref<Queue> &Q : Queues)
    set(*Q, *B, 1);
  EXPECT_THAT(CUDA.Calls,
              testing::UnorderedElementsAre(testing::Key("cuCtxGetCurrent"),
                                            testing::Key("cuCtxPushCurrent"),
                                            testing::Key("cuLaunchKernel"),
                                            testing::Key("cuCtxPopCurrent")));
}

TEST_F(QueueTest, QueuesAreOrderedWithTheDefaultOneAndNotWithEachOther) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> Digits = borrow(Cell);
  appendDigit(Default, *Digits, 1);
  appendDigit(*A, *Digits, 3);
  appendDigit(*B, *Digits, 2);
  EXPECT_OK(B->finish(""));
  EXPECT_EQ(Cell, 12);
  appendDigit(Default, *Digits, 4);
  EXPECT_OK(Default.finish(""));
  EXPECT_EQ(Cell, 1234);
}

TEST_F(QueueTest, WaitsForAnEventThatIsThenDropped) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> Digits = borrow(Cell);
  appendDigit(*A, *Digits, 1);
  EXPECT_OK(B->waitFor(*valueOf(A->record())));
  appendDigit(*B, *Digits, 2);
  Ref<Event> Last = valueOf(B->record());
  EXPECT_FALSE(valueOf(Last->isDone()));
  EXPECT_EQ(CUDA.Stalls, 0u);
  EXPECT_OK(Last->wait());
  EXPECT_TRUE(valueOf(Last->isDone()));
  EXPECT_EQ(Cell, 12);
}

TEST_F(QueueTest, EventsAreReused) {
  for (int I = 0; I != 100; ++I) {
    set(Default, *allocate(Default), I);
    valueOf(Default.record());
  }
  EXPECT_EQ(CUDA.Calls["cuEventCreate"], 2u);
}

TEST_F(QueueTest, ABufferOrdersAQueueAfterItsUses) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> Digits = borrow(Cell);
  appendDigit(*A, *Digits, 1);
  EXPECT_OK(Digits->orderBefore(*B));
  appendDigit(*B, *Digits, 2);
  A = nullptr;
  A = newQueue();
  EXPECT_OK(Digits->orderBefore(*A));
  appendDigit(*A, *Digits, 3);
  EXPECT_EQ(CUDA.Stalls, 0u);
  EXPECT_OK(Digits->orderBefore(DeviceContext::host().defaultQueue()));
  EXPECT_EQ(Cell, 123);
}

TEST_F(QueueTest, AnEventTimesItsOwnWork) {
  Ref<Buffer> B = allocate(Default);
  Ref<Event> Before = valueOf(Default.record());
  set(Default, *B, 1);
  Ref<Event> Timed = valueOf(Default.record([&] {
    set(Default, *B, 2);
    return llvm::Error::success();
  }));
  EXPECT_DOUBLE_EQ(valueOf(Timed->seconds()), 2e-3);
  EXPECT_DOUBLE_EQ(valueOf(Timed->secondsSince(*Before)), 4e-3);
  EXPECT_DOUBLE_EQ(valueOf(Before->secondsSince(*Timed)), -4e-3);
  EXPECT_EQ(valueOf(Before->seconds()), 0);
}

TEST_F(QueueTest, RecordPassesOnAFailureOfTheWork) {
  for (Queue *Q : {&Default, &DeviceContext::host().defaultQueue()})
    EXPECT_EQ(messageOf(Q->record([] {
                           return fail(KJIT_ERROR_USAGE, "no");
                         }).takeError(),
                        KJIT_ERROR_USAGE),
              "no");
}

TEST_F(QueueTest, HostMemoryMayBeReusedAfterAWrite) {
  int Pageable = 1, Pinned = 2;
  CUDA.pin(&Pinned, sizeof Pinned);
  for (int *Source : {&Pageable, &Pinned}) {
    Ref<Buffer> B = allocate(Default);
    EXPECT_OK(Default.write(B->data(), Source, {sizeof(int)}));
    int Written = std::exchange(*Source, 0), Read = 0;
    EXPECT_OK(Default.read(&Read, B->data(), {sizeof(int)}));
    EXPECT_EQ(Read, Written);
  }
}

TEST_F(QueueTest, CopiesRowsAtAnyPitch) {
  constexpr size_t Width = 3, Count = 3;
  for (Queue *Q : {&Default, &DeviceContext::host().defaultQueue()})
    for (size_t Pitch : {Width, Width + 2, SimulatedDriver::MaxPitch + 1}) {
      SCOPED_TRACE(Q->context().name() + " " + std::to_string(Pitch));
      Ref<Buffer> Wide = allocate(*Q, Count * Pitch), Narrow = allocate(*Q, 12);
      std::string Result(14, '.');
      EXPECT_OK(Q->write(Wide->data(), "abcdefghi", {Width, Count, Pitch, 3}));
      EXPECT_OK(
          Q->copy(Narrow->data(), Wide->data(), {Width, Count, 4, Pitch}));
      EXPECT_OK(Q->zero(static_cast<char *>(Narrow->data()) + 5, 1));
      EXPECT_OK(Q->read(Result.data(), Narrow->data(), {Width, Count, 5, 4}));
      EXPECT_EQ(Result, std::string("abc..d\0f..ghi.", 14));
    }
}

TEST_F(QueueTest, CopiesRowByRowIfTheDriverRefusesAPitch) {
  CUDA.Failing["cuMemcpy2DAsync"] = cuda::CUresult::InvalidValue;
  Ref<Buffer> B = allocate(Default);
  EXPECT_OK(Default.write(B->data(), "ab.cd", {2, 2, 2, 3}));
  EXPECT_OK(B->wait());
  EXPECT_EQ(std::string(static_cast<char *>(B->data()), 4), "abcd");
}

TEST_F(QueueTest, NoBytesAreNoWork) {
  for (Rows None : {Rows{0}, Rows{4, 0}, Rows{0, 4, 8, 8}}) {
    EXPECT_OK(Default.write(nullptr, nullptr, None));
    EXPECT_OK(Default.read(nullptr, nullptr, None));
    EXPECT_OK(Default.copy(nullptr, nullptr, None));
  }
  EXPECT_OK(Default.zero(nullptr, 0));
  EXPECT_THAT(CUDA.Log, IsEmpty());
}

TEST_F(QueueTest, BothNamesOfTheLegacyStreamAreTheDefaultQueue) {
  EXPECT_EQ(wrap(nullptr), &Default);
  EXPECT_EQ(wrap(reinterpret_cast<void *>(1)), &Default);
}

//===----------------------------------------------------------------------===//
// The per-thread stream
//===----------------------------------------------------------------------===//

void *const PerThread = reinterpret_cast<void *>(2);

TEST_F(QueueTest, ThePerThreadStreamOfOneThreadWaitsForNoOther) {
  Ref<Queue> Q = wrap(PerThread), Other = newQueue();
  set(*Other, *borrow(Cell), 1);
  Ref<Buffer> B = allocate(*Q);
  set(*Q, *B, 2);
  EXPECT_OK(Q->finish(""));
  EXPECT_EQ(intIn(B), 2);
  EXPECT_EQ(Cell, 0);
}

TEST_F(QueueTest, ThePerThreadStreamsOfOtherThreadsAreWaitedFor) {
  Ref<Queue> Q = wrap(PerThread);
  auto SetElsewhere = [&](Buffer &B, int Value) {
    std::jthread([&] { set(*Q, B, Value); }).join();
  };
  SetElsewhere(*borrow(Cell), 1);
  EXPECT_EQ(Released, 0);
  EXPECT_OK(Q->finish(""));
  EXPECT_EQ(Cell, 1);
  EXPECT_EQ(Released, 1);

  SetElsewhere(*borrow(Cell), 2);
  EXPECT_OK(valueOf(Q->record())->wait());
  EXPECT_EQ(Cell, 2);

  Ref<Buffer> B = allocate(*Q);
  void *Address = B->data();
  SetElsewhere(*B, 3);
  B = nullptr;
  EXPECT_NE(allocate(*Q)->data(), Address);
}

//===----------------------------------------------------------------------===//
// Several GPUs
//===----------------------------------------------------------------------===//

TEST_F(QueueTest, EachGPUHasItsOwnNameAndMemory) {
  Ref<DeviceContext> Second = CUDA.context(1);
  EXPECT_EQ(GPU->name(), "cuda:0");
  EXPECT_EQ(Second->name(), "cuda:1");
  EXPECT_FALSE(GPU->isSameAs(*Second));
  EXPECT_FALSE(GPU->isSameAs(DeviceContext::host()));

  void *Pooled = allocate(Default)->data();
  Ref<Buffer> B = allocate(Second->defaultQueue());
  EXPECT_NE(B->data(), Pooled);
  EXPECT_TRUE(Second->isReachable(B->data()));
  EXPECT_FALSE(GPU->isReachable(B->data()));
  EXPECT_FALSE(GPU->isReachable(&Cell));
}

TEST_F(QueueTest, WaitsForAnEventOfAnyDevice) {
  Ref<Queue> Second = valueOf(CUDA.context(1)->createQueue());
  Queue &Host = DeviceContext::host().defaultQueue();
  Ref<Buffer> Digits = borrow(Cell);
  EXPECT_OK(Default.waitFor(*valueOf(Host.record())));
  appendDigit(Default, *Digits, 1);
  EXPECT_OK(Second->waitFor(*valueOf(Default.record())));
  update(loadUpdate(1), *Second, *Digits, 10, 2);
  EXPECT_EQ(CUDA.Stalls, 0u);
  EXPECT_OK(Host.waitFor(*valueOf(Second->record())));
  EXPECT_EQ(Cell, 12);
}

TEST_F(QueueTest, RefusesToMixTheStreamsAndClocksOfTwoDevices) {
  Ref<Queue> Second = valueOf(CUDA.context(1)->createQueue());
  EXPECT_THAT(messageOf(GPU->wrapQueue(Second->native()).takeError(),
                        KJIT_ERROR_ARGUMENT),
              HasSubstr("for 'cuda:0': it belongs to another device"));
  Ref<Event> Here = valueOf(Default.record()),
             There = valueOf(Second->record());
  EXPECT_THAT(
      messageOf(Here->secondsSince(*There).takeError(), KJIT_ERROR_ARGUMENT),
      HasSubstr("of 'cuda:0' from one of 'cuda:1'"));
}

//===----------------------------------------------------------------------===//
// Graph capture
//===----------------------------------------------------------------------===//

class CaptureTest : public GPUTest, public testing::WithParamInterface<bool> {
protected:
  ~CaptureTest() override {
    Q = nullptr;
    CUDA.destroyStream(Stream);
  }

  cuda::CUstream Stream = CUDA.createStream(0, /*IsBlocking=*/GetParam());
  Ref<Queue> Q;
};

TEST_P(CaptureTest, LaunchesGoIntoTheGraph) {
  Ref<Buffer> Digits = borrow(Cell);
  CUDA.beginCapture(Stream);
  appendDigit(*wrap(Stream), *Digits, 1);
  appendDigit(*wrap(Stream), *Digits, 2);
  std::function<void()> Graph = CUDA.endCapture(Stream);
  ASSERT_TRUE(Graph);
  CUDA.runAll();
  EXPECT_EQ(Cell, 0);
  Graph();
  Graph();
  EXPECT_EQ(Cell, 1212);
  Digits = nullptr;
  EXPECT_EQ(Released, 1);
}

TEST_P(CaptureTest, NoOtherCallSpoilsTheGraph) {
  Q = wrap(Stream);
  Ref<Queue> Other = newQueue();
  Ref<Buffer> Borrowed = borrow(Cell), Pooled = allocate(Default);
  set(Default, *Borrowed, 1);
  set(*Q, *Borrowed, 2);
  set(*Q, *Pooled, 3);

  CUDA.beginCapture(Stream);
  Borrowed = Pooled = nullptr;
  loadUpdate();
  Pooled = allocate(*Other);
  EXPECT_OK(Other->finish(""));
  EXPECT_THAT(messageOf(Q->finish(""), KJIT_ERROR_DEVICE), HasSubstr("graph"));
  EXPECT_THAT(
      messageOf(Q->write(Pooled->data(), &Cell, {4}), KJIT_ERROR_DEVICE),
      HasSubstr("graph"));
  EXPECT_EQ(Released, 0);
  EXPECT_TRUE(CUDA.endCapture(Stream));

  EXPECT_OK(Default.finish(""));
  EXPECT_OK(Q->finish(""));
  EXPECT_EQ(Released, 1);
}

TEST_P(CaptureTest, EarlierWorkOfAQueueThatIsDroppedMeanwhileStillCounts) {
  Q = wrap(Stream);
  Ref<Buffer> Borrowed = borrow(Cell);
  set(*Q, *Borrowed, 1);
  CUDA.beginCapture(Stream);
  Q = nullptr;
  Borrowed = nullptr;
  EXPECT_TRUE(CUDA.endCapture(Stream));
  EXPECT_EQ(Released, 0);
  EXPECT_OK(GPU->trim());
  EXPECT_EQ(Cell, 1);
  EXPECT_EQ(Released, 1);
}

INSTANTIATE_TEST_SUITE_P(, CaptureTest, testing::Bool());

} // namespace
