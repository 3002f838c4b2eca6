kjit_add_library(kjitCompiler
  Compiler.cpp
  KeptIR.cpp
  Specialize.cpp
  USES kjitBackend kjitFrontend kjitTransforms)
