//===- OpenCLProgram.h - What an OpenCL device builds -----------*- C++ -*-===//
#ifndef KJIT_LIB_ARTIFACT_OPENCLPROGRAM_H
#define KJIT_LIB_ARTIFACT_OPENCLPROGRAM_H

#include <string>
#include <vector>

namespace kjit {

/// OpenCL passes a whole buffer, or a sub-buffer at a coarse alignment. So that
/// a view may start anywhere, each kernel with a global or constant pointer has
/// a *shifted twin*. That takes the same parameters, then for each such pointer
/// a `ulong` of bytes, which it adds to it. Twins would double the time of a
/// build, so they are compiled only where ShiftMacro is defined.
struct OpenCLProgram {
  /// One for each source. They read no file, and need no -D or -I. Each fails
  /// to compile if the device sees other parameter types than Clang has.
  std::vector<std::string> Units;
  /// For clBuildProgram or clCompileProgram: "-cl-std=CL2.0 -w".
  std::string Options;

  /// A unit defines it by itself if a second build would split its state.
  static constexpr const char *ShiftMacro = "KJIT_SHIFTED";
  static std::string shiftedName(const std::string &Symbol) {
    return "kjit_shifted_" + Symbol;
  }
};

} // namespace kjit

#endif // KJIT_LIB_ARTIFACT_OPENCLPROGRAM_H
