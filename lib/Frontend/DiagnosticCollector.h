//===- DiagnosticCollector.h - Clang's diagnostics as records ---*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_DIAGNOSTICCOLLECTOR_H
#define KJIT_LIB_FRONTEND_DIAGNOSTICCOLLECTOR_H

#include "Support/Diagnostic.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Support/raw_ostream.h"

namespace kjit {

/// Where the user would say that \p Loc is, after macros and #line.
SourcePosition positionOf(const clang::SourceManager &SM,
                          clang::SourceLocation Loc);

/// Keeps each diagnostic, with the text that Clang would have printed.
class DiagnosticCollector : public clang::DiagnosticConsumer {
public:
  explicit DiagnosticCollector(clang::DiagnosticOptions &Options)
      : Stream(Text), Printer(Stream, Options) {}

  void BeginSourceFile(const clang::LangOptions &Lang,
                       const clang::Preprocessor *PP) override {
    Printer.BeginSourceFile(Lang, PP);
  }
  void EndSourceFile() override { Printer.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  DiagnosticList take() { return std::move(Collected); }

private:
  DiagnosticList Collected;
  std::string Text;
  llvm::raw_string_ostream Stream;
  clang::TextDiagnosticPrinter Printer;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_DIAGNOSTICCOLLECTOR_H
