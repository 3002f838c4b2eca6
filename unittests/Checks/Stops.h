//===- Stops.h - Expecting a check to fail ----------------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CHECKS_STOPS_H
#define KJIT_UNITTESTS_CHECKS_STOPS_H

#include "Conformance/Harness.h"

/// Expects \p Expression to fail a check, with each of the strings in its
/// message.
#define EXPECT_STOPS(Expression, ...)                                          \
  EXPECT_ERROR(Expression, KJIT_ERROR_DEVICE, "failed a check", __VA_ARGS__)

#endif // KJIT_UNITTESTS_CHECKS_STOPS_H
