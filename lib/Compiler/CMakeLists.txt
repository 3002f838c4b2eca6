kjit_add_library(kjitCompiler
  Compiler.cpp
  USES kjitBackend kjitFrontend kjitTransforms)
