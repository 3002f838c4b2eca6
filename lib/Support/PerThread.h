//===- PerThread.h - Thread-local state that outlasts exit() ----*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_PERTHREAD_H
#define KJIT_LIB_SUPPORT_PERTHREAD_H

#include <pthread.h>

namespace kjit {

/// The calling thread's \p T, made on first use and destroyed when it ends.
///
/// exit() destroys a `thread_local` before it runs the host's static
/// destructors, and those may call kjit. A pthread key outlasts them.
template <typename T> T &perThread() {
  static const pthread_key_t Key = [] {
    pthread_key_t New;
    pthread_key_create(&New, [](void *Own) { delete static_cast<T *>(Own); });
    return New;
  }();
  auto *Own = static_cast<T *>(pthread_getspecific(Key));
  if (!Own)
    pthread_setspecific(Key, Own = new T);
  return *Own;
}

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_PERTHREAD_H
