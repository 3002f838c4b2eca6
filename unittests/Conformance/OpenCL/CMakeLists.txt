# These tests make OpenCL objects of their own, as kjit's callers do.
find_package(OpenCL)
if(NOT OpenCL_FOUND)
  return()
endif()

kjit_add_test(OpenCLConformanceTests
  ../Harness.cpp
  BufferTest.cpp
  BuildTest.cpp
  ContextTest.cpp
  GeometryTest.cpp
  ImageTest.cpp
  LanguageTest.cpp
  LifetimeTest.cpp
  LocalMemoryTest.cpp
  OffsetTest.cpp
  OpenCLHarness.cpp
  ParameterTest.cpp
  ProcessTest.cpp
  QueueTest.cpp
  QuickPathTest.cpp
  WrapperTest.cpp
  USES kjit::kjit OpenCL::OpenCL)
set_target_properties(OpenCLConformanceTests PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib")
