kjit_add_library(kjitSignature
  DType.cpp
  Interface.cpp
  Path.cpp
  Type.cpp
  USES kjitSupport)
