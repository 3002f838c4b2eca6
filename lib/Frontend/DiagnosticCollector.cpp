//===- DiagnosticCollector.cpp - Clang's diagnostics as records -----------===//

#include "Frontend/DiagnosticCollector.h"
#include "Frontend/FileSystem.h"
#include "clang/Basic/SourceManager.h"

#include <utility>

using namespace kjit;
using namespace llvm;
using Level = clang::DiagnosticsEngine::Level;

/// Gives headers from memory the names that the caller gave them.
static std::string withoutMemoryDir(std::string Text) {
  const std::string Prefix = MemoryHeaderDir.str() + '/';
  for (size_t At = 0; (At = Text.find(Prefix, At)) != std::string::npos;)
    Text.erase(At, Prefix.size());
  return Text;
}

SourcePosition kjit::positionOf(const clang::SourceManager &SM,
                                clang::SourceLocation Loc) {
  clang::PresumedLoc Presumed = SM.getPresumedLoc(SM.getFileLoc(Loc));
  if (Presumed.isInvalid())
    return {};
  StringRef File = Presumed.getFilename();
  if (!SM.isInMainFile(Loc))
    File.consume_front("./");
  return {withoutMemoryDir(File.str()), Presumed.getLine(),
          Presumed.getColumn()};
}

static kjit_severity severityOf(Level L) {
  if (L >= Level::Error)
    return KJIT_SEVERITY_ERROR;
  return L == Level::Warning ? KJIT_SEVERITY_WARNING : KJIT_SEVERITY_NOTE;
}

void DiagnosticCollector::HandleDiagnostic(Level L,
                                           const clang::Diagnostic &Info) {
  DiagnosticConsumer::HandleDiagnostic(L, Info);
  Printer.HandleDiagnostic(L, Info);

  kjit::Diagnostic &D = Collected.emplace_back();
  D.Severity = severityOf(L);
  D.Text = withoutMemoryDir(std::exchange(Text, {}));
  SmallString<128> Message;
  Info.FormatDiagnostic(Message);
  D.Message = Message.str();
  if (Info.hasSourceManager() && Info.getLocation().isValid())
    D.Position = positionOf(Info.getSourceManager(), Info.getLocation());
  StringRef Option =
      Info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(
          Info.getID());
  if (!Option.empty())
    D.Option = ("-W" + Option).str();
}
