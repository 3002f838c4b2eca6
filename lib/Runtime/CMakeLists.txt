kjit_add_library(kjitRuntime
  Activation.cpp
  Allocations.cpp
  Functions.cpp
  Grid/CPUQuota.cpp
  Grid/GridBackend.cpp
  Grid/GridLauncher.cpp
  Grid/KernelStack.cpp
  Grid/Launch.cpp
  Grid/Print.cpp
  Grid/Scheduler.cpp
  Grid/ThreadPool.cpp
  Heap.cpp
  LaunchPlan.cpp
  MemoryView.cpp
  Mirror.cpp
  Offload.cpp
  Page.cpp
  PageCache.cpp
  Program.cpp
  ReadAhead.cpp
  Strided.cpp
  Workspace.cpp
  WriteBack.cpp
  USES kjitBackend)
# A C++ exception that leaves a kernel must end its call.
set_source_files_properties(Activation.cpp
  PROPERTIES COMPILE_OPTIONS -fexceptions)
