//===- GIL.h - Releasing and taking Python's lock ---------------*- C++ -*-===//
#ifndef KJIT_PYTHON_GIL_H
#define KJIT_PYTHON_GIL_H

#include <Python.h>

namespace kjit::python {

/// Before 3.14, Python ends a daemon thread that wants the GIL during exit by
/// unwinding it, which neither the library nor frames that own Python objects
/// survive. Such a thread calls this instead, as it does from 3.14 on.
[[noreturn]] void stall();

/// Takes the GIL back, or stalls.
void takeGIL(PyThreadState *State);

template <typename Fn> decltype(auto) withoutGIL(Fn Work) {
  struct Scope {
    PyThreadState *State = PyEval_SaveThread();
    ~Scope() { takeGIL(State); }
  } Released;
  return Work();
}

/// Holds the GIL on any thread, as nb::gil_scoped_acquire does, but stalls like
/// takeGIL().
class WithGIL {
public:
  WithGIL();
  WithGIL(const WithGIL &) = delete;
  ~WithGIL() { PyGILState_Release(State); }

private:
  PyGILState_STATE State;
};

/// Drops a reference to a PyObject, from any thread and at any time.
void dropReference(void *Object);

/// The caller's state if the process has no other, and otherwise null. A thread
/// makes its state before it waits for the GIL.
inline PyThreadState *onlyThreadState() {
  // The main interpreter is the oldest, and so the last of their list.
  static PyInterpreterState *const Main = PyInterpreterState_Main();
  PyThreadState *Own = PyThreadState_Get();
  return Own->prev || Own->next || PyInterpreterState_Head() != Main ? nullptr
                                                                     : Own;
}

} // namespace kjit::python

#endif // KJIT_PYTHON_GIL_H
