//===- Result.cpp - What run() and explain() give -------------------------===//

#include "Array.h"
#include "Errors.h"
#include "Invocation.h"
#include "Session.h"
#include "Types.h"
#include "Values.h"

using namespace kjit;
using namespace kjit::python;

namespace {

/// kjit.Result
struct ResultObject {
  nb::object Value, Outputs;
  Event Done;

  References<2> references() const { return {Value, Outputs}; }
};

} // namespace

nb::object python::structureOf(const KernelObject &K, const char *Name,
                               const kjit_dtype &Element) {
  if (Element.kind < KJIT_TYPE_ARRAY || Element.kind > KJIT_TYPE_UNION)
    return {};
  const Parameter *P = K.Table->find(Name);
  if (P && P->OfOutput)
    return P->OfOutput;
  Type Declared = innermost(P ? P->For.Ty : K.Handle.typeOf(Name));
  nb::object Result =
      Declared.size() == Element.size ? toNumPyType(Declared) : nb::object();
  if (P)
    P->OfOutput = Result;
  return Result;
}

/// The caller's own object for an output, if there is one.
static nb::handle findGiven(Invocation &Call, std::string_view Name,
                            nb::handle Key, const kjit_arg &Layout) {
  for (size_t I = 0; I != Call.sources().size(); ++I) {
    const kjit_arg &Arg = Call.arguments()[I];
    if (Call.sources()[I].Name == Name && Arg.kind != KJIT_ARG_OMITTED)
      return isArray(Arg) ? Call.sources()[I].Value : nullptr;
  }
  // A kernel may swap rows, so these go by their addresses.
  if (Call.frame().hasNotes() && Name.find_first_of(".[") != Name.npos)
    for (const auto &[Address, Object] : Call.frame().notes().Inner)
      if (Address == Layout.value.pointer)
        return Object;
  if (PyObject *Found = PyDict_GetItem(Call.K.Bound.ptr(), Key.ptr()))
    if (auto *Bound = nb::inst_ptr<BoundArgument>(Found); Bound->IsArray)
      return Bound->Value;
  return {};
}

/// What keeps the memory of a part or a row that findGiven() has not found.
static nb::object allOwners(Invocation &Call) {
  nb::list Owners = Call.frame().kept();
  Owners.append(Call.K.Bound);
  for (const Invocation::Source &S : Call.sources())
    Owners.append(nb::handle(S.Value));
  return Owners;
}

static nb::object toOutput(Invocation &Call, const char *Name, nb::handle Key,
                           bool IsWhole, kjit_array *Made) {
  const kjit_arg &Layout = *kjit_array_layout(Made);
  nb::object Owner;
  if (Call.frame().hasNotes())
    for (const Frame::Notes::Allocation &Given : Call.frame().notes().Allocated)
      if (Given.Name == Name) {
        if (Given.IsOutput)
          return Given.Memory;
        Owner = Given.Memory;
      }
  if (!Owner)
    if (nb::handle Given = findGiven(Call, Name, Key, Layout))
      return nb::borrow(Given);
  if (!Owner && !IsWhole)
    Owner = allOwners(Call);
  ArrayObject Output{std::move(Owner), structureOf(Call.K, Name, Layout.type),
                     detail::share<Array>(Made)};
  return Layout.kind == KJIT_ARG_HOST_ARRAY ? Output.inNumPy()
                                            : nb::cast(std::move(Output));
}

nb::object python::toResult(Invocation &Call, kjit_result *Made) {
  const Parameters &Table = *Call.K.Table;
  nb::dict Outputs;
  for (size_t I = 0, End = kjit_result_num_outputs(Made); I != End; ++I) {
    const char *Name = kjit_result_output_name(Made, I);
    const Parameter *P = Table.find(Name);
    nb::object Key = P ? P->Key : nb::str(Name);
    Outputs[Key] = toOutput(Call, Name, Key, P, kjit_result_output(Made, I));
  }
  return nb::cast(ResultObject{
      toPython(Table.Result, kjit_result_value(Made), Call.frame().Owner),
      std::move(Outputs), detail::share<Event>(kjit_result_event(Made))});
}

nb::object python::toPlan(Plan Made) { return nb::cast(std::move(Made)); }

static nb::object findOutput(const ResultObject &R, const nb::str &Name) {
  return lookUp([&] {
    if (PyObject *Found = PyDict_GetItem(R.Outputs.ptr(), Name.ptr()))
      return nb::borrow(Found);
    throw Error(KJIT_ERROR_USAGE, "there is no output '" + toString(Name) +
                                      "' among " +
                                      toString(nb::list(R.Outputs)));
  });
}

static nb::object findInPlan(const Plan &P, std::string_view Name) {
  kjit_arg Found = lookUp([&] { return P.find(toCString(Name)); });
  if (Found.kind == KJIT_ARG_VALUE)
    return nb::int_(Found.value.i64);
  return nb::make_tuple(toTuple(Found.shape, Found.rank),
                        toTuple(Found.strides, Found.rank));
}

void python::bindResult(nb::module_ &M) {
  nb::class_<ResultObject>(M, "Result", "What Kernel.run gives.",
                           collected<ResultObject>())
      .def_ro("value", &ResultObject::Value, "What the kernel returned.")
      .def_ro("outputs", &ResultObject::Outputs,
              "The arrays that it may write, by name.")
      .def_prop_ro(
          "event",
          [](const ResultObject &R) { return EventObject{{}, R.Done}; },
          "Done when the kernel is.")
      .def("__getitem__", findOutput)
      .def("__iter__",
           [](const ResultObject &R) { return nb::iter(R.Outputs); })
      .def("__getstate__",
           [](const ResultObject &R) {
             withoutGIL([&] { R.Done.wait(); });
             return nb::make_tuple(R.Value, R.Outputs);
           })
      .def("__setstate__",
           [](ResultObject *R, const nb::tuple &State) {
             new (R) ResultObject{State[0], State[1],
                                  openDevice("cpu").queue().record()};
           })
      .def("__repr__", [](const ResultObject &R) {
        return nb::str("<kjit.Result value={!r}, outputs={!r}>")
            .format(R.Value, R.Outputs);
      });

  nb::class_<Plan>(M, "Plan", "What Kernel.run would do.")
      .def_prop_ro("text", &Plan::text)
      .def_prop_ro("grid",
                   [](const Plan &P) { return toPython(P.geometry().grid); })
      .def_prop_ro("block",
                   [](const Plan &P) { return toPython(P.geometry().block); })
      .def_prop_ro(
          "size", [](const Plan &P) { return toPython(P.geometry().size); },
          "In place of the grid and block, where OpenCL chooses those.")
      .def_prop_ro("shared", [](const Plan &P) { return P.geometry().shared; })
      .def("__getitem__", findInPlan,
           "An integer, or an array's (shape, strides in bytes).")
      .def("__contains__",
           [](const Plan &P, std::string_view Name) {
             kjit_arg Found;
             return kjit_plan_find(P.handle(), toCString(Name).c_str(),
                                   &Found) == KJIT_OK;
           })
      .def("__repr__", &Plan::text);
}
