//===- Installation.h - What a CUDA compile needs from the disk -*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_INSTALLATION_H
#define KJIT_LIB_FRONTEND_CUDA_INSTALLATION_H

#include "Cache/Dependencies.h"
#include "Frontend/CUDA/HeaderPruner.h"
#include "Frontend/CUDA/Toolkit.h"
#include "Support/Digest.h"

#include <map>
#include <mutex>

namespace kjit {

struct CUDAInstallation {
  CUDAToolkit Toolkit;
  HeaderPruner ThinPrelude;
  /// It lives as long as the finder.
  llvm::ErrorOr<llvm::MemoryBufferRef> Libdevice;
  /// All of the above follows from these.
  std::string Environment;
  Dependencies Inputs;
};

/// Searches on first use, and again once the answer may differ. Thread-safe.
class InstallationFinder {
public:
  using Found = std::shared_ptr<const CUDAInstallation>;

  llvm::Expected<Found> current();
  /// What current() gave last, without asking the disk whether it holds.
  llvm::Expected<Found> latest();

private:
  Found known();
  llvm::ErrorOr<llvm::MemoryBufferRef>
  readLibdevice(llvm::vfs::FileSystem &Disk, llvm::StringRef Path);

  std::mutex Mutex;
  Found Latest;
  /// Each version that was seen, since a compile may still be linking it.
  std::map<Digest, std::unique_ptr<llvm::MemoryBuffer>> Libdevices;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_INSTALLATION_H
