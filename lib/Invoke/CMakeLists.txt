kjit_add_library(kjitInvoke
  Argument.cpp
  Geometry.cpp
  Invoker.cpp
  Number.cpp
  NumberText.cpp
  QuickCheck.cpp
  Staging.cpp
  VariableAccess.cpp
  USES kjitMemory)
