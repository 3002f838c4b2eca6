//===- Instance.cpp - Clang, ready to parse one file ----------------------===//

#include "Frontend/Instance.h"
#include "Frontend/FileSystem.h"
#include "Frontend/Precautions.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;
using namespace kjit;

static std::shared_ptr<CompilerInvocation>
optionsFor(const Invocation &How, const Instance::Setup &With) {
  auto Options = std::make_shared<CompilerInvocation>(*How.Options);
  FrontendInputFile &File = Options->getFrontendOpts().Inputs.front();
  File = FrontendInputFile(With.Main.Name, File.getKind());
  Options->getCodeGenOpts().MainFileName = With.Main.Name;
  llvm::append_range(Options->getPreprocessorOpts().Macros, With.Macros);
  if (!With.Headers.empty()) {
    auto &Dirs = Options->getHeaderSearchOpts().UserEntries;
    for (auto Group : {frontend::Angled, frontend::Quoted})
      Dirs.emplace(Dirs.begin(), MemoryHeaderDir, Group, /*isFramework=*/false,
                   /*ignoreSysRoot=*/true);
  }
  if (With.Kind == TU_Prefix) {
    Options->getLangOpts().CompilingPCH = true;
    Options->getLangOpts().PCHInstantiateTemplates = true;
  }
  return Options;
}

Instance::Instance(const Invocation &How, Setup With)
    : How(How), Kind(With.Kind), Options(optionsFor(How, With)),
      Collector(Options->getDiagnosticOpts()), CI(Options) {
  llvm::append_range(With.ExtraFiles, With.Headers);
  CI.setVirtualFileSystem(
      overlayFileSystem(Watcher.disk(), With.Main, With.ExtraFiles));
  CI.createDiagnostics(&Collector, /*ShouldOwnClient=*/false);
  CI.createFileManager();
  CI.createSourceManager();
}

void Instance::run(
    llvm::function_ref<void(CompilerInstance &, LazyBuiltins &)> Parse) {
  if (!CI.createTarget() ||
      !CI.InitializeSourceManager(CI.getFrontendOpts().Inputs.front()))
    return;
  CI.createPreprocessor(Kind);
  Preprocessor &PP = CI.getPreprocessor();
  Watcher.attach(PP);
  disarmPragmas(PP);
  LazyBuiltins Builtins(PP, *How.Builtins);
  Collector.BeginSourceFile(CI.getLangOpts(), &PP);
  CI.createASTContext();
  Parse(CI, Builtins);
  PP.EndSourceFile();
  Collector.EndSourceFile();
  // Each of these refers to the next.
  CI.setSema(nullptr);
  CI.setASTConsumer(nullptr);
  CI.setASTContext(nullptr);
}
