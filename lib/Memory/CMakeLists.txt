kjit_add_library(kjitMemory
  Array.cpp
  ArrayArg.cpp
  ArrayCopy.cpp
  CopyNest.cpp
  DLPack.cpp
  Layout.cpp
  Overlap.cpp
  Transfer.cpp
  USES kjitBackend)
