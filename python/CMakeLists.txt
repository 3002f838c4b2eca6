# The module kjit._core. Configured by itself, as on a machine without LLVM,
# this folder builds it against an installed kjit.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  project(kjit-python LANGUAGES CXX)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  find_package(kjit REQUIRED)
endif()

find_package(Python 3.10 REQUIRED
             COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(kjit-python NB_DOMAIN kjit NOMINSIZE NB_SUPPRESS_WARNINGS
  src/Aggregates.cpp
  src/Allocator.cpp
  src/Array.cpp
  src/ArrayExport.cpp
  src/Bench.cpp
  src/CUDAArrays.cpp
  src/Calls.cpp
  src/Classes.cpp
  src/Communicator.cpp
  src/Compile.cpp
  src/Core.cpp
  src/DLPack.cpp
  src/Devices.cpp
  src/Errors.cpp
  src/Frame.cpp
  src/GIL.cpp
  src/Globals.cpp
  src/HostArrays.cpp
  src/Invocation.cpp
  src/Kernel.cpp
  src/Launch.cpp
  src/Loans.cpp
  src/Loopy.cpp
  src/Module.cpp
  src/NumPy.cpp
  src/OpenCL.cpp
  src/Parameters.cpp
  src/PlainCall.cpp
  src/Result.cpp
  src/Scalars.cpp
  src/Session.cpp
  src/Subject.cpp
  src/Support.cpp
  src/Tokens.cpp
  src/Tune.cpp
  src/Types.cpp
  src/Values.cpp)
target_compile_features(kjit-python PRIVATE cxx_std_20)
target_link_libraries(kjit-python PRIVATE kjit::kjit)
if(TARGET kjit-worker)
  add_dependencies(kjit-python kjit-worker)
endif()
# Debian keeps the headers of NumPy 1 among Python's own.
target_include_directories(kjit-python SYSTEM BEFORE
                           PRIVATE ${Python_NumPy_INCLUDE_DIRS})
# As in libkjit.so, and for its reason, the C++ library is private.
target_link_options(kjit-python PRIVATE -static-libstdc++
                    LINKER:--exclude-libs,ALL)

# With PROJECT_BINARY_DIR/python on its path, Python imports the package.
set(package_dir ${PROJECT_BINARY_DIR}/python/kjit)
set_target_properties(kjit-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_dir})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kjit
     kjit/*)
list(REMOVE_ITEM entries __pycache__)
file(MAKE_DIRECTORY ${package_dir})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kjit/${entry}
                   ${package_dir}/${entry} SYMBOLIC)
endforeach()
