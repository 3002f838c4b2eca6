kjit_add_library(kjitTransforms
  Exports.cpp
  HostLinkage.cpp
  Libdevice.cpp
  LoopTuning.cpp
  NullAccess.cpp
  Optimizer.cpp
  USES kjitSignature)
