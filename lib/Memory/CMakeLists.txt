kjit_add_library(kjitMemory
  Array.cpp
  ArrayArg.cpp
  ArrayCopy.cpp
  CopyNest.cpp
  DLPack.cpp
  Layout.cpp
  OpenCLArray.cpp
  Overlap.cpp
  Transfer.cpp
  USES kjitBackend)
