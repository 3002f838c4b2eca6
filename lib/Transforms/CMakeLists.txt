kjit_add_library(kjitTransforms
  Access/Builder.cpp
  Access/CallGraph.cpp
  Access/Callees.cpp
  Access/FlowGraph.cpp
  Access/Library.cpp
  Access/Summary.cpp
  AccessAnalysis.cpp
  Exports.cpp
  HostLinkage.cpp
  Libdevice.cpp
  LoopTuning.cpp
  NullAccess.cpp
  Optimizer.cpp
  Recursion.cpp
  USES kjitSignature)
