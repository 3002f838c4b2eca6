//===- Target.h - What code is compiled for, as plain data ------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_TARGET_H
#define KJIT_LIB_SUPPORT_TARGET_H

#include <string>
#include <vector>

namespace kjit {

enum class DeviceKind { CPU, CUDA };

/// All that the front end and the transforms know of a back end.
struct Target {
  DeviceKind Kind = DeviceKind::CPU;
  /// A GPU's architecture, as "sm_90". On the CPU the flags decide.
  std::string Arch;
  /// Whether Arch is a device's own, so that an older one will do as well.
  bool AcceptsOlderArch = false;
  /// The CUDA version of the driver, as 13000; 0 without one.
  unsigned DriverVersion = 0;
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
