//===- PoolTest.cpp - Allocating, reusing and freeing memory --------------===//

#include "Backend/GPUTest.h"
#include "Backend/MemoryPool.h"

#include <sys/wait.h>
#include <thread>

using namespace kjit;
using namespace kjit::test;

namespace {

TEST(SizeClass, WastesLittle) {
  EXPECT_EQ(MemoryPool::sizeClass(0), 256u);
  for (size_t Bytes = 1; Bytes < MemoryPool::MaxBytes; Bytes += Bytes / 7 + 1) {
    size_t Class = MemoryPool::sizeClass(Bytes);
    ASSERT_GE(Class, Bytes);
    ASSERT_LE(Class - Bytes, std::clamp<size_t>(Bytes / 8, 256, 2 << 20));
    ASSERT_EQ(Class % DeviceContext::Alignment, 0u);
    ASSERT_EQ(MemoryPool::sizeClass(Class), Class);
  }
}

using PoolTest = GPUTest;

TEST_F(PoolTest, OneQueueReusesABusyBlockWithoutTheDriver) {
  Ref<Queue> Q = newQueue();
  Ref<Buffer> B = allocate(*Q, 1000);
  void *Address = B->data();
  set(*Q, *B, 1);
  CUDA.Calls.clear();
  B = nullptr;
  B = allocate(*Q, 990);
  EXPECT_EQ(B->data(), Address);
  EXPECT_THAT(CUDA.Calls, IsEmpty());
}

TEST_F(PoolTest, AnotherQueueGetsABlockOnlyWhenItsWorkIsDone) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> First = allocate(*A);
  void *Address = First->data();
  set(*A, *First, 1);
  First = nullptr;
  Ref<Buffer> Second = allocate(*B);
  EXPECT_NE(Second->data(), Address);
  EXPECT_EQ(CUDA.Stalls, 0u);

  CUDA.runAll();
  set(*A, *Second, 2); // Later work on that queue does not hold it up.
  EXPECT_EQ(allocate(*B)->data(), Address);
}

TEST_F(PoolTest, EveryQueueThatUsedABlockCounts) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> Shared = allocate(*A);
  void *Address = Shared->data();
  set(*B, *Shared, 1);
  Shared = nullptr;
  EXPECT_NE(allocate(*A)->data(), Address);
}

TEST_F(PoolTest, ABlockThatIsPassedOnKeepsItsEarlierWork) {
  Ref<Queue> A = newQueue(), B = newQueue();
  set(*A, *allocate(*A), 1);
  void *Address = allocate(*A)->data();
  EXPECT_NE(allocate(*B)->data(), Address);
}

TEST_F(PoolTest, TheCallersOwnWorkOnAQueueCounts) {
  Ref<Queue> A = newQueue(), B = newQueue();
  Ref<Buffer> Memory = allocate(*A);
  void *Address = Memory->data();
  EXPECT_OK(A->finish(""));
  CUDA.enqueue(static_cast<cuda::CUstream>(A->native()), [] {});
  Memory = nullptr;
  EXPECT_NE(allocate(*B)->data(), Address);
}

TEST_F(PoolTest, ASmallRequestLeavesALargeBlock) {
  allocate(Default, 4096);
  allocate(Default, 3000);
  allocate(Default, 3800);
  EXPECT_THAT(CUDA.Log, ElementsAre("allocate 4096", "allocate 3072"));
}

TEST_F(PoolTest, EmptyBuffersHaveAddressesOfTheirOwn) {
  Ref<Buffer> A = allocate(Default, 0), B = allocate(Default, 0);
  EXPECT_NE(A->data(), nullptr);
  EXPECT_NE(A->data(), B->data());
}

TEST_F(PoolTest, TheOldestGoWhenItIsOverItsCapAndNoQueueIsBusy) {
  Ref<Queue> Busy = newQueue(), Idle = newQueue();
  std::vector<Ref<Buffer>> Buffers(16);
  for (Ref<Buffer> &B : Buffers)
    B = allocate(*Idle, Capacity / 32);
  void *Newest = Buffers.back()->data();
  set(*Busy, *borrow(Cell), 1);
  for (Ref<Buffer> &B : Buffers)
    B = nullptr;
  EXPECT_OK(Idle->finish(""));
  EXPECT_EQ(CUDA.census().Bytes, Capacity / 2);
  EXPECT_EQ(CUDA.Stalls, 0u);

  EXPECT_OK(Busy->finish(""));
  EXPECT_THAT(CUDA.census().Bytes,
              testing::AllOf(testing::Gt(0u), testing::Le(Capacity / 8)));
  EXPECT_EQ(allocate(*Idle, Capacity / 32)->data(), Newest);
}

TEST_F(PoolTest, ABlockLargerThanTheCapPushesNoOtherOut) {
  allocate(Default, 256);
  allocate(Default, Capacity / 2);
  EXPECT_OK(Default.finish(""));
  EXPECT_EQ(CUDA.census().Bytes, 256u);
}

TEST_F(PoolTest, OutOfMemoryWaitsAndFreesWhatWasDropped) {
  Ref<Queue> A = newQueue(), B = newQueue();
  set(*A, *allocate(*A, Capacity / 2), 1);
  // Memory that another library has made from kjit's, and lent back.
  Ref<Buffer> Inner = allocate(*A, Capacity / 4);
  void *Address = Inner->data();
  set(*A, *GPU->borrow(Address, [Inner = std::move(Inner)] {}), 2);
  EXPECT_TRUE(allocate(*B, Capacity));
}

TEST_F(PoolTest, ALoadThatRunsOutOfMemoryTrimsIt) {
  CUDA.Failing["cuModuleLoadDataEx"] = cuda::CUresult::OutOfMemory;
  Ref<Buffer> B = allocate(Default);
  set(Default, *B, 1);
  set(Default, *GPU->borrow(&Cell, [&] { CUDA.Failing.clear(); }), 1);
  B = nullptr;
  EXPECT_TRUE(loadUpdate().Image);
  EXPECT_EQ(CUDA.census().Bytes, 0u);
}

TEST_F(PoolTest, AnAbsurdSizeIsAnError) {
  DeviceContext &Host = DeviceContext::host();
  for (size_t Bytes : {size_t(1) << 50, size_t(1) << 62, SIZE_MAX - 1}) {
    std::string Text =
        "cannot allocate " + std::to_string(Bytes) + " bytes on ";
    EXPECT_EQ(
        messageOf(GPU->allocate(Bytes, Default).takeError(), KJIT_ERROR_DEVICE),
        Text + "'cuda:0': out of memory");
    EXPECT_EQ(messageOf(Host.allocate(Bytes, Host.defaultQueue()).takeError(),
                        KJIT_ERROR_ARGUMENT),
              Text + "'cpu': out of memory");
  }
  EXPECT_TRUE(allocate(Default));
}

TEST_F(PoolTest, TrimFreesAllThatIsUnused) {
  Ref<Buffer> Held = allocate(Default, 512);
  set(*newQueue(), *allocate(Default, 1024), 1);
  EXPECT_OK(GPU->trim());
  EXPECT_EQ(CUDA.census().Bytes, 512u);
}

TEST_F(PoolTest, ThreadsShareIt) {
  std::vector<std::jthread> Threads;
  for (int T = 1; T != 5; ++T)
    Threads.emplace_back([this, T] {
      for (int I = 0; I != 50; ++I) {
        Ref<Queue> Q = newQueue();
        set(*Q, *allocate(*Q), -1);
        Ref<Buffer> B = allocate(*Q, 256 << I % 2);
        set(*Q, *B, T);
        EXPECT_OK(I % 8 ? B->wait() : GPU->trim());
        EXPECT_OK(B->wait());
        EXPECT_EQ(intIn(B), T);
      }
    });
}

TEST(HostPool, AlignsAndReuses) {
  DeviceContext &Host = DeviceContext::host();
  Ref<Queue> Q = valueOf(Host.createQueue());
  for (size_t Bytes : {0, 1, 1000, 1 << 20}) {
    void *Address = valueOf(Host.allocate(Bytes, *Q))->data();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(Address) % Host.Alignment, 0u);
    EXPECT_EQ(valueOf(Host.allocate(Bytes, Host.defaultQueue()))->data(),
              Address);
  }
}

TEST(HostPool, WorksInAChildThatWasForkedWhileItWasInUse) {
  DeviceContext &Host = DeviceContext::host();
  auto Cycle = [&] { valueOf(Host.allocate(64, Host.defaultQueue())); };
  std::jthread Other([&](const std::stop_token &Token) {
    while (!Token.stop_requested())
      Cycle();
  });
  for (int I = 0; I != 20; ++I) {
    pid_t Child = fork();
    if (!Child) {
      alarm(60);
      Cycle();
      _exit(0);
    }
    int Status = -1;
    waitpid(Child, &Status, 0);
    ASSERT_EQ(Status, 0);
  }
}

} // namespace
