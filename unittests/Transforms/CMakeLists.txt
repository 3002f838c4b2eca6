kjit_add_test(TransformsTests
  AccessAnalysisTest.cpp
  AccessHarness.cpp
  AccessLibraryTest.cpp
  AccessOpenCLTest.cpp
  AccessScaleTest.cpp
  PlacementHarness.cpp
  PlacementTest.cpp
  PTXTest.cpp
  PTXTuningTest.cpp
  StateTest.cpp
  USES kjitCompiler)

# It holds the compiler, which looks for its run-time files beside itself.
set_target_properties(TransformsTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
