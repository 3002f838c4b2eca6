kjit_add_test(HostTests
  DebuggingTest.cpp
  ExceptionTest.cpp
  FileTest.cpp
  LimitTest.cpp
  SolitaryTest.cpp
  StressTest.cpp
  ../Conformance/Dialect.cpp
  ../Conformance/Harness.cpp
  USES kjit::kjit ${CMAKE_DL_LIBS})
add_dependencies(HostTests kjit-run kjit-tune)

# A program of its own, since it must not be linked against the library.
add_executable(UnloadTest UnloadTest.c)
target_include_directories(UnloadTest PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(UnloadTest PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(UnloadTest kjit)
add_test(NAME UnloadTest COMMAND UnloadTest $<TARGET_FILE:kjit>)
