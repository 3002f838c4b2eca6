kjit_add_library(kjitTransforms
  Exports.cpp
  HostLinkage.cpp
  Libdevice.cpp
  Optimizer.cpp
  USES kjitSignature)
