//===- session.hpp - Compiling ----------------------------------*- C++ -*-===//
#ifndef KJIT_CPP_SESSION_HPP
#define KJIT_CPP_SESSION_HPP

#include "kjit/c/session.h"
#include "kjit/cpp/module.hpp"

namespace kjit {

/// A source file or header in memory. See kjit_source.
struct Source {
  std::string name;
  std::string text;
};

/// A function or variable of the host, for CPU code to link against.
struct Symbol {
  template <class T>
  Symbol(std::string linkName, T *object)
      : name(std::move(linkName)),
        address(const_cast<void *>(reinterpret_cast<const void *>(object))) {}

  std::string name;
  void *address;
};

/// See kjit_contract.
struct Contract {
  std::string kernel;
  std::string text;
};

/// See kjit_compile_options. An empty string is a default.
struct CompileOptions {
  std::string device;
  std::string lang;
  std::string arch;
  kjit_output output = KJIT_OUTPUT_CALLABLE;
  std::vector<std::string> flags;
  std::vector<Source> headers;
  std::vector<std::string> kernels;
  std::vector<std::string> globals;
  std::vector<std::string> constants;
  std::vector<Symbol> symbols;
  std::vector<Module> imports;
  /// For every kernel that it fits. `contracts` override it.
  std::string contract;
  std::vector<Contract> contracts;
  /// In place of `device`: the very context to load the module in.
  Device context;
};

/// See kjit_device_info.
struct DeviceInfo {
  std::string name;
  std::string description;
  std::string arch;
};

namespace detail {

inline const char *toC(const std::string &text) { return text.c_str(); }
inline kjit_module *toC(const Module &module) { return module.handle(); }
inline kjit_symbol toC(const Symbol &symbol) {
  return {symbol.name.c_str(), symbol.address};
}
inline kjit_contract toC(const Contract &contract) {
  return {contract.kernel.c_str(), contract.text.c_str()};
}
inline kjit_source toC(const Source &source) {
  return {source.name.c_str(), source.text.data(), source.text.size()};
}

template <class T> auto toC(const std::vector<T> &items) {
  std::vector<decltype(toC(items.front()))> result;
  result.reserve(items.size());
  for (const T &item : items)
    result.push_back(toC(item));
  return result;
}

} // namespace detail

/// Compiles modules, from any number of threads at once.
class Session : public detail::Handle<kjit_session, kjit_session_retain,
                                      kjit_session_release> {
public:
  using Handle::Handle;
  Session() : Handle(create()) {}

  Module compile(std::string_view source,
                 const CompileOptions &options = {}) const {
    const kjit_source unnamed = {nullptr, source.data(), source.size()};
    return compile(&unnamed, 1, options);
  }

  /// Compiles and links named sources as one module.
  Module compileFiles(const std::vector<Source> &sources,
                      const CompileOptions &options = {}) const {
    return compile(detail::toC(sources).data(), sources.size(), options);
  }

  std::vector<DeviceInfo> devices() const {
    std::vector<DeviceInfo> result(kjit_session_num_devices(handle()));
    for (size_t i = 0; i != result.size(); ++i) {
      kjit_device_info info{};
      info.struct_size = sizeof info;
      check(kjit_session_device(handle(), i, &info));
      result[i] = {info.name, info.description, info.arch};
    }
    return result;
  }

  /// Opens "cpu", "cuda[:N]" or "opencl[:P[:D]]". See
  /// kjit_session_open_device().
  Device device(const std::string &name) const {
    kjit_device *opened = nullptr;
    check(kjit_session_open_device(handle(), name.c_str(), &opened));
    return Device(opened);
  }

private:
  static kjit_session *create() {
    kjit_session *session = nullptr;
    check(kjit_session_create(&session));
    return session;
  }

  Module compile(const kjit_source *sources, size_t count,
                 const CompileOptions &options) const {
    const auto flags = detail::toC(options.flags);
    const auto headers = detail::toC(options.headers);
    const auto kernels = detail::toC(options.kernels);
    const auto globals = detail::toC(options.globals);
    const auto constants = detail::toC(options.constants);
    const auto symbols = detail::toC(options.symbols);
    const auto imports = detail::toC(options.imports);
    auto contracts = detail::toC(options.contracts);
    if (!options.contract.empty())
      contracts.insert(contracts.begin(), {nullptr, options.contract.c_str()});
    // clang-format off
    const kjit_compile_options c = {
        sizeof c,
        options.device.c_str(), options.lang.c_str(), options.arch.c_str(),
        options.output,
        flags.data(),     flags.size(),
        headers.data(),   headers.size(),
        kernels.data(),   kernels.size(),
        globals.data(),   globals.size(),
        constants.data(), constants.size(),
        symbols.data(),   symbols.size(),
        imports.data(),   imports.size(),
        contracts.data(), contracts.size(),
        options.context.handle()};
    // clang-format on
    kjit_module *module = nullptr;
    check(kjit_compile(handle(), sources, count, &c, &module));
    return Module(module);
  }
};

} // namespace kjit

#endif // KJIT_CPP_SESSION_HPP
