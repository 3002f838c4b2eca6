//===- LifetimeTest.cpp - References to the caller's objects --------------===//

#include "Conformance/OpenCL/Digits.h"
#include "Conformance/OpenCL/Gate.h"

using namespace kjit;
using namespace kjit::test;

namespace {

cl_uint countOf(cl_context Object) {
  return infoOf<cl_uint>(clGetContextInfo, Object, CL_CONTEXT_REFERENCE_COUNT);
}
cl_uint countOf(cl_command_queue Object) {
  return infoOf<cl_uint>(clGetCommandQueueInfo, Object,
                         CL_QUEUE_REFERENCE_COUNT);
}
cl_uint countOf(cl_mem Object) {
  return infoOf<cl_uint>(clGetMemObjectInfo, Object, CL_MEM_REFERENCE_COUNT);
}
cl_uint countOf(cl_event Object) {
  return infoOf<cl_uint>(clGetEventInfo, Object, CL_EVENT_REFERENCE_COUNT);
}

/// A driver lets go of a command's objects on its own threads, a little after
/// it has reported the command as done.
bool eventually(const std::function<bool()> &Holds) {
  for (int Try = 0; Try != 2000 && !Holds(); ++Try)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return Holds();
}

template <class T> testing::AssertionResult settlesAt(T Object, cl_uint Count) {
  if (eventually([&] { return countOf(Object) == Count; }))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "it has " << countOf(Object) << " references, not " << Count;
}

TEST(ReferenceTest, EachWrappingHoldsItsObject) {
  const Caller C;
  const RawQueue Second = C.newQueue();
  const RawBuffer Buffer = C.buffer(Ints(1));
  const Gate G(C.Context);
  const auto Counts = [&] {
    return std::array{countOf(C.Context.get()), countOf(C.Commands.get()),
                      countOf(Second.get()), countOf(Buffer.get()),
                      countOf(G.event())};
  };
  const auto Before = Counts();
  {
    const Device On = C.device();
    const Queue Q = Queue::wrap(On, Second);
    const Array A = opencl::array<int>(On, Buffer, 1);
    const Event E = Event::wrap(On, G.event());
    EXPECT_THAT(Counts(), testing::Pointwise(testing::Gt(), Before));
    EXPECT_ERROR(opencl::array<int>(On, Buffer, 2), KJIT_ERROR_ARGUMENT);
  }
  EXPECT_TRUE(eventually([&] { return Counts() == Before; }))
      << testing::PrintToString(Counts());
}

TEST(ReferenceTest, AllAreGivenBackAfterUse) {
  const Caller C;
  const cl_uint OfContext = countOf(C.Context.get()),
                OfQueue = countOf(C.Commands.get());
  {
    const RawBuffer Buffer = C.buffer(Ints(2));
    Gate G(C.Context);
    {
      const Module M = load(DigitsSource);
      const Device On = C.device();
      const Array Digits = opencl::array<int>(On, Buffer, 1, 1);
      const Kernel Append = M.kernel("append").bind(Digits);
      Append.run(Launch().waitFor(Event::wrap(On, G.event())), 1);
      G.open();
      M.kernel("carry")(Ints{2}, Digits);
      M.kernel("carry").run(Launch().queue(Queue(On)).wait(), cellOn(On, 3),
                            Digits);
      EXPECT_ERROR(Append(0.5), KJIT_ERROR_ARGUMENT, "'digit'");
      EXPECT_EQ(valueIn(Digits), 123);
    }
    EXPECT_TRUE(settlesAt(Buffer.get(), 1));
    EXPECT_TRUE(settlesAt(G.event(), 1));
  }
  EXPECT_TRUE(settlesAt(C.Commands.get(), OfQueue));
  EXPECT_TRUE(settlesAt(C.Context.get(), OfContext));
}

TEST(ReferenceTest, AModuleThatStaysHoldsNoBufferOrQueue) {
  const Kernel Append = load(DigitsSource).kernel("append");
  const Caller C;
  const cl_uint OfQueue = countOf(C.Commands.get());
  {
    const RawBuffer Buffer = C.buffer(Ints(1));
    Append.launch(Launch().wait(), opencl::array<int>(C.device(), Buffer, 1),
                  1);
    EXPECT_TRUE(settlesAt(Buffer.get(), 1));
  }
  EXPECT_TRUE(settlesAt(C.Commands.get(), OfQueue));
}

TEST(ReferenceTest, ACallsEventIsTheCallersOnceRetained) {
  const Device On = openCL();
  const Array Digits = cellOn(On);
  RawEvent Kept;
  {
    const Event Done =
        load(DigitsSource).kernel("append").run(Digits, 7).event();
    cl_event Native = static_cast<cl_event>(Done.native());
    checkCL(clRetainEvent(Native));
    Kept = RawEvent(Native);
  }
  cl_event Native = Kept;
  checkCL(clWaitForEvents(1, &Native));
  EXPECT_EQ(valueIn(Digits), 7);
  On.trim();
  EXPECT_TRUE(settlesAt(Native, 1));
}

TEST(DropTest, TheCallerMayReleaseItsOwnReferencesAtOnce) {
  Array Digits;
  {
    const Caller C;
    Digits = opencl::array<int>(C.device(), C.buffer(Ints{4}), 1);
  }
  load(DigitsSource).kernel("append")(Digits, 2);
  EXPECT_EQ(valueIn(Digits), 42);
}

TEST(DropTest, NothingButTheDeviceWaitsForWorkInFlight) {
  const Caller C;
  const Device On = C.device();
  const RawBuffer Buffer = C.buffer(Ints{1});
  Array Two = cellOn(On, 2);
  Gate G(C.Context);
  {
    const Module M = load(DigitsSource);
    const Queue Own(On);
    const Array Digits = opencl::array<int>(On, Buffer, 1);
    const Launch Held = Launch().queue(Own).waitFor(Event::wrap(On, G.event()));
    const Event First =
        M.kernel("carry").run(Held, std::exchange(Two, {}), Digits).event();
    M.kernel("append").launch(Launch().waitFor(First), Digits, 3);
  }
  G.open();
  EXPECT_THAT(C.read(Buffer), ElementsAre(123));
}

TEST(DropTest, ADroppedArrayIsNotReusedUnderAHeldKernel) {
  const Caller C;
  const Device On = C.device();
  const Kernel Carry = load(DigitsSource).kernel("carry");
  const Queue Held(On);
  const Array Digits = cellOn(On, 4);
  Array Two = cellOn(On, 2);
  Gate G(C.Context);
  Held.waitFor(Event::wrap(On, G.event()));
  Carry.launch(Launch().queue(Held), std::exchange(Two, {}), Digits);
  const Array Nine = cellOn(On, 9);
  G.open();
  EXPECT_EQ(valueIn(Digits), 42);
  EXPECT_EQ(valueIn(Nine), 9);
}

TEST(DropTest, TheLastHandleMayGoWithWorkInFlight) {
  const Kernel Append = load(DigitsSource).kernel("append");
  const Caller C;
  const RawBuffer Buffer = C.buffer(Ints(1));
  for (int Digit : {1, 2, 3})
    Append(opencl::array<int>(C.device(), Buffer, 1), Digit);
  EXPECT_THAT(C.read(Buffer), ElementsAre(123));
}

TEST(DropTest, ACallOnTemporariesDoesNotWaitForTheCallersQueue) {
  const Kernel Append = load(DigitsSource).kernel("append");
  const Caller C;
  const RawBuffer Buffer = C.buffer(Ints{4});
  Gate G(C.Context);
  G.hold(C.Commands);
  Append(opencl::array<int>(C.device(), Buffer, 1), 2);
  G.open();
  EXPECT_THAT(C.read(Buffer), ElementsAre(42));
}

} // namespace
