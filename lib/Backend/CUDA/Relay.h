//===- Relay.h - Large copies of pageable memory ----------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_RELAY_H
#define KJIT_LIB_BACKEND_CUDA_RELAY_H

#include "Backend/CUDA/CUDADriver.h"

#include <mutex>

namespace kjit::cuda {

class Context;
class Stream;

/// The driver takes pageable memory through a pinned buffer on one thread,
/// whose memcpy is several times slower than the bus. This does so on several,
/// which last as long as the copy.
class Relay {
public:
  /// Copies in the order of \p On, and returns when that is done. Gives nothing
  /// if the driver should make the copy: it is small, the process has one core,
  /// or the buffers are in use or cannot be had.
  std::optional<CUresult> copy(Stream &On, char *To, const char *From,
                               size_t Bytes, bool IsToDevice);

  /// Frees the pinned memory. In a forked child, a copy may seem to be using
  /// it.
  void release(const Context &In);

  /// Under this, starting threads costs more than they gain.
  static constexpr size_t MinBytes = 8 << 20;

private:
  std::mutex Mutex;
  void *Pinned = nullptr;
};

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_RELAY_H
