//===- OpenCLHarness.h - OpenCL C without a device --------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_FRONTEND_OPENCLHARNESS_H
#define KJIT_UNITTESTS_FRONTEND_OPENCLHARNESS_H

#include "Compiler/Compiler.h"
#include "Support/Outcome.h"

namespace kjit::test {

/// A compile of OpenCL C for a device that is only described.
struct OpenCLCompile {
  std::vector<std::string> Sources;
  std::vector<std::string> Words = {};
  Request Wanted = {};
  std::optional<OpenCLProfile> Device =
      OpenCLProfile{300, {100, 110, 120, 200, 300}, {"cl_khr_fp64"}, true};
  std::string Name = "k.cl";
  kjit_output Output = KJIT_OUTPUT_CALLABLE;

  llvm::Expected<Artifact> attempt() const {
    static Compiler TheCompiler;
    Ledger Ignored;
    return attempt(TheCompiler, Ignored);
  }

  llvm::Expected<Artifact> attempt(Compiler &With, Ledger &Notes) const {
    llvm::SmallVector<const char *> Given;
    for (const std::string &Word : Words)
      Given.push_back(Word.c_str());
    CompileJob Job;
    if (llvm::Error E = Flags::parse(Given).moveInto(Job.UserFlags))
      return E;
    for (const std::string &Text : Sources)
      Job.Sources.push_back({{Name, Text}, Language::OpenCL});
    Job.Wanted = Wanted;
    Job.For.Kind = DeviceKind::OpenCL;
    Job.For.OpenCL = Device;
    Job.Output = Output;
    return With.compile(Job, Notes);
  }

  Artifact run() const { return valueOf(attempt()); }

  /// "" if it succeeds.
  std::string error(kjit_status Status = KJIT_ERROR_COMPILE) const {
    return messageOf(attempt().takeError(), Status);
  }

  /// Has Clang stand for the device's compiler: it gets the program, no header,
  /// and \p OwnMacros.
  OpenCLCompile onDevice(std::vector<std::string> OwnMacros = {}) const {
    OpenCLProgram Program = run().Program;
    for (llvm::StringRef Rest = Program.Options; !Rest.empty();
         Rest = Rest.split(' ').second)
      OwnMacros.push_back(Rest.split(' ').first.str());
    return {Program.Units, OwnMacros, {}, Device, "/nowhere/unit.cl"};
  }

  /// The value of an integer macro at the end of the source.
  int valueOfMacro(llvm::StringRef Macro) const {
    OpenCLCompile Asking = *this;
    Asking.Wanted.Constants = {Macro};
    Artifact Result = Asking.run();
    int Value = -1;
    for (const Constant &C : Result.Interface.Constants)
      std::memcpy(&Value, C.Bytes.data(), sizeof Value);
    return Value;
  }
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_FRONTEND_OPENCLHARNESS_H
