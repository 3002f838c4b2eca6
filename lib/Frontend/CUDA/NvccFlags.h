//===- NvccFlags.h - nvcc's and NVRTC's options -----------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_NVCCFLAGS_H
#define KJIT_LIB_FRONTEND_CUDA_NVCCFLAGS_H

#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace kjit {

/// The options of NVIDIA's compilers that a C compiler spells otherwise or
/// lacks.
class NvccFlags {
public:
  /// Takes them out of \p Words.
  static llvm::Expected<NvccFlags> extract(std::vector<const char *> &Words);

  /// The first one as it was given, or empty if there was none.
  const std::string &first() const { return First; }

  /// What they mean to Clang's driver. \p FastMath is whether -ffast-math is
  /// given too, which implies --use_fast_math.
  std::vector<std::string> forClang(bool FastMath) const;

  /// Whether square roots may be approximate, in libdevice too.
  bool approximatesRoots(bool FastMath) const {
    return !ExactRoot.value_or(!UseFastMath.value_or(FastMath));
  }
  bool asksForExactness() const {
    return ExactDivision.value_or(false) || ExactRoot.value_or(false);
  }

private:
  std::optional<bool> *find(llvm::StringRef Name);

  std::string First;
  std::optional<bool> UseFastMath, FlushToZero, ExactDivision, ExactRoot, Fuse,
      LineInfo, DefaultDevice, Ignored;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_NVCCFLAGS_H
