//===- Communicator.cpp - mpi4py's communicators --------------------------===//

#include "Communicator.h"

using namespace kjit;
using namespace kjit::python;

static nb::object toMemoryView(const void *Data, size_t Size, int Access) {
  return own(PyMemoryView_FromMemory(
      static_cast<char *>(const_cast<void *>(Data)), Size, Access));
}

Communicator python::toCommunicator(nb::handle Comm) {
  Communicator Ranks;
  Ranks.rank = nb::cast<int>(Comm.attr("Get_rank")());
  Ranks.size = nb::cast<int>(Comm.attr("Get_size")());
  Ranks.broadcast = [Comm](void *Data, size_t Size, int Root) {
    WithGIL Held;
    Comm.attr("Bcast")(toMemoryView(Data, Size, PyBUF_WRITE), Root);
  };
  Ranks.allGather = [Comm, Count = Ranks.size](const void *Own, void *All,
                                               size_t Size) {
    WithGIL Held;
    Comm.attr("Allgather")(toMemoryView(Own, Size, PyBUF_READ),
                           toMemoryView(All, Size * Count, PyBUF_WRITE));
  };
  return Ranks;
}

void python::announceFailure(nb::handle Comm, bool IsOfDevice,
                             const nb::bytes &Message) {
  Communicator Ranks = toCommunicator(Comm);
  try {
    failCollective(Ranks, Message.c_str(),
                   IsOfDevice ? KJIT_ERROR_DEVICE : KJIT_ERROR_USAGE);
  } catch (const Error &) {
    return;
  }
}
