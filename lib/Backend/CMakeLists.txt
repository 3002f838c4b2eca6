kjit_add_library(kjitBackend
  CodeGenerator.cpp
  CPU/CPUBackend.cpp
  CPU/ImageMemory.cpp
  CPU/Initializers.cpp
  CPU/LibrarySearch.cpp
  CPU/LinkedImage.cpp
  CPU/PageArena.cpp
  CPU/ProcessSymbols.cpp
  CPU/ThreadLocals.cpp
  CUDA/Context.cpp
  CUDA/CUDABackend.cpp
  CUDA/CUDADriver.cpp
  CUDA/CUDAImage.cpp
  USES kjitArtifact)
