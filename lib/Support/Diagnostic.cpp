//===- Diagnostic.cpp - A message of the compiler -------------------------===//

#include "Support/Diagnostic.h"
#include "llvm/Support/FormatVariadic.h"

using namespace kjit;

std::string SourcePosition::str() const {
  return llvm::formatv("{0}:{1}:{2}", File, Line, Column);
}

Diagnostic Diagnostic::make(kjit_severity Severity, std::string Message,
                            SourcePosition Position) {
  static constexpr const char *Labels[] = {"note: ", "warning: ", "error: "};
  std::string Text = Position.Line ? Position.str() + ": " : "";
  Text += Labels[Severity] + Message + '\n';
  return {Severity, std::move(Position), std::move(Message), "",
          std::move(Text)};
}
