# Options, values and array files, with no state of the process.
add_library(kjitToolValues STATIC
  Arguments.cpp Array.cpp ArrayFile.cpp ArrayReader.cpp Columns.cpp Compare.cpp
  Constants.cpp Failure.cpp Generators.cpp GuardedMemory.cpp Layout.cpp
  Members.cpp Npy.cpp NpyHeader.cpp Operands.cpp Options.cpp Paths.cpp
  PointerReader.cpp Printer.cpp ReadBack.cpp Rows.cpp Scalar.cpp Strided.cpp
  Syntax.cpp TextArray.cpp TextTable.cpp TypeNames.cpp ValueReader.cpp
  Variables.cpp)
target_include_directories(kjitToolValues PUBLIC .)
target_link_libraries(kjitToolValues PUBLIC kjit::kjit kjitLLVMSupport)
# `random` must give the same numbers whether or not the CPU can fuse.
target_compile_options(kjitToolValues PRIVATE -ffp-contract=off)

add_executable(kjit-run
  Build.cpp Call.cpp Console.cpp Cost.cpp Describe.cpp Faults.cpp Program.cpp
  Report.cpp Symptoms.cpp Threads.cpp Watchdog.cpp kjit-run.cpp)
target_link_libraries(kjit-run PRIVATE kjitToolValues)
# Loading libstdc++ would slow every start. Our copy is hidden from kernels,
# which load the shared one if they need it. Faults.cpp and Threads.cpp
# replace the functions of libc that are exported.
target_link_options(kjit-run PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL
  LINKER:--export-dynamic-symbol=_exit LINKER:--export-dynamic-symbol=_Exit
  LINKER:--export-dynamic-symbol=pthread_create
  LINKER:--export-dynamic-symbol=pthread_exit
  LINKER:--export-dynamic-symbol=sigaction)
