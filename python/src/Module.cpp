//===- Module.cpp - kjit.Module -------------------------------------------===//

#include "Module.h"
#include "Errors.h"
#include "Kernel.h"
#include "Tokens.h"
#include "Values.h"

#include <nanobind/stl/filesystem.h>

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

static nb::object kernelAt(const ModuleObject &M, size_t Index) {
  nb::int_ Key(Index);
  if (!M.Kernels.contains(Key))
    M.Kernels[Key] = KernelObject::create(M.Shared, Index);
  return M.Kernels[Key];
}

static nb::object findKernel(const ModuleObject &M, const nb::str &Name) {
  if (!M.Kernels.contains(Name)) {
    Kernel Found = M.handle().kernel(toCString(toString(Name)));
    std::vector<Kernel> All = M.handle().kernels();
    M.Kernels[Name] =
        kernelAt(M, std::ranges::find(All, Found.handle(), &Kernel::handle) -
                        All.begin());
  }
  return M.Kernels[Name];
}

/// Kernels come first. Otherwise a new attribute would break the programs that
/// have a kernel of its name.
static PyObject *getAttribute(PyObject *Self, PyObject *Name) try {
  if (!nb::inst_ready(Self))
    return PyObject_GenericGetAttr(Self, Name);
  const auto &M = *nb::inst_ptr<ModuleObject>(Self);
  if (PyObject *Known = PyDict_GetItemWithError(M.Kernels.ptr(), Name))
    return Py_NewRef(Known);
  std::string Text = toString(Name), Why;
  if (Text.starts_with("__") && Text.ends_with("__"))
    return PyObject_GenericGetAttr(Self, Name);
  try {
    return findKernel(M, nb::borrow<nb::str>(Name)).release().ptr();
  } catch (const Error &E) {
    Why = E.what();
  }
  if (findAttribute(nb::handle(Self).type(), Text.c_str()))
    return PyObject_GenericGetAttr(Self, Name);
  PyErr_SetObject(helper("_errors", "UnknownAttributeError").ptr(),
                  toText(Why).ptr());
  return nullptr;
} catch (const std::exception &) {
  setErrorFromException();
  return nullptr;
}

static nb::tuple kernelsOf(const ModuleObject &M) {
  nb::list All;
  for (size_t I = 0; I != kjit_module_num_kernels(M.handle().handle()); ++I)
    All.append(kernelAt(M, I));
  return nb::tuple(All);
}

static nb::list namesOf(const ModuleObject &M) {
  nb::list Names;
  for (const Kernel &K : M.handle().kernels())
    Names.append(K.name());
  return Names;
}

/// A name that several overloads have counts too.
static bool contains(const ModuleObject &M, const nb::str &Name) {
  try {
    return findKernel(M, Name).is_valid();
  } catch (const Error &) {
    return PySequence_Contains(namesOf(M).ptr(), Name.ptr()) == 1;
  }
}

static nb::object findConstant(const ModuleObject &M, std::string_view Name) {
  kjit_arg Found = lookUp([&] { return M.handle().constant(toCString(Name)); });
  if (Found.kind == KJIT_ARG_POINTER)
    return makePointer(Found.value.pointer, Found.type, M.Shared);
  return numberToPython(Found.type, Found.value.pointer);
}

static nb::bytes save(const Module &M) {
  std::string Bytes = withoutGIL([&] { return M.save(); });
  return nb::bytes(Bytes.data(), Bytes.size());
}

static nb::tuple reduceCode(const Code &C) {
  if (nb::len(C.Symbols))
    throw nb::type_error("cannot pickle a module that has symbols: they are "
                         "addresses in this process");
  return nb::make_tuple(helper("_pickling", "code"),
                        nb::make_tuple(save(C.Handle), C.Handle.deviceName(),
                                       bool(C.Handle.device()), C.LinkerFlags,
                                       C.Imports));
}

static void bindTiming(nb::module_ &M) {
  static constexpr const char *Results[] = {"off", "miss", "memory hit",
                                            "disk hit"};
  static constexpr const char *Uses[] = {"none", "built", "reused"};
  nb::class_<Timing>(M, "Timing",
                     "Where the time to make a module went, in seconds.")
      .def_prop_ro("cache_result",
                   [](const Timing &T) { return Results[T.cacheResult]; })
      .def_prop_ro("preamble_use",
                   [](const Timing &T) { return Uses[T.preambleUse]; })
      .def_ro("total", &Timing::total)
      .def_ro("device", &Timing::device)
      .def_ro("cache", &Timing::cache)
      .def_ro("preamble", &Timing::preamble)
      .def_ro("frontend", &Timing::frontend)
      .def_ro("optimize", &Timing::optimize)
      .def_ro("codegen", &Timing::codegen)
      .def_ro("load", &Timing::load)
      .def("__repr__",
           [](nb::handle Self) { return helper("_help", "show")(Self); });
}

void python::bindModule(nb::module_ &M) {
  bindTiming(M);
  nb::class_<Code>(M, "Code", collected<Code>())
      .def("module", [](nb::object C) { return ModuleObject(std::move(C)); })
      .def("kernel", KernelObject::create, nb::arg("index"))
      .def("__reduce__", reduceCode);

  using Self = const ModuleObject &;
  M.def("code_of", [](Self Of) { return Of.Shared; }, nb::arg("module"));
  nb::class_<ModuleObject>(
      M, "Module",
      "Compiled code with variables of its own. Its kernels are its "
      "attributes.",
      nb::is_final(), nb::is_weak_referenceable(),
      collected<ModuleObject>(
          {Py_tp_getattro, reinterpret_cast<void *>(getAttribute)}))
      .def("__getitem__",
           [](Self Of, const nb::str &Name) {
             return lookUp([&] { return findKernel(Of, Name); });
           })
      .def("__contains__", contains)
      .def("__iter__", [](Self Of) { return nb::iter(namesOf(Of)); })
      .def("__dir__",
           [](nb::pointer_and_handle<ModuleObject> Of) {
             return own(PyObject_Dir(Of.h.type().ptr())) + namesOf(*Of.p);
           })
      .def_prop_ro("kernels", kernelsOf, "In source order.")
      .def_prop_ro(
          "globals", [](Self Of) { return globalsOf(Of.Shared); },
          "Its variables, by name.")
      .def_prop_ro(
          "device",
          [](Self Of) {
            return Of.handle().device() ? nb::cast(Of.handle().device())
                                        : nb::none();
          },
          "None if it is not loaded.")
      .def_prop_ro(
          "is_checked", [](Self Of) { return Of.handle().isChecked(); },
          "Whether it was compiled with `check`.")
      .def_prop_ro(
          "text", [](Self Of) { return toText(Of.handle().text()); },
          "The IR or assembly that the compile asked for.")
      .def_prop_ro(
          "diagnostics",
          [](Self Of) { return toPython(Of.handle().diagnostics()); },
          "The warnings of the compile, with their notes.")
      .def_prop_ro("timing", [](Self Of) { return Of.handle().timing(); })
      .def("constant", findConstant, nb::arg("name"),
           "Give one of the compile's `constants`.")
      .def(
          "save", [](Self Of) { return save(Of.handle()); },
          "Give an artifact, for load_artifact.")
      .def(
          "save_file",
          [](Self Of, const std::filesystem::path &To) {
            withoutGIL([&] { Of.handle().saveFile(toCString(To.native())); });
          },
          nb::arg("path"),
          "Write an artifact. The file is replaced whole or not at all.")
      .def(
          "__eq__",
          [](Self A, Self B) {
            return A.handle().handle() == B.handle().handle();
          },
          nb::is_operator())
      .def("__hash__", [](Self Of) { return toInteger(Of.handle().handle()); })
      .def("__reduce__",
           [](Self Of) {
             return nb::make_tuple(helper("_pickling", "module"),
                                   nb::make_tuple(Of.Shared));
           })
      .def("__repr__", [](Self Of) {
        return nb::str("<kjit.Module on {}: {}>")
            .format(Of.handle().deviceName(),
                    nb::str(", ").attr("join")(namesOf(Of)));
      });
}
