//===- Staging.h - Host arrays, copied for one GPU call ---------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_STAGING_H
#define KJIT_LIB_INVOKE_STAGING_H

#include "Backend/DeviceContext.h"
#include "llvm/ADT/SmallVector.h"

namespace kjit {

struct HostArray {
  /// The parameter that it is passed for.
  size_t Param;
  char *Host;
  size_t Bytes;
  bool IsWritten;
  /// Its copy. Staging::upload() sets this.
  void *Device = nullptr;
};

/// Arrays that overlap on the host overlap on the device as well, so that one
/// array may be passed twice.
class Staging {
public:
  /// With \p Guarded, each copy lies between margins that findOverrun() checks.
  Staging(DeviceContext &Memory, llvm::MutableArrayRef<HostArray> Arrays,
          bool Guarded)
      : Memory(Memory), Arrays(Arrays), Margin(Guarded ? GuardBytes : 0) {}
  Staging(const Staging &) = delete;

  llvm::Error upload();
  /// Copies the written arrays back.
  llvm::Error download();

  struct Overrun {
    const HostArray *Array;
    /// Of the first byte that changed, from the start of the array.
    int64_t Offset;
  };
  llvm::Expected<std::optional<Overrun>> findOverrun();

private:
  /// The union of arrays that overlap.
  struct Range {
    const HostArray *First, *Last;
    size_t DeviceOffset = 0;

    char *end() const { return Last->Host + Last->Bytes; }
    size_t bytes() const { return end() - First->Host; }
  };

  static constexpr size_t GuardBytes = 16 << 10;

  DeviceContext &Memory;
  llvm::MutableArrayRef<HostArray> Arrays;
  size_t Margin;
  llvm::SmallVector<Range> Ranges;
  Ref<kjit::Buffer> Block;
  char *Buffer = nullptr;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_STAGING_H
