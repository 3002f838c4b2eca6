//===- Session.cpp - Sessions and their caches ----------------------------===//

#include "Session.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

using namespace kjit;
using namespace kjit::python;

const Session &python::defaultSession() {
  static const auto *Default = new Session;
  return *Default;
}

Device python::openDevice(const std::string &Name) {
  const Session &In = defaultSession();
  return withoutGIL([&] { return In.device(toCString(Name)); });
}

static void create(Session *Self,
                   const std::optional<std::filesystem::path> &Folder,
                   uint64_t Limit, bool OnDisk, bool InMemory, size_t Threads) {
  new (Self) Session(SessionOptions{
      OnDisk, InMemory, Folder.value_or("").string(), Limit, Threads});
}

void python::bindSession(nb::module_ &M) {
  nb::class_<DeviceInfo>(M, "DeviceInfo", "A device that is present.")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("description", &DeviceInfo::description)
      .def_ro("arch", &DeviceInfo::arch)
      .def("__repr__", [](const DeviceInfo &D) {
        return nb::str("<kjit.DeviceInfo {}: {}, {}>")
            .format(D.name, D.description, D.arch);
      });

  nb::class_<CacheInfo>(M, "CacheInfo",
                        "What a session's cache holds, and has saved.")
      .def_prop_ro("directory",
                   [](const CacheInfo &C) {
                     return own(PyUnicode_DecodeFSDefault(C.directory.c_str()));
                   })
      .def_prop_ro("problem",
                   [](const CacheInfo &C) { return toText(C.problem); })
      .def_ro("disk_limit", &CacheInfo::diskLimit)
      .def_ro("disk_bytes", &CacheInfo::diskBytes)
      .def_ro("disk_modules", &CacheInfo::diskModules)
      .def_ro("disk_preambles", &CacheInfo::diskPreambles)
      .def_ro("memory_modules", &CacheInfo::memoryModules)
      .def_ro("memory_hits", &CacheInfo::memoryHits)
      .def_ro("disk_hits", &CacheInfo::diskHits)
      .def_ro("misses", &CacheInfo::misses)
      .def("__repr__",
           [](nb::handle Self) { return helper("_help", "show")(Self); });

  using Self = const Session &;
  nb::class_<Session>(M, "Session", "What compiles share, and their cache.")
      .def("__init__", create, nb::kw_only(), nb::arg("cache_dir") = nb::none(),
           nb::arg("cache_limit") = 0, nb::arg("disk_cache") = true,
           nb::arg("memory_cache") = true, nb::arg("threads") = 0)
      .def(
          "devices",
          [](Self S) { return withoutGIL([&] { return S.devices(); }); },
          "List the devices present. This starts every driver.")
      .def(
          "device",
          [](Self S, std::string_view Name) {
            return withoutGIL([&] { return S.device(toCString(Name)); });
          },
          nb::arg("name"), "Open 'cpu', 'cuda[:N]' or 'opencl[:P[:D]]'.")
      .def("cache_info",
           [](Self S) { return withoutGIL([&] { return S.cacheInfo(); }); })
      .def("clear_cache", [](Self S) { withoutGIL([&] { S.clearCache(); }); });
  M.def("default_session", [] { return defaultSession(); });
  M.def(
      "replace_file",
      [](const std::filesystem::path &Path, std::string_view Text) {
        withoutGIL(
            [&] { Draft(toCString(Path.native())).write(Text).commit(); });
      },
      nb::arg("path"), nb::arg("text"));
}
