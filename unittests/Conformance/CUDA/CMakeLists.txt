kjit_add_test(CUDAConformanceTests
  ../Harness.cpp
  CooperationTest.cpp
  CUDAHarness.cpp
  GeometryTest.cpp
  IntrinsicsTest.cpp
  LanguageTest.cpp
  LaunchTest.cpp
  MathTest.cpp
  NvccTest.cpp
  SourcesTest.cpp
  StreamTest.cpp
  ToolkitHeadersTest.cpp
  USES kjit::kjit ${CMAKE_DL_LIBS})
set_target_properties(CUDAConformanceTests PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib")
