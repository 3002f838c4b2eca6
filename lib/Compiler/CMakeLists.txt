kjit_add_library(kjitCompiler
  Compiler.cpp
  NeededFeatures.cpp
  KeptIR.cpp
  Specialize.cpp
  USES kjitBackend kjitFrontend kjitTransforms)
