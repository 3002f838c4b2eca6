//===- QuickPathTest.cpp - Three ways to one call -------------------------===//

//
// call() and bind() take the quick path where they can, and run() never does.
//
//===----------------------------------------------------------------------===//

#include "Conformance/OpenCL/OpenCLHarness.h"

#include <random>

using namespace kjit;
using namespace kjit::test;

namespace {

constexpr const char *Source = R"(
  #pragma kjit in(a[n], c[_]) inout(b[n]) strides(a: sa) offset(a: oa) \
               local(t[1]) size(n) block(1)
  kernel void f(int n, global const int *a, int sa, int oa, constant int *c,
                global int *restrict b, local int *t) {
    int i = get_global_id(0);
    t[0] = a[oa + i * sa];
    b[i] += 1000 * t[0] + c[0];
  })";

constexpr int Length = 48;

TEST(OpenCLQuickPath, AgreesWithTheSteps) {
  const Kernel F = load(Source).kernel("f");
  const Caller First, Second;
  const RawQueue Sibling = First.newQueue();
  const Device Devices[] = {openCL(), First.device(),
                            opencl::device(First.Context, Sibling),
                            Second.device()};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(7);
  auto Below = [&](int End) { return int(Random() % End); };

  int NumRun = 0, NumRefused = 0;
  for (int Round = 0; Round != 200; ++Round) {
    const Device &Main = Devices[Below(4)];
    auto Anywhere = [&] { return Below(6) ? Main : Devices[Below(4)]; };
    const int Count = 1 + Below(6), From = Below(20), To = Below(20);
    const int Step = 1 + Below(3), Extra = Below(12) ? 0 : 1;
    const Array Out = Array::from(iota(Length), Anywhere());
    const Array In = Below(5) ? Array::from(iota(Length), Anywhere()) : Out;
    Array A = In.slice(0, From, From + Count * Step, Step);
    if (Below(3) == 0)
      A = A.reversed(0);
    const Array B = Out.slice(0, To, To + Count + Extra);
    const Array C = Array::from(iota(4, 1), Anywhere()).slice(0, Below(3), 4);
    const kjit_arg T = Below(2) ? kjit_arg_omitted() : local(1 << Below(24));
    Launch How;
    if (Below(4) == 0)
      How.queue(Anywhere().queue());

    Ints Wanted = iota(Length);
    const Ints Read = A.toVector<int>();
    for (int I = 0; I != Count; ++I)
      Wanted[To + I] += 1000 * Read[I] + C.toVector<int>().front();

    std::vector<std::string> Refusals;
    for (int Way = 0; Way != 3; ++Way) {
      Out.copyFrom(iota(Length));
      try {
        if (Way == 0)
          F.run(How, omitted, A, omitted, omitted, C, B, T);
        else if (Way == 1)
          F.launch(How, omitted, A, omitted, omitted, C, B, T);
        else
          F.bind(How, omitted, A, omitted, omitted, C, B, T)();
        ASSERT_EQ(Out.toVector<int>(), Wanted) << Round << ", " << Way;
      } catch (const Error &E) {
        ASSERT_EQ(E.status(), KJIT_ERROR_ARGUMENT) << E.what();
        ASSERT_EQ(Out.toVector<int>(), iota(Length));
        Refusals.emplace_back(E.what());
      }
    }
    if (!Refusals.empty())
      ASSERT_THAT(Refusals, ElementsAre(Refusals[0], Refusals[0], Refusals[0]));
    ++(Refusals.empty() ? NumRun : NumRefused);
  }
  EXPECT_GT(NumRun, 50);
  EXPECT_GT(NumRefused, 50);
}

} // namespace
