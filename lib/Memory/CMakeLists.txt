kjit_add_library(kjitMemory
  Layout.cpp
  USES kjitBackend)
