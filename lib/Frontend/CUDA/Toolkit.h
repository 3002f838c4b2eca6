//===- Toolkit.h - Finds libdevice and the CUDA headers ---------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_TOOLKIT_H
#define KJIT_LIB_FRONTEND_CUDA_TOOLKIT_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <string>
#include <vector>

namespace kjit {

/// What the search for a toolkit knows of the machine.
struct ToolkitEnvironment {
  static constexpr const char *Names[] = {
      "CUDA_HOME",    "CUDA_PATH",  "PATH", "VIRTUAL_ENV",
      "CONDA_PREFIX", "PYTHONPATH", "HOME"};

  /// The values of those.
  llvm::StringMap<std::string> Variables;
  /// Goes before /usr and the other default folders.
  std::string SystemRoot;

  static ToolkitEnvironment current();
};

/// The parts of a CUDA toolkit that kjit uses. The two are looked for
/// separately, because NVIDIA's wheels ship them separately.
struct CUDAToolkit {
  /// The path of libdevice's bitcode, or empty.
  std::string Libdevice;
  /// Where the headers are, those of CCCL included, or empty.
  std::vector<std::string> IncludeDirs;
  /// The headers' CUDA_VERSION, such as 13000, or 0.
  unsigned Version = 0;

  /// Looks under CUDA_HOME and CUDA_PATH, beside the nvcc on PATH, in the
  /// default folders, and then in NVIDIA's wheels. Starts no process.
  static CUDAToolkit
  find(const ToolkitEnvironment &Env = ToolkitEnvironment::current(),
       llvm::vfs::FileSystem &Disk = *llvm::vfs::getRealFileSystem());
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_TOOLKIT_H
