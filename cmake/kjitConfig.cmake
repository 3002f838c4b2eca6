# find_package(kjit) gives kjit::kjit. LLVM is inside the library, so there is
# nothing else to find.
include(${CMAKE_CURRENT_LIST_DIR}/kjitTargets.cmake)

# For kjit.hpp. A project in C alone has no compiler to ask this of.
if(CMAKE_CXX_COMPILER_LOADED)
  target_compile_features(kjit::kjit INTERFACE cxx_std_17)
endif()
