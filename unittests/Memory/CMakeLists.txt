kjit_add_test(MemoryTests
  ArrayArgTest.cpp
  OverlapTest.cpp
  USES kjitMemory)
