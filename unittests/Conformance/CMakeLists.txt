kjit_add_test(ConformanceTests
  ABITest.cpp
  ArrayTest.cpp
  ArtifactTest.cpp
  ../Artifact/Version1Test.cpp
  ../Artifact/Version2Test.cpp
  CInterfaceTest.cpp
  CacheTest.cpp
  CollectiveTest.cpp
  DLPackTest.cpp
  ContractTest.cpp
  DeviceTest.cpp
  Dialect.cpp
  FrontendTest.cpp
  Harness.cpp
  HostileInputTest.cpp
  IntrospectorTest.cpp
  JamTest.cpp
  JobTest.cpp
  LanguageRuntimeTest.cpp
  LastVectorTest.cpp
  LifetimeTest.cpp
  LinkingTest.cpp
  LoanTest.cpp
  LowLatencyTest.cpp
  Nests.cpp
  NumberTest.cpp
  OuterLoopTest.cpp
  PreambleTest.cpp
  QueueTest.cpp
  RandomABITest.cpp
  RandomProgram.cpp
  ScalarLoopTest.cpp
  SpecializeTest.cpp
  VectorizerTest.cpp
  ViewTest.cpp
  USES kjit::kjit ${CMAKE_DL_LIBS})

set_source_files_properties(
  ../Artifact/Version1Test.cpp ../Artifact/Version2Test.cpp PROPERTIES
  COMPILE_OPTIONS -Wa,-I${PROJECT_SOURCE_DIR}/unittests/Artifact/Inputs)

# The program also runs from a package, on a machine without this tree.
set_target_properties(ConformanceTests PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib")

add_subdirectory(Calls)
add_subdirectory(CUDA)
add_subdirectory(OpenCL)
