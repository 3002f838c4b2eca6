kjit_add_library(kjitSignature
  Interface.cpp
  Type.cpp
  USES kjitSupport)
