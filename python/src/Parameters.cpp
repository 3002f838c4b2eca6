//===- Parameters.cpp - A kernel's parameters, as calls look them up ------===//

#include "Parameters.h"
#include "Types.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

Parameters::Parameters(const Kernel &K, nb::handle Bound)
    : Result(K.returnType()),
      ResultType(Result.kind() == KJIT_TYPE_VOID ? nullptr : &Result.dtype()),
      On(K.module().device()), IsOnCUDA(isCUDA(On)) {
  nb::set Names;
  if (K.isSolitary())
    Calls = AreUntimed;
  for (auto [Key, Value] : nb::borrow<nb::dict>(Bound)) {
    const auto &Argument = *nb::inst_ptr<BoundArgument>(Value);
    Names.add(Argument.Name);
    // A call may have to wait for the work on any other array.
    if (PyTypeObject *Is = Py_TYPE(Argument.Value.ptr());
        Is != NDArrayClass && Is != &PyLong_Type && Is != &PyFloat_Type)
      Calls = NeedOthers;
  }
  std::vector<Param> Params = K.params();
  All.resize(Params.size());
  for (size_t I = 0; I != Params.size(); ++I) {
    const Param &Of = Params[I];
    Parameter &P = All[I];
    P.Name = Of.name().empty() ? "arg" + std::to_string(I + 1)
                               : std::string(Of.name());
    P.Key = own(PyUnicode_InternFromString(P.Name.c_str()));
    bool TakesCount =
        isPointer(Of.type()) && Of.strides().empty() &&
        (!(Of.flags() & KJIT_PARAM_SHAPED) || Of.extents().size() == 1);
    P.For = {Of.type(), Of.direction() != KJIT_DIRECTION_IN, TakesCount,
             &P.Matched, P.Name.c_str()};
    bool IsBound = Names.contains(P.Key);
    if (!Of.isFixed() && !IsBound)
      Free.push_back(&P);
    NamesPositions |= IsBound && !PyDict_Contains(Bound.ptr(), P.Key.ptr());
  }
}

const Parameter *Parameters::find(std::string_view Name) const {
  auto Found = std::ranges::find(All, Name, &Parameter::Name);
  return Found == All.end() ? nullptr : &*Found;
}
