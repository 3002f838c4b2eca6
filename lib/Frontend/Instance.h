//===- Instance.h - Clang, ready to parse one file --------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_INSTANCE_H
#define KJIT_LIB_FRONTEND_INSTANCE_H

#include "Frontend/Builtins.h"
#include "Frontend/DiagnosticCollector.h"
#include "Frontend/Driver.h"
#include "Frontend/InputWatcher.h"
#include "Frontend/Request.h"
#include "clang/Frontend/CompilerInstance.h"

namespace kjit {

/// A CompilerInstance that is set up by hand. A FrontendAction would register
/// every builtin, print a summary, and take the deep stack that it runs on for
/// one that is about to overflow.
class Instance {
public:
  struct Setup {
    SourceFile Main;
    /// See Request::Headers.
    llvm::ArrayRef<SourceFile> Headers;
    /// More files to lay over the disk, by absolute path.
    std::vector<SourceFile> ExtraFiles;
    /// See Flags::Macros.
    llvm::ArrayRef<std::pair<std::string, bool>> Macros;
    clang::TranslationUnitKind Kind = clang::TU_Complete;
  };

  Instance(const Invocation &How, Setup With);

  /// Calls \p Parse, unless the target or the file is refused, when there is a
  /// preprocessor and an AST context.
  void run(llvm::function_ref<void(clang::CompilerInstance &, LazyBuiltins &)>
               Parse);

  DiagnosticCollector &diagnostics() { return Collector; }
  InputWatcher &inputs() { return Watcher; }

private:
  const Invocation &How;
  clang::TranslationUnitKind Kind;
  std::shared_ptr<clang::CompilerInvocation> Options;
  DiagnosticCollector Collector;
  InputWatcher Watcher;
  clang::CompilerInstance CI;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_INSTANCE_H
