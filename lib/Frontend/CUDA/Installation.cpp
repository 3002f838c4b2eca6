//===- Installation.cpp - What a CUDA compile needs from the disk ---------===//

#include "Frontend/CUDA/Installation.h"
#include "Frontend/Environment.h"
#include "Frontend/FileSystem.h"
#include "Support/Error.h"
#include "Support/Resources.h"

using namespace kjit;
using namespace llvm;

InstallationFinder::Found InstallationFinder::known() {
  std::lock_guard Lock(Mutex);
  return Latest;
}

ErrorOr<MemoryBufferRef>
InstallationFinder::readLibdevice(vfs::FileSystem &Disk, StringRef Path) {
  if (Path.empty())
    return std::errc::no_such_file_or_directory;
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = Disk.getBufferForFile(Path);
  if (!File)
    return File.getError();
  Digest Version = Digest::of((*File)->getBuffer());
  std::lock_guard Lock(Mutex);
  return Libdevices.try_emplace(Version, std::move(*File))
      .first->second->getMemBufferRef();
}

Expected<InstallationFinder::Found> InstallationFinder::latest() {
  if (Found Known = known())
    return Known;
  return current();
}

Expected<InstallationFinder::Found> InstallationFinder::current() {
  ByteWriter Environment;
  describeEnvironment(DeviceKind::CUDA, Environment);
  if (Found Known = known(); Known && Known->Environment == Environment.Bytes &&
                             Known->Inputs.isCurrent())
    return Known;

  Dependencies Inputs;
  IntrusiveRefCntPtr<vfs::FileSystem> Disk = Inputs.recording(diskFileSystem());
  Expected<HeaderPruner> Pruner = HeaderPruner::create(
      thinPreludeFiles(resourcePath("cuda"), resourcePath("include")), *Disk);
  if (!Pruner)
    return fail(KJIT_ERROR_COMPILE, "kjit's CUDA prelude is missing: {0}",
                toString(Pruner.takeError()));
  CUDAToolkit Toolkit = CUDAToolkit::find(ToolkitEnvironment::current(), *Disk);
  ErrorOr<MemoryBufferRef> Libdevice = readLibdevice(*Disk, Toolkit.Libdevice);
  auto Made = std::make_shared<CUDAInstallation>(
      CUDAInstallation{std::move(Toolkit), std::move(*Pruner), Libdevice,
                       std::move(Environment.Bytes), std::move(Inputs)});
  std::lock_guard Lock(Mutex);
  return Latest = std::move(Made);
}
