//===- Backend.h - What every kind of device can do -------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_BACKEND_H
#define KJIT_LIB_BACKEND_BACKEND_H

#include "Artifact/Artifact.h"
#include "Backend/DeviceContext.h"
#include "Backend/Launcher.h"
#include "llvm/ADT/StringMap.h"

#include <optional>

namespace kjit {

/// How a kernel is started: on the CPU through its thunk, else by a launcher.
struct EntryPoint {
  using ThunkFn = void(void *Kernel, void **Args, void *Result);

  void *Address = nullptr;
  ThunkFn *Thunk = nullptr;
  std::unique_ptr<Launcher> Launch;
};

/// An Artifact's image, on a device. Destroying it unloads it, once the work
/// that uses it is done.
class LoadedImage {
public:
  virtual ~LoadedImage() = default;

  virtual llvm::Expected<EntryPoint> entryPoint(const Signature &Kernel) = 0;
  /// In the device's memory.
  virtual llvm::Expected<void *> variable(const std::string &Symbol) = 0;
  /// What another image links against under this name, or null.
  virtual void *findExport(llvm::StringRef) const { return nullptr; }
  virtual DeviceContext &context() const { return DeviceContext::host(); }
};

/// What is bound at load, and so is never part of an Artifact.
struct Imports {
  llvm::StringMap<void *> Symbols;
  std::vector<std::shared_ptr<LoadedImage>> Images;

  bool empty() const { return Symbols.empty() && Images.empty(); }
};

class Device {
public:
  virtual ~Device() = default;

  virtual Target target() const = 0;
  /// The one that an image loaded on this thread would be in.
  virtual llvm::Expected<Ref<DeviceContext>> context() = 0;
  /// Links the image and runs its constructors.
  virtual llvm::Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                                            Imports From) = 0;
};

/// See kjit_device_info.
struct DeviceInfo {
  std::string Name;
  std::string Description;
  std::string Arch;
};

/// One kind of device. It touches no driver until it is asked to. Thread-safe.
class Backend {
public:
  virtual ~Backend() = default;

  /// Empty if the driver is absent.
  virtual std::vector<DeviceInfo> devices() = 0;
  /// Without \p Index, the device that the calling thread is using.
  virtual llvm::Expected<std::shared_ptr<Device>>
  open(std::optional<unsigned> Index) = 0;
};

std::unique_ptr<Backend> createCPUBackend();
std::unique_ptr<Backend> createCUDABackend();

} // namespace kjit

#endif // KJIT_LIB_BACKEND_BACKEND_H
