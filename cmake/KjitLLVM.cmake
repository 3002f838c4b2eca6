# Finds LLVM and Clang 22, and defines how kjit's code builds against them.
#
# This asks llvm-config rather than LLVM's CMake package, which insists on the
# development files of every optional dependency (Z3, libxml2, libedit, curl)
# although nothing that kjit links uses them.

# kjit_lacks(WHAT): stops, and says what to install. Who reads this may have
# only run `pip install`.
function(kjit_lacks what)
  # The next run must look again, and not find what this one has refused.
  unset(KJIT_LLVM_CONFIG CACHE)
  message(FATAL_ERROR
    "Building kjit needs LLVM and Clang 22 with their static libraries, but "
    "${what}. On Debian or Ubuntu, run:\n"
    "  apt-get install clang-22 lld-22 llvm-22-dev libclang-22-dev "
    "libpolly-22-dev libomp-22-dev libclang-rt-22-dev zlib1g-dev libzstd-dev\n"
    "For an LLVM that is not on PATH, set the CMake variable KJIT_LLVM_CONFIG "
    "to its llvm-config. A wheel or an archive of kjit that was built elsewhere "
    "needs no LLVM: see docs/installing.md.")
endfunction()

find_program(KJIT_LLVM_CONFIG NAMES llvm-config-22 llvm-config
             DOC "llvm-config of LLVM 22")
if(NOT KJIT_LLVM_CONFIG)
  kjit_lacks("there is no llvm-config-22 or llvm-config")
endif()

function(kjit_llvm_config result)
  execute_process(COMMAND ${KJIT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    kjit_lacks("${KJIT_LLVM_CONFIG} ${ARGV1} failed")
  endif()
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

kjit_llvm_config(KJIT_LLVM_VERSION --version)
if(NOT KJIT_LLVM_VERSION MATCHES "^22\\.")
  kjit_lacks("${KJIT_LLVM_CONFIG} is version ${KJIT_LLVM_VERSION}")
endif()
kjit_llvm_config(KJIT_LLVM_INCLUDE_DIR --includedir)
kjit_llvm_config(KJIT_LLVM_LIB_DIR --libdir)
kjit_llvm_config(KJIT_LLVM_BIN_DIR --bindir)

find_package(Threads REQUIRED)
find_package(ZLIB)
find_library(KJIT_ZSTD zstd)
if(NOT ZLIB_FOUND OR NOT KJIT_ZSTD)
  kjit_lacks("zlib or zstd, which they use, is missing")
endif()

# LLVM's headers, with its Support library.
add_library(kjitLLVMSupport INTERFACE)
target_include_directories(kjitLLVMSupport SYSTEM
                           INTERFACE ${KJIT_LLVM_INCLUDE_DIR})
target_link_libraries(kjitLLVMSupport INTERFACE
  ${KJIT_LLVM_LIB_DIR}/libLLVMSupport.a ${KJIT_LLVM_LIB_DIR}/libLLVMDemangle.a
  ZLIB::ZLIB ${KJIT_ZSTD} Threads::Threads ${CMAKE_DL_LIBS})
find_program(lld ld.lld HINTS ${KJIT_LLVM_BIN_DIR} NO_CACHE)
if(NOT lld)
  kjit_lacks("there is no ld.lld")
endif()
# lld needs no order among archives, and links all of this in two seconds.
target_link_options(kjitLLVMSupport INTERFACE
  -fuse-ld=lld -B${KJIT_LLVM_BIN_DIR}
  LINKER:--gc-sections,--as-needed)

# All of LLVM and Clang that kjit uses. It is linked statically: a shared
# libLLVM crashes once PoCL, Numba or Mesa brings a second one into the process.
kjit_llvm_config(llvm_archives --link-static --libfiles
  native nvptx orcjit jitlink passes linker irreader option coverage lto
  frontenddriver frontendopenmp frontendhlsl windowsdriver)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
set(clang_archives
  CodeGen Frontend Driver Options Parse Sema Serialization Analysis
  AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE "(.+)" "${KJIT_LLVM_LIB_DIR}/libclang\\1.a")
foreach(file IN LISTS clang_archives llvm_archives)
  if(NOT EXISTS ${file})
    kjit_lacks("${file} is missing")
  endif()
endforeach()
add_library(kjitLLVM INTERFACE)
target_link_libraries(kjitLLVM INTERFACE
  ${clang_archives} ${llvm_archives} kjitLLVMSupport)

# kjit_add_library(NAME SOURCES... [USES LIBRARIES...]): one folder of lib/.
function(kjit_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" USES)
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(${name} PRIVATE
    -fno-exceptions -ffunction-sections -fdata-sections)
  target_link_libraries(${name} PUBLIC ${ARG_USES} kjitLLVM)
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()
