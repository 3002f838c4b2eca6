# find_package(kjit) gives kjit::kjit. LLVM is inside the library, so there is
# nothing else to find.
include(${CMAKE_CURRENT_LIST_DIR}/kjitTargets.cmake)
