kjit_add_library(kjitCompiler
  Compiler.cpp
  KeptIR.cpp
  USES kjitBackend kjitFrontend kjitTransforms)
