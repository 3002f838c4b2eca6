//===- Target.h - What code is compiled for, as plain data ------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_TARGET_H
#define KJIT_LIB_SUPPORT_TARGET_H

#include <optional>
#include <string>
#include <vector>

namespace kjit {

enum class DeviceKind { CPU, CUDA, OpenCL };

/// What an OpenCL device's compiler takes. Versions are as 120 for 1.2.
struct OpenCLProfile {
  /// `__OPENCL_VERSION__`
  unsigned DeviceVersion = 120;
  /// Of OpenCL C, in ascending order. The default is the last below 200.
  std::vector<unsigned> LanguageVersions;
  /// Extensions such as "cl_khr_fp64", and features such as "__opencl_c_fp64".
  std::vector<std::string> Extensions;
  bool HasImages = false;

  bool operator==(const OpenCLProfile &) const = default;
};

/// All that the front end and the transforms know of a back end.
struct Target {
  DeviceKind Kind = DeviceKind::CPU;
  /// A GPU's architecture, as "sm_90". On the CPU the flags decide.
  std::string Arch;
  /// Whether Arch is a device's own, so that an older one will do as well.
  bool AcceptsOlderArch = false;
  /// The CUDA version of the driver, as 13000; 0 without one.
  unsigned DriverVersion = 0;
  /// Without one, as for signatures with no device, OpenCL C may use all that
  /// Clang knows.
  std::optional<OpenCLProfile> OpenCL = std::nullopt;
};

/// What the flags ask of the optimiser and the code generator, beyond what
/// the IR itself says.
struct CodeGenSettings {
  std::string Triple;
  std::string CPU;
  std::string Features;
  std::string CodeModel;
  unsigned OptLevel = 3;
  /// 1 for -Os, 2 for -Oz.
  unsigned SizeLevel = 0;
  bool UnrollLoops = true;
  /// Loops of unknown length too, which takes -funroll-loops on the CPU.
  bool UnrollAtRunTime = false;
  bool VectorizeLoops = true;
  bool VectorizeSLP = true;
  /// Multiplies and adds may fuse, even where the IR does not say so.
  bool FuseEverywhere = false;
  /// Loops may call glibc's vector math functions.
  bool VectorMath = false;
  /// CUDA's math library may use approximate square roots.
  bool ApproximateRoots = false;
  /// KJIT_COMPILE_LOW_LATENCY
  bool LowLatency = false;

  bool operator==(const CodeGenSettings &) const = default;
};

/// The linker's share of the flags.
struct LinkOptions {
  struct Input {
    /// What followed -l, or else the path of an object, archive or library.
    std::string Name;
    bool IsPath = false;
    /// -Wl,-Bstatic was in effect.
    bool StaticOnly = false;
  };

  std::vector<Input> Inputs;
  std::vector<std::string> SearchDirs;
  std::vector<std::string> RPaths;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_TARGET_H
