kjit_add_test(FrontendTests
  ArchTest.cpp
  HeaderPrunerTest.cpp
  LinkerFlagsTest.cpp
  PreambleStoreTest.cpp
  ToolkitTest.cpp
  USES kjitFrontend)
target_compile_definitions(FrontendTests PRIVATE
  KJIT_PRELUDE_DIR="${PROJECT_SOURCE_DIR}/lib/Frontend/CUDA/Prelude"
  KJIT_CLANG_INCLUDE_DIR="${KJIT_LLVM_LIB_DIR}/clang/22/include")

kjit_add_test(OpenCLFrontendTests
  OpenCLPreambleTest.cpp
  OpenCLProgramTest.cpp
  OpenCLSignatureTest.cpp
  USES kjitCompiler)
# It holds the compiler, which looks for its run-time files beside itself.
set_target_properties(OpenCLFrontendTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
