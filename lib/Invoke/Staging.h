//===- Staging.h - Host arrays, copied for one GPU call ---------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_STAGING_H
#define KJIT_LIB_INVOKE_STAGING_H

#include "Invoke/Call.h"

namespace kjit {

/// Each host array has a mirror on the device, with the same strides. Arrays
/// that overlap on the host do so there as well, so one may be passed twice.
/// The memory is the device's pool's, and so is kept between calls.
class Staging {
public:
  struct Mirror {
    const ArrayUse *Of;
    Span Bytes;
    enum { Nothing, Elements, Zeros } StartsWith = Nothing;
    bool IsCopiedBack = false;
    char *Device = nullptr;
    /// The same place, as the kernel is to get it.
    char *Passed = nullptr;

    uintptr_t begin() const {
      return reinterpret_cast<uintptr_t>(Of->Data) + Bytes.Begin;
    }
    uintptr_t end() const { return begin() + Bytes.size(); }
  };

  /// Decides what is copied, and touches no device.
  explicit Staging(const Call &C);

  /// In the order of the call's arrays.
  llvm::ArrayRef<Mirror> mirrors() const { return Mirrors; }
  /// Whether the call has to wait for the kernel.
  bool isAwaited() const;

  llvm::Error allocate(Queue &Q);
  /// Where the kernel sees \p A, once the mirrors are allocated.
  char *addressOf(const ArrayUse &A) const;
  llvm::Error upload(Queue &Q);
  /// Fails if the kernel wrote to a margin of KJIT_LAUNCH_GUARD.
  llvm::Error checkMargins(Queue &Q) const;
  /// Pointers to mirrors in what comes back become pointers to the host arrays.
  llvm::Error download(Queue &Q);

private:
  /// The union of arrays that overlap.
  struct Range {
    llvm::MutableArrayRef<Mirror *> Members;
    const Mirror *Last;
    Ref<Buffer> Memory;
    /// What follows the first margin.
    Ref<Buffer> Inner = nullptr;

    const Mirror &first() const { return *Members.front(); }
    size_t bytes() const { return Last->end() - first().begin(); }
    char *device() const { return first().Device + first().Bytes.Begin; }
  };

  void dropRepeatedCopies(const Range &R);
  llvm::Error refuseOverrun(const Mirror &M, const char *Changed) const;

  const Call &C;
  size_t Margin;
  llvm::SmallVector<Mirror, 8> Mirrors;
  llvm::SmallVector<Mirror *, 8> ByAddress;
  llvm::SmallVector<Range, 8> Ranges;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_STAGING_H
