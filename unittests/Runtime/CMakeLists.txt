kjit_add_test(RuntimeTests
  CPUQuotaTest.cpp
  LaunchPlanTest.cpp
  RuntimeTest.cpp
  USES kjitInvoke kjitRuntime kjitSimulatedCUDA)
