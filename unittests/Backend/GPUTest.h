//===- GPUTest.h - What the tests on a simulated GPU share ------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_BACKEND_GPUTEST_H
#define KJIT_UNITTESTS_BACKEND_GPUTEST_H

#include "Support/Outcome.h"
#include "Support/SimulatedCUDA.h"

#define EXPECT_OK(Expression) EXPECT_EQ(llvm::toString(Expression), "")

namespace kjit::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class GPUTest : public testing::Test {
protected:
  static constexpr size_t Capacity = 8 << 20;

  Ref<Queue> newQueue() { return valueOf(GPU->createQueue()); }
  Ref<Queue> wrap(void *Stream) { return valueOf(GPU->wrapQueue(Stream)); }

  static Ref<Buffer> allocate(Queue &Q, size_t Bytes = sizeof(int)) {
    return valueOf(Q.context().allocate(Bytes, Q));
  }
  static int &intIn(const Ref<Buffer> &B) {
    return *static_cast<int *>(B->data());
  }

  /// Memory of the test's, which counts its releases in Released.
  Ref<Buffer> borrow(int &Memory) {
    return GPU->borrow(&Memory, [this] { ++Released; });
  }

  /// `*P = *P * Factor + Term`
  SimulatedCUDA::Loaded loadUpdate(unsigned Device = 0) {
    return CUDA.load(
        {sizeof(int *), sizeof(int), sizeof(int)},
        [](void **Args, const Geometry &) {
          int &Value = *argumentOf<int *>(Args, 0);
          Value = Value * argumentOf<int>(Args, 1) + argumentOf<int>(Args, 2);
        },
        Device);
  }
  static void update(const SimulatedCUDA::Loaded &K, Queue &Q, Buffer &B,
                     int Factor, int Term) {
    void *Address = B.data();
    void *Args[] = {&Address, &Factor, &Term};
    B.noteUse(Q);
    EXPECT_OK(K.Launch->launch(Q, {}, Args));
  }
  void set(Queue &Q, Buffer &B, int Value) { update(Update, Q, B, 0, Value); }
  void appendDigit(Queue &Q, Buffer &B, int Digit) {
    update(Update, Q, B, 10, Digit);
  }

  std::atomic<int> Released = 0;
  /// For borrow(). It outlives the work that a test leaves undone.
  int Cell = 0;
  SimulatedCUDA CUDA{Capacity};
  Ref<DeviceContext> GPU = CUDA.context();
  Queue &Default = GPU->defaultQueue();
  SimulatedCUDA::Loaded Update = loadUpdate();
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_BACKEND_GPUTEST_H
