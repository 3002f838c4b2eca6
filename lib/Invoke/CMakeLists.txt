kjit_add_library(kjitInvoke
  Argument.cpp
  DType.cpp
  Geometry.cpp
  Invoker.cpp
  Number.cpp
  NumberText.cpp
  QuickCheck.cpp
  Staging.cpp
  VariableAccess.cpp
  USES kjitArtifact)
