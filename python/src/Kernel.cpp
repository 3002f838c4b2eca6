//===- Kernel.cpp - kjit.Kernel -------------------------------------------===//

#include "Kernel.h"
#include "Calls.h"
#include "Errors.h"
#include "Module.h"
#include "PlainCall.h"
#include "Types.h"

using namespace kjit;
using namespace kjit::python;

nb::object KernelObject::create(nb::handle Shared, size_t Index) {
  kjit_kernel *Found = nullptr;
  check(kjit_module_kernel(nb::inst_ptr<Code>(Shared)->Handle.handle(), Index,
                           &Found));
  return KernelObject{callKernel, nb::borrow(Shared),
                      Index,      nb::tuple(),
                      nb::dict(), {},
                      {},         {},
                      {},         Kernel(Found)}
      .finish();
}

nb::object KernelObject::finish() && {
  auto Own = std::make_shared<Parameters>(Handle, Bound);
  if (Speaks.Addresses)
    for (nb::handle Position : Speaks.Addresses) {
      Parameter &P = Own->All.at(nb::cast<size_t>(Position));
      P.TakesAddress = isPointer(P.For.Ty);
    }
  Table = std::move(Own);

  nb::list All;
  for (auto [Key, Value] : nb::borrow<nb::dict>(Bound))
    All.extend(nb::inst_ptr<BoundArgument>(Value)->Revisited);
  Revisited = All.empty() ? nb::object() : nb::tuple(All);
  Call = takesPlainCalls(*this) ? callPlainly : callKernel;
  return nb::cast(std::move(*this));
}

void KernelObject::addStep(const char *Method, nb::handle Keywords) {
  Steps = Steps + nb::make_tuple(nb::make_tuple(Method, Keywords));
}

void *KernelObject::address() const {
  if (nb::len(Bound))
    throw Error(
        KJIT_ERROR_USAGE,
        "'" + std::string(Handle.name()) +
            "' has bound arguments, which a call by its address would not get");
  return Handle.address();
}

static KernelObject withLaunch(KernelObject K, const LaunchKeywords &Given) {
  K.Settings.update(Given, K.Table->On);
  K.Call = callKernel;
  return K;
}

static nb::object withContract(KernelObject K, std::string_view Text) {
  K.Handle = withoutGIL([&] { return K.Handle.withContract(toCString(Text)); });
  nb::dict Keywords;
  Keywords["text"] = Text;
  K.addStep("with_contract", Keywords);
  return std::move(K).finish();
}

static nb::object inDialect(KernelObject K, nb::handle Keywords,
                            nb::handle Addresses, nb::handle Refused,
                            bool MindsEvents) {
  K.Speaks = {{},
              nb::tuple(Addresses),
              Refused.is_none() ? nb::object() : nb::borrow(Refused),
              MindsEvents};
  if (!Keywords.is_none()) {
    K.Speaks.Keywords = nb::dict();
    for (nb::handle Theirs : Keywords)
      K.Speaks.Keywords[Theirs] =
          own(PyUnicode_InternFromString(toString(Keywords[Theirs]).c_str()));
  }
  return std::move(K).finish();
}

static nb::list boundOf(const KernelObject &K) {
  nb::list Result;
  for (auto [Key, Value] : nb::borrow<nb::dict>(K.Bound)) {
    const auto &Bound = *nb::inst_ptr<BoundArgument>(Value);
    Result.append(nb::make_tuple(Bound.Name, Bound.Value));
  }
  return Result;
}

static nb::tuple reduce(const KernelObject &K) {
  nb::list Steps(K.Steps);
  for (nb::handle Pair : boundOf(K)) {
    nb::dict Keywords;
    Keywords[Pair[0]] = Pair[1];
    Steps.append(nb::make_tuple("bind", Keywords));
  }
  if (nb::dict Settings = K.Settings.asKeywords(); !Settings.empty())
    Steps.append(nb::make_tuple("using", Settings));
  if (const Dialect &D = K.Speaks; D.Addresses) {
    nb::dict Keywords;
    Keywords["keywords"] = D.Keywords ? D.Keywords : nb::none();
    Keywords["addresses"] = D.Addresses;
    Keywords["refused"] = D.Refused ? D.Refused : nb::none();
    Keywords["events"] = D.MindsEvents;
    Steps.append(nb::make_tuple("_in_dialect", Keywords));
  }
  return nb::make_tuple(helper("_pickling", "kernel"),
                        nb::make_tuple(K.Origin, K.Index, Steps));
}

static ModuleObject moduleOf(const KernelObject &K) {
  Code Own = *nb::inst_ptr<Code>(K.Origin);
  if (Own.Handle.handle() == K.Handle.module().handle())
    return ModuleObject(K.Origin);
  Own.Handle = K.Handle.module();
  return ModuleObject(nb::cast(std::move(Own)));
}

static nb::tuple paramsOf(nb::pointer_and_handle<KernelObject> K) {
  nb::list Result;
  for (const Param &P : K.p->Handle.params())
    Result.append(toPython(P, K.h));
  return nb::tuple(Result);
}

namespace {

/// An attribute that help() and `inspect` read from the class too, where they
/// would take a property for its value.
struct Description {
  const char *Helper;
  nb::object OfClass;
};

} // namespace

/// Lets Python call a kernel without a tuple, a dict or a bound method.
static void enableVectorcall(nb::handle Class) {
  nb::object Sample = nb::inst_alloc(Class);
  auto *Type = reinterpret_cast<PyTypeObject *>(Class.ptr());
  Type->tp_vectorcall_offset =
      nb::inst_ptr<char>(Sample) - reinterpret_cast<char *>(Sample.ptr());
  Type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  PyType_Modified(Type);
}

static void bindLaunches(nb::class_<KernelObject> &Class) {
  using H = nb::handle;
  auto None = nb::none();
  Class
      .def(
          "using",
          [](const KernelObject &K, H Grid, H Size, H Block, H Shared, H On,
             H WaitFor, H Outputs, H Allocator, H Wait, H Guard,
             H AllocateAll) {
            return withLaunch(K,
                              {Grid, Size, Block, Shared, On, WaitFor, Outputs,
                               Allocator, Wait, Guard, AllocateAll});
          },
          nb::kw_only(), nb::arg("grid") = None, nb::arg("size") = None,
          nb::arg("block") = None, nb::arg("shared") = None,
          nb::arg("queue") = None, nb::arg("wait_for") = None,
          nb::arg("outputs") = None, nb::arg("allocator") = None,
          nb::arg("wait") = None, nb::arg("guard") = None,
          nb::arg("allocate_all") = None,
          "Give a kernel whose calls run with these settings.")
      .def(
          "__getitem__",
          [](const KernelObject &K, H Items) {
            return withLaunch(K, LaunchKeywords::fromBrackets(Items));
          },
          "k[grid, block], which may go on with shared and queue.");
}

void python::bindKernel(nb::module_ &M) {
  // NOLINTNEXTLINE(bugprone-unused-raii): the module has it.
  nb::class_<BoundArgument>(M, "_BoundArgument", collected<BoundArgument>());
  nb::class_<Description>(M, "_Description")
      .def(
          "__get__",
          [](const Description &D, nb::handle Instance, nb::handle) {
            return Instance.is_none() ? D.OfClass
                                      : helper("_help", D.Helper)(Instance);
          },
          nb::arg("instance").none(), nb::arg("owner") = nb::none());

  using Self = const KernelObject &;
  nb::class_<KernelObject> Class(
      M, "Kernel", nb::is_final(), nb::is_weak_referenceable(),
      collected<KernelObject>(
          {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)}));
  Class.def_prop_ro("name", [](Self K) { return K.Handle.name(); })
      .def_prop_ro(
          "signature", [](Self K) { return K.Handle.signature(); }, "As in C.")
      .def_prop_ro(
          "contract", [](Self K) { return K.Handle.contract(); },
          "All that is stated of it, as one contract.")
      .def_prop_ro("params", paramsOf)
      .def_prop_ro("return_type",
                   [](nb::pointer_and_handle<KernelObject> K) {
                     return toPython(K.p->Table->Result, K.h);
                   })
      .def_prop_ro("module", moduleOf)
      .def_prop_ro(
          "is_solitary", [](Self K) { return K.Handle.isSolitary(); },
          "Whether a call is known to get by without any other thread.")
      .def_prop_ro(
          "address",
          [](Self K) {
            // Whatever lists its attributes expects no other error.
            return lookUp([&] { return toInteger(K.address()); },
                          "UnknownAttributeError");
          },
          "Of C or C++ on the CPU. It is valid while the kernel is held.")
      .def_prop_ro(
          "ctypes",
          [](nb::handle K) { return helper("_ctypes", "function_of")(K); },
          "A ctypes function, whose calls kjit does not check.")
      .def("with_contract", withContract, nb::arg("text"),
           "Give the same kernel, with these clauses in place of those it has.")
      .def("_in_dialect", inDialect, nb::kw_only(),
           nb::arg("keywords") = nb::none(), nb::arg("addresses") = nb::tuple(),
           nb::arg("refused") = nb::none(), nb::arg("events") = true)
      .def_prop_ro("_bound", boundOf)
      .def("__reduce__", reduce)
      .def("__repr__", [](Self K) {
        return nb::str("<kjit.Kernel {}>").format(K.Handle.signature());
      });
  bindLaunches(Class);
  addCallMethods(Class);
  Class.attr("__doc__") = Description{
      "doc", nb::str("A function of a module, with checked calls.")};
  Class.attr("__signature__") = Description{"signature", nb::none()};
  // The class's own name is its metaclass's attribute, and stays.
  PyDict_SetItemString(reinterpret_cast<PyTypeObject *>(Class.ptr())->tp_dict,
                       "__name__", nb::object(Class.attr("name")).ptr());
  enableVectorcall(Class);
}
