kjit_add_test(BackendTests
  LifetimeTest.cpp
  PageArenaTest.cpp
  PoolTest.cpp
  QueueTest.cpp
  RelayTest.cpp
  USES kjitSimulatedCUDA)
