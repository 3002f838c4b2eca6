kjit_add_library(kjitInvoke
  Aliasing.cpp
  Argument.cpp
  ArrayChecks.cpp
  Binding.cpp
  BoundArguments.cpp
  Call.cpp
  Callee.cpp
  Checker.cpp
  DeviceChoice.cpp
  Equations.cpp
  Execution.cpp
  Explanation.cpp
  FixedValues.cpp
  Geometry.cpp
  Inference.cpp
  Invoker.cpp
  LaunchCheck.cpp
  Layouts.cpp
  Loans.cpp
  Number.cpp
  NumberText.cpp
  OnChipMemory.cpp
  Operand.cpp
  Outputs.cpp
  Parts.cpp
  Pointers.cpp
  QuickCall.cpp
  QuickCheck.cpp
  ResidentCall.cpp
  RowTables.cpp
  SizedStruct.cpp
  Snapshot.cpp
  Staging.cpp
  StructCopies.cpp
  Term.cpp
  Tolerance.cpp
  Unwritten.cpp
  VariableAccess.cpp
  USES kjitMemory kjitRuntime)
# A C++ exception that leaves a kernel must release the call's loans, locks and
# memory, and restore the arrays of one that is resident.
set_source_files_properties(
  Checker.cpp Execution.cpp Invoker.cpp Loans.cpp ResidentCall.cpp Unwritten.cpp
  PROPERTIES COMPILE_OPTIONS -fexceptions)
