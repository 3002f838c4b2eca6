//===- ContextRegistry.h - The process's contexts of one kind ---*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CONTEXTREGISTRY_H
#define KJIT_LIB_BACKEND_CONTEXTREGISTRY_H

#include "Support/GatedLock.h"
#include "Support/Ref.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// A driver's contexts belong to the process, and so must kjit's objects for
/// them: memory that one session keeps unused has to be there for another that
/// runs out. It holds no references. Thread-safe.
template <typename Context> class ContextRegistry {
public:
  /// The first that \p Fits, or else the one that \p Make gives.
  template <typename Test, typename Maker>
  llvm::Expected<Ref<Context>> findOrAdd(Test Fits, Maker Make) {
    GatedLock Lock(Mutex);
    for (Context *Known : Live)
      if (Ref<Context> Found = Fits(*Known) ? share(*Known) : nullptr)
        return Found;
    llvm::Expected<Ref<Context>> New = Make();
    if (New)
      Live.push_back(New->get());
    return New;
  }

  llvm::SmallVector<Ref<Context>> all() {
    GatedLock Lock(Mutex);
    llvm::SmallVector<Ref<Context>> Shared;
    for (Context *Known : Live)
      if (Ref<Context> Found = share(*Known))
        Shared.push_back(std::move(Found));
    return Shared;
  }

  /// The first thing for its destructor to do.
  void remove(Context &Dying) {
    GatedLock Lock(Mutex);
    llvm::erase(Live, &Dying);
  }

private:
  /// Null if it is dying.
  static Ref<Context> share(Context &Known) {
    if (!Known.tryRetain())
      return nullptr;
    Ref<Context> Found(&Known);
    Known.Release();
    return Found;
  }

  std::mutex Mutex;
  llvm::SmallVector<Context *> Live;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CONTEXTREGISTRY_H
