# The programs that embed kjit. This folder is also a project of its own, which
# builds against an installed kjit:
#
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(kjit-examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(kjit 0.1 REQUIRED)
endif()

# The oldest standards that kjit's headers support.
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(expression expression.cpp)
target_link_libraries(expression PRIVATE kjit::kjit)

add_executable(polynomial polynomial.c)
target_link_libraries(polynomial PRIVATE kjit::kjit)
