//===- module.hpp - Compiled code and its variables -------------*- C++ -*-===//
#ifndef KJIT_CPP_MODULE_HPP
#define KJIT_CPP_MODULE_HPP

#include "kjit/c/artifact.h"
#include "kjit/c/module.h"
#include "kjit/cpp/cache.hpp"
#include "kjit/cpp/device.hpp"
#include "kjit/cpp/kernel.hpp"

namespace kjit {

class Global;

/// The result of a compile. It is unloaded with its last Kernel or Global.
class Module : public detail::Handle<kjit_module, kjit_module_retain,
                                     kjit_module_release> {
public:
  using Handle::Handle;

  std::string_view deviceName() const {
    return kjit_module_device_name(handle());
  }
  /// Null if it is not loaded.
  Device device() const {
    return detail::share<Device>(kjit_module_device(handle()));
  }
  bool isChecked() const { return kjit_module_is_checked(handle()); }
  /// The IR or assembly that CompileOptions::output asked for.
  std::string_view text() const { return kjit_module_text(handle()); }
  /// The warnings of the compile, with their notes.
  std::vector<Diagnostic> diagnostics() const {
    return detail::copyDiagnostics(kjit_module_diagnostics(handle()));
  }

  Timing timing() const {
    kjit_timing t{};
    t.struct_size = sizeof t;
    check(kjit_module_timing(handle(), &t));
    return {t.cache_result, t.preamble_use, t.total,    t.device,  t.cache,
            t.preamble,     t.frontend,     t.optimize, t.codegen, t.load};
  }

  /// The bytes of an artifact, for Session::load(). See kjit_module_save().
  std::string save() const {
    void *bytes = nullptr;
    size_t size = 0;
    check(kjit_module_save(handle(), &bytes, &size));
    const std::unique_ptr<void, void (*)(void *)> owner(bytes, kjit_free);
    return std::string(static_cast<const char *>(bytes), size);
  }
  void saveFile(const std::string &path) const {
    check(kjit_module_save_file(handle(), path.c_str()));
  }

  /// Finds a kernel by its source name: `f`, `ns::f(int)`, `sum<float, 4>`.
  Kernel kernel(const std::string &name) const {
    kjit_kernel *found = nullptr;
    check(kjit_module_find_kernel(handle(), name.c_str(), &found));
    return Kernel(found);
  }

  std::vector<Kernel> kernels() const {
    std::vector<Kernel> result(kjit_module_num_kernels(handle()));
    for (size_t i = 0; i != result.size(); ++i) {
      kjit_kernel *found = nullptr;
      check(kjit_module_kernel(handle(), i, &found));
      result[i] = Kernel(found);
    }
    return result;
  }

  Global global(const std::string &name) const;
  std::vector<Global> globals() const;

  /// One of CompileOptions::constants, as an argument that is valid while the
  /// module is.
  kjit_arg constant(const std::string &name) const {
    kjit_arg value{};
    check(kjit_module_find_constant(handle(), name.c_str(), &value));
    return value;
  }
};

/// Whether \p bytes start as what Module::save() gives does, in any release.
inline bool isArtifact(std::string_view bytes) {
  return kjit_is_artifact(bytes.data(), bytes.size());
}

/// A variable of a module, which it keeps alive.
class Global {
public:
  const kjit_global *handle() const { return global_; }
  std::string_view name() const { return kjit_global_name(global_); }
  Type type() const { return Type(kjit_global_type(global_)); }
  /// In the memory of the module's device.
  void *address() const { return kjit_global_address(global_); }

  /// Sets it, checked like an argument. An array sets its first elements.
  template <class T> void set(T &&value) const {
    const kjit_arg arg = toArg(value);
    check(kjit_global_write(global_, &arg));
  }

  template <class T> T get() const {
    return detail::receive<T>([&](const kjit_dtype *type, void *out) {
      return kjit_global_read(global_, type, out, 1);
    });
  }

  /// Reads every element of an array.
  template <class T> std::vector<T> getAll() const {
    static constexpr kjit_dtype element = dtypeOf<T>();
    size_t count = 1;
    for (Type t = type(); t.kind() == KJIT_TYPE_ARRAY; t = t.element())
      count *= t.count();
    std::vector<T> values(count);
    check(kjit_global_read(global_, &element, values.data(), count));
    return values;
  }

private:
  friend class Module;
  Global(Module owner, const kjit_global *global)
      : owner_(std::move(owner)), global_(global) {}

  Module owner_;
  const kjit_global *global_;
};

inline Module Kernel::module() const {
  return detail::share<Module>(kjit_kernel_module(handle()));
}

inline Global Module::global(const std::string &name) const {
  const kjit_global *found = nullptr;
  check(kjit_module_find_global(handle(), name.c_str(), &found));
  return Global(*this, found);
}

inline std::vector<Global> Module::globals() const {
  std::vector<Global> result;
  while (const kjit_global *g = kjit_module_global(handle(), result.size()))
    result.push_back(Global(*this, g));
  return result;
}

} // namespace kjit

#endif // KJIT_CPP_MODULE_HPP
