//===- Diagnostic.h - A message of the compiler -----------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_DIAGNOSTIC_H
#define KJIT_LIB_SUPPORT_DIAGNOSTIC_H

#include "kjit/c/base.h"

#include <string>
#include <vector>

namespace kjit {

/// A place in a source. Line 0 is nowhere.
struct SourcePosition {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  /// "k.c:3:5"
  std::string str() const;
};

struct Diagnostic {
  kjit_severity Severity = KJIT_SEVERITY_ERROR;
  SourcePosition Position;
  std::string Message;
  /// The flag that controls a warning, as "-Wshadow".
  std::string Option;
  /// As a compiler prints it, ending in a newline.
  std::string Text;

  /// A diagnostic that has no source line to show.
  static Diagnostic make(kjit_severity Severity, std::string Message,
                         SourcePosition Position = {});

  bool isError() const { return Severity == KJIT_SEVERITY_ERROR; }
};

using DiagnosticList = std::vector<Diagnostic>;

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_DIAGNOSTIC_H
