//===- ArrayCopyTest.cpp - The order of work on arrays --------------------===//

#include "Memory/ArrayCopy.h"
#include "Memory/DLPack.h"
#include "Support/Handles.h"
#include "Support/Outcome.h"
#include "Support/SimulatedCUDA.h"

using namespace kjit;
using namespace kjit::test;

namespace {

void expectDone(llvm::Error E) { EXPECT_EQ(toString(std::move(E)), ""); }

kjit_arg hostArg(int &Value) {
  return kjit_arg_array(kjit_dtype_of(KJIT_TYPE_INT, 4), &Value, 1);
}
kjit_arg handleOf(const Ref<Array> &A) {
  return kjit_arg_handle(wrap(A.get()));
}

/// What the GPU's memory holds now, whatever is still enqueued.
int &peek(const Ref<Array> &A) {
  return *static_cast<int *>(A->asArg().value.pointer);
}

class ArrayCopyTest : public testing::Test {
protected:
  Ref<Array> holding(int Value, DeviceContext &On) {
    return valueOf(cloneArray(On, hostArg(Value)));
  }

  /// It is not ordered with the default queue.
  Ref<Queue> nonBlockingQueue() {
    Streams.push_back(CUDA.createStream(0, /*IsBlocking=*/false));
    return valueOf(GPU->wrapQueue(Streams.back()));
  }

  /// An array that gets \p Value once \p Q has done its work.
  Ref<Array> pending(int Value, Queue &Q) {
    Ref<Array> A = holding(-1, *GPU), Source = holding(Value, *GPU);
    expectDone(copyArray(handleOf(A), handleOf(Source), &Q));
    EXPECT_EQ(peek(A), -1);
    return A;
  }

  ~ArrayCopyTest() override {
    CUDA.runAll();
    for (cuda::CUstream Stream : Streams)
      CUDA.destroyStream(Stream);
  }

  SimulatedCUDA CUDA;
  Ref<DeviceContext> GPU = CUDA.context(0), Second = CUDA.context(1);
  std::vector<cuda::CUstream> Streams;
};

TEST_F(ArrayCopyTest, NewArraysAreCompleteOnReturn) {
  int Seven = 7;
  EXPECT_EQ(peek(valueOf(Array::create(*GPU, hostArg(Seven)))), 0);
  EXPECT_EQ(peek(holding(7, *GPU)), 7);
}

TEST_F(ArrayCopyTest, WithoutAQueueItFollowsWorkOnBothSides) {
  Ref<Queue> First = nonBlockingQueue(), Other = nonBlockingQueue();
  Ref<Array> To = pending(1, *First), From = pending(2, *Other);
  expectDone(copyArray(handleOf(To), handleOf(From), nullptr));
  EXPECT_EQ(peek(To), 2);
  CUDA.runAll();
  EXPECT_EQ(peek(To), 2);
}

TEST_F(ArrayCopyTest, CrossesGPUsOnTheQueueOfEither) {
  Ref<Queue> Q = nonBlockingQueue();
  Ref<Array> Far = holding(0, *Second), Near = pending(3, *Q);
  expectDone(copyArray(handleOf(Far), handleOf(Near), Q.get()));
  EXPECT_EQ(peek(Far), 3);
  Near = pending(4, *Q);
  expectDone(copyArray(handleOf(Far), handleOf(Near), &Second->defaultQueue()));
  expectDone(Far->buffer().wait());
  EXPECT_EQ(peek(Far), 4);

  int Value = 0;
  EXPECT_EQ(messageOf(copyArray(hostArg(Value), handleOf(Far), Q.get()),
                      KJIT_ERROR_ARGUMENT),
            "cannot copy from cuda:1 to cpu on a queue of cuda:0");
}

TEST_F(ArrayCopyTest, ExportOrdersTheConsumerWithoutWaiting) {
  Ref<Queue> Producer = nonBlockingQueue(), Consumer = nonBlockingQueue();
  Ref<Array> A = pending(5, *Producer);
  auto *Managed = valueOf(toDLPack(*A, Consumer.get()));
  EXPECT_EQ(peek(A), -1);
  int Got = 0;
  expectDone(Consumer->read(&Got, Managed->Tensor.Data, {sizeof(Got)}));
  EXPECT_EQ(Got, 5);
  Managed->Deleter(Managed);

  A = pending(6, *Producer);
  Managed = valueOf(toDLPack(*A, nullptr));
  EXPECT_EQ(peek(A), 6);
  Managed->Deleter(Managed);
}

TEST_F(ArrayCopyTest, ImportKeepsItsGPUAndDeletesAfterTheWork) {
  Ref<Array> Owner = holding(1, *Second), Source = holding(8, *Second);
  DLManagedTensor *Real = valueOf(toLegacyDLPack(*Owner, nullptr));
  std::vector<int> SeenByDeleter;
  DLManagedTensor Watched = {
      Real->Tensor, &SeenByDeleter, [](DLManagedTensor *Self) {
        static_cast<std::vector<int> *>(Self->Manager)
            ->push_back(*static_cast<int *>(Self->Tensor.Data));
      }};
  Ref<Array> A = valueOf(fromDLPack(Watched, [&](const std::string &Name) {
    EXPECT_EQ(Name, "cuda:1");
    return Second;
  }));
  expectDone(copyArray(handleOf(A), handleOf(Source), &Second->defaultQueue()));
  A.reset();
  EXPECT_THAT(SeenByDeleter, testing::IsEmpty());
  expectDone(Second->trim());
  EXPECT_THAT(SeenByDeleter, testing::ElementsAre(8));
  Real->Deleter(Real);
}

} // namespace
