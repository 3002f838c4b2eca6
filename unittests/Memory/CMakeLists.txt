kjit_add_test(MemoryTests
  ArrayArgTest.cpp
  ArrayCopyTest.cpp
  OverlapTest.cpp
  TransferTest.cpp
  USES kjitMemory kjitSimulatedCUDA)
