//===- job.hpp - Compiles in the background ---------------------*- C++ -*-===//
#ifndef KJIT_CPP_JOB_HPP
#define KJIT_CPP_JOB_HPP

#include "kjit/c/job.h"
#include "kjit/cpp/module.hpp"

#include <optional>

namespace kjit {

/// A module, or why there is none.
struct CompileResult {
  Module module;
  std::optional<Error> error;

  explicit operator bool() const noexcept { return !error; }

  /// Throws the error, if there is one.
  Module get() const {
    if (error)
      throw Error(*error);
    return module;
  }
};

/// A compile that may still be running. Dropping it does not wait.
class Job : public detail::Handle<kjit_job, kjit_job_retain, kjit_job_release> {
public:
  using Handle::Handle;

  bool isDone() const { return kjit_job_is_done(handle()); }

  /// Waits, and throws what the compile would have. Any thread may call it, any
  /// number of times.
  Module get() const { return wait().get(); }

  /// The same without throwing.
  CompileResult wait() const {
    kjit_module *made = nullptr;
    if (const kjit_status status = kjit_job_wait(handle(), &made))
      return {Module(), detail::lastError(status)};
    return {Module(made), std::nullopt};
  }
};

} // namespace kjit

#endif // KJIT_CPP_JOB_HPP
