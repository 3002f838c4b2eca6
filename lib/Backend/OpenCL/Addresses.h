//===- Addresses.h - Addresses for OpenCL's buffers -------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_ADDRESSES_H
#define KJIT_LIB_BACKEND_OPENCL_ADDRESSES_H

#include "Backend/OpenCL/CLDriver.h"

#include <atomic>

namespace kjit::opencl {

// Views, overlap, copies and staging all reckon with addresses, and a cl_mem
// has none. So each one that kjit holds gets a range of numbers that are not
// valid on the host, and only this back end turns them back.

/// The largest buffer that has room.
inline constexpr size_t MaxBufferBytes = size_t(1) << 40;

/// Gives the first address of \p Buffer, which is the same while any hold on it
/// lasts.
llvm::Expected<void *> holdBuffer(Owned<CLMem> Buffer, CLContext In,
                                  size_t Bytes);
/// Ends one hold.
void dropBuffer(void *Address);

struct Location {
  /// Null if there is no such address.
  CLMem Buffer = nullptr;
  size_t Offset = 0;
  size_t BufferBytes = 0;
  /// Unlike the handle, it is never used for another buffer. 0 for none.
  uint64_t Serial = 0;
};

/// Finds \p Address among the buffers of \p In, where it may lie just past the
/// end. It takes no lock.
Location locate(const void *Address, CLContext In);

/// Notes that the caller has been given the handle of the buffer that has
/// \p Address, and so may have retained it.
void markShared(const void *Address);
bool isShared(const void *Address);

/// Null if no buffer has \p Address.
CLContext contextOfAddress(const void *Address);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_ADDRESSES_H
