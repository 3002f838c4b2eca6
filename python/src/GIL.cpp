//===- GIL.cpp - Releasing and taking Python's lock -----------------------===//

#include "GIL.h"

#include <unistd.h>

using namespace kjit;

void python::stall() {
  while (true)
    pause();
}

void python::takeGIL(PyThreadState *State) try {
  PyEval_RestoreThread(State);
} catch (...) {
  stall();
}

python::WithGIL::WithGIL() try : State(PyGILState_Ensure()) {
} catch (...) {
  stall();
}

void python::dropReference(void *Object) {
  if (!Py_IsInitialized())
    return;
  WithGIL Held;
  Py_DECREF(static_cast<PyObject *>(Object));
}
