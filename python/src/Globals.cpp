//===- Globals.cpp - A module's variables ---------------------------------===//

#include "Errors.h"
#include "Frame.h"
#include "Module.h"
#include "Types.h"
#include "Values.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

namespace {

/// kjit.Global
struct GlobalObject {
  /// Its Code.
  nb::object Owner;
  Global Handle;

  References<1> references() const { return {Owner}; }
};

} // namespace

nb::object python::globalsOf(nb::handle Shared) {
  nb::dict Result;
  for (const Global &G : nb::inst_ptr<Code>(Shared)->Handle.globals())
    Result[toText(G.name())] = GlobalObject{nb::borrow(Shared), G};
  return own(PyDictProxy_New(Result.ptr()));
}

static nb::object get(const GlobalObject &G) {
  Type T = G.Handle.type(), Element = stripArrays(T);
  size_t Count = Element.size() ? T.size() / Element.size() : 1;
  Frame F;
  char *Bytes = F.allocate<char>(T.size());
  check(withoutGIL([&] {
    return kjit_global_read(G.Handle.handle(), &Element.dtype(), Bytes, Count);
  }));
  Device On = nb::inst_ptr<Code>(G.Owner)->Handle.device();
  return toPython(T, Bytes, G.Owner, On.name() == "cpu");
}

static bool mayPoint(Type T) {
  T = stripArrays(T);
  return isPointer(T) ||
         std::ranges::any_of(T.fields(), mayPoint, &Field::type);
}

static void set(const GlobalObject &G, nb::handle Value) {
  Type T = G.Handle.type();
  Frame F(G.Owner);
  kjit_arg Arg;
  try {
    Arg = F.read(Value, {T});
  } catch (const Error &E) {
    throw Error(E.status(), "cannot set '" + std::string(G.Handle.name()) +
                                "': it is '" + std::string(T.name()) +
                                "', but " + E.what());
  }
  check(withoutGIL([&] { return kjit_global_write(G.Handle.handle(), &Arg); }));
  if (!mayPoint(T))
    return;
  // The variable points into these from now on.
  nb::list Owners = F.kept();
  Owners.append(Value);
  nb::inst_ptr<Code>(G.Owner)->Pointees[toText(G.Handle.name())] = Owners;
}

void python::bindGlobals(nb::module_ &M) {
  using Self = const GlobalObject &;
  nb::class_<GlobalObject>(M, "Global", "A variable of a module.",
                           collected<GlobalObject>())
      .def_prop_ro("name", [](Self G) { return G.Handle.name(); })
      .def_prop_ro("type",
                   [](Self G) { return toPython(G.Handle.type(), G.Owner); })
      .def_prop_ro(
          "address", [](Self G) { return toInteger(G.Handle.address()); },
          "In the memory of the module's device.")
      .def("get", get, "Give a copy of its value.")
      .def(
          "set", set, nb::arg("value").none(),
          "Set it, checked like an argument. An array sets its first elements.")
      .def("__repr__", [](Self G) {
        return nb::str("<kjit.Global {}: {}>")
            .format(G.Handle.name(), G.Handle.type().name());
      });
}
