//===- Ledger.h - What one compile notes as it goes -------------*- C++ -*-===//
#ifndef KJIT_LIB_CACHE_LEDGER_H
#define KJIT_LIB_CACHE_LEDGER_H

#include "Cache/Dependencies.h"
#include "Support/Stopwatch.h"
#include "kjit/c/cache.h"

namespace kjit {

struct Ledger {
  Stopwatch Time;
  Dependencies Inputs;
  kjit_preamble_use Preamble = KJIT_PREAMBLE_NONE;
};

} // namespace kjit

#endif // KJIT_LIB_CACHE_LEDGER_H
