kjit_add_library(kjitTransforms
  Exports.cpp
  HostLinkage.cpp
  Libdevice.cpp
  LoopTuning.cpp
  Optimizer.cpp
  USES kjitSignature)
