kjit_add_library(kjitMemory
  Array.cpp
  ArrayArg.cpp
  CopyNest.cpp
  Layout.cpp
  Overlap.cpp
  Transfer.cpp
  USES kjitBackend)
