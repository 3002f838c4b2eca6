//===- Checked.h - What the tests of checked mode share ---------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CHECKS_CHECKED_H
#define KJIT_UNITTESTS_CHECKS_CHECKED_H

#include "Checks/Stops.h"

#include <span>

namespace kjit::test {

using Ints = std::vector<int>;
using Floats = std::vector<float>;

inline Module checked(const std::string &File, const std::string &Text,
                      Strings Flags = {}, const std::string &Device = "cpu") {
  CompileOptions Options;
  Options.device = Device;
  Options.flags = std::move(Flags);
  Options.check = true;
  return session().compileFiles({{File, Text}}, Options);
}

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CHECKS_CHECKED_H
