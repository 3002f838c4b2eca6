//===- Calls.cpp - The methods that take a kernel's arguments -------------===//

#include "Calls.h"
#include "Errors.h"
#include "Invocation.h"
#include "Values.h"

using namespace kjit;
using namespace kjit::python;

NB_INLINE static nb::object call(nb::handle Self, const KernelObject &K,
                                 CallArguments Given) {
  Invocation Call(Self, K, Given, Invocation::ToRun);
  const kjit_dtype *Returns = K.Table->ResultType;
  void *Value = Returns ? Call.frame().allocate<char>(Returns->size) : nullptr;
  Call.perform([&](const kjit_arg *Args, size_t Count, const kjit_launch *How) {
    return kjit_kernel_call(K.Handle.handle(), Args, Count, How, Returns,
                            Value);
  });
  return Returns ? toPython(K.Table->Result, Value, Self) : nb::none();
}

static nb::object run(nb::handle Self, const KernelObject &K,
                      CallArguments Given) {
  Invocation Call(Self, K, Given, Invocation::ToRun);
  return toResult(Call, Call.run().get());
}

static nb::object explain(nb::handle Self, const KernelObject &K,
                          CallArguments Given) {
  Invocation Call(Self, K, Given, Invocation::ToExplain);
  Plan Made;
  Call.perform([&](const kjit_arg *Args, size_t Count, const kjit_launch *How) {
    kjit_plan *Out = nullptr;
    kjit_status Status =
        kjit_kernel_explain(K.Handle.handle(), Args, Count, How, &Out);
    Made = Plan(Out);
    return Status;
  });
  return toPlan(std::move(Made));
}

static nb::list slice(const std::vector<nb::object> &All, size_t Begin,
                      size_t End) {
  nb::list Part;
  for (size_t I = Begin; I != End; ++I)
    Part.append(All[I]);
  return Part;
}

/// The library has copied a value, so a pickle must not see later changes.
static nb::object snapshot(nb::handle Given, const kjit_arg &Arg) {
  if (isArray(Arg) || PyLong_Check(Given.ptr()) || PyFloat_Check(Given.ptr()))
    return nb::borrow(Given);
  return helper("_pickling", "snapshot")(
      Given, Arg.kind == KJIT_ARG_VALUE || Arg.kind == KJIT_ARG_VALUE_AT);
}

/// \p Old, with what \p Call binds in place of what that overrides.
static nb::object rebind(nb::handle Old, Invocation &Call) {
  nb::object Bound = own(PyDict_Copy(Old.ptr()));
  const Frame::Notes &Notes = Call.frame().notes();
  Invocation::Source Last{};
  for (size_t I = 0; I != Call.sources().size(); Last = Call.sources()[I++]) {
    const Invocation::Source &S = Call.sources()[I];
    const kjit_arg &Arg = Call.arguments()[I];
    std::string Key = Arg.kind == KJIT_ARG_OMITTED ? "" : S.Name;
    for (size_t Part = Last.NumParts; Part != S.NumParts; ++Part)
      Key += (Key.empty() ? "" : ",") + std::string(Notes.Parts[Part].name);
    if (Key.empty())
      continue;
    // The order is that in which a pickle binds them again.
    Bound.attr("pop")(Key, nb::none());
    nb::list Kept = slice(Notes.Kept, Last.NumKept, S.NumKept);
    Kept.append(nb::handle(S.Value));
    Bound[Key.c_str()] =
        BoundArgument{nb::str(S.Name), snapshot(S.Value, Arg), Kept,
                      slice(Notes.Revisited, Last.NumRevisited, S.NumRevisited),
                      isArray(Arg)};
  }
  return Bound;
}

static nb::object bind(nb::handle Self, const KernelObject &K,
                       CallArguments Given) {
  Invocation Call(Self, K, Given, Invocation::ToBind);
  kjit_launch How = K.Settings.bindable();
  kjit_kernel *Made = nullptr;
  // An OpenCL kernel may be built for the context of its arrays.
  check(withoutGIL([&] {
    return kjit_kernel_bind(K.Handle.handle(), Call.arguments().data(),
                            Call.arguments().size(), &How, &Made);
  }));
  KernelObject Result = K;
  Result.Handle = Kernel(Made);
  Result.Bound = rebind(K.Bound, Call);
  Result.Settings.noteBound();
  return std::move(Result).finish();
}

static nb::object specialize(nb::handle Self, const KernelObject &K,
                             CallArguments Given) {
  Invocation Call(Self, K, Given, Invocation::ToSpecialize);
  KernelObject Result = K;
  Result.Handle = withoutGIL([&] {
    return K.Handle.specializeList(Call.arguments().data(),
                                   Call.arguments().size());
  });
  nb::dict Values;
  Result.Bound = own(PyDict_Copy(K.Bound.ptr()));
  for (size_t I = 0; I != Call.sources().size(); ++I)
    if (const Invocation::Source &S = Call.sources()[I];
        Call.arguments()[I].kind != KJIT_ARG_OMITTED) {
      Values[S.Name] = snapshot(S.Value, Call.arguments()[I]);
      Result.Bound.attr("pop")(S.Name, nb::none());
    }
  Result.addStep("specialize", Values);
  return std::move(Result).finish();
}

/// Lets a Dialect try again, or say it in its own words.
static PyObject *handOverRefusal(const KernelObject &K,
                                 CallArguments Given) try {
  nb::python_error Refused;
  if (!Refused.matches(helper("_errors", "ArgumentError")))
    throw std::move(Refused);
  nb::list Positional;
  nb::dict Named;
  for (size_t I = 0; I != Given.size(); ++I)
    if (I < Given.NumPositional)
      Positional.append(nb::handle(Given.Values[I]));
    else
      Named[nb::handle(
          PyTuple_GET_ITEM(Given.Keywords, I - Given.NumPositional))] =
          nb::handle(Given.Values[I]);
  return Function(K.Speaks.Refused)(Refused.value(), nb::tuple(Positional),
                                    Named)
      .release()
      .ptr();
} catch (const std::exception &) {
  setErrorFromException();
  return nullptr;
}

PyObject *python::callKernel(PyObject *Self, PyObject *const *Values,
                             size_t Count, PyObject *Keywords) {
  const KernelObject &K = KernelObject::of(Self);
  CallArguments Given{Values, size_t(PyVectorcall_NARGS(Count)), Keywords};
  try {
    return call(Self, K, Given).release().ptr();
  } catch (const std::exception &) {
    setErrorFromException();
  }
  return K.Speaks.Refused ? handOverRefusal(K, Given) : nullptr;
}

template <auto Method>
static PyObject *invoke(PyObject *Self, PyObject *const *Values,
                        Py_ssize_t Count, PyObject *Keywords) {
  try {
    if (!nb::inst_ready(Self))
      throw Error(KJIT_ERROR_USAGE, "a Kernel comes from a Module");
    return Method(Self, *nb::inst_ptr<KernelObject>(Self),
                  {Values, size_t(Count), Keywords})
        .release()
        .ptr();
  } catch (const std::exception &) {
    setErrorFromException();
    return nullptr;
  }
}

template <auto Method>
static void add(nb::handle Class, const char *Name, const char *Summary) {
  static const std::string Doc =
      Name + std::string("($self, /, *args, **kwargs)\n--\n\n") + Summary;
  static PyMethodDef Definition = {
      Name,
      reinterpret_cast<PyCFunction>(
          reinterpret_cast<void (*)()>(invoke<Method>)),
      METH_FASTCALL | METH_KEYWORDS, Doc.c_str()};
  Class.attr(Name) = own(PyDescr_NewMethod(
      reinterpret_cast<PyTypeObject *>(Class.ptr()), &Definition));
}

void python::addCallMethods(nb::handle Class) {
  add<run>(
      Class, "run",
      "Call it, allocate the outputs that are left out, and give them all.");
  add<explain>(Class, "explain",
               "Work out what run would do, and do none of it.");
  add<::bind>(
      Class, "bind",
      "Give a kernel that remembers these arguments, and keeps them alive.");
  add<specialize>(
      Class, "specialize",
      "Compile it again for these values of its scalar parameters.");
}
