//===- Unit.cpp - One source, through Clang -------------------------------===//

#include "Frontend/Unit.h"
#include "Cache/Ledger.h"
#include "Frontend/Builtins.h"
#include "Frontend/DiagnosticCollector.h"
#include "Frontend/FileSystem.h"
#include "Frontend/InputWatcher.h"
#include "Frontend/Introspector.h"
#include "Frontend/Precautions.h"
#include "Support/IRDiagnostics.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"

using namespace clang;
using namespace kjit;

namespace {

/// Generates IR for what is safe, and lets the hooks skip function bodies.
class UnitConsumer : public MultiplexConsumer {
public:
  UnitConsumer(std::unique_ptr<ASTConsumer> CodeGen, UnitHooks &Hooks)
      : MultiplexConsumer(std::move(CodeGen)), Hooks(Hooks) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      refuseIntrinsicLabels(*D);
    return MultiplexConsumer::HandleTopLevelDecl(Group);
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *Function = D->getAsFunction();
    return Function && Hooks.skipsBody(*Function);
  }

private:
  UnitHooks &Hooks;
};

} // namespace

/// Does what clang::ParseAST does, but stops at the end of the file for the
/// introspector's requests, while templates can still be instantiated.
static void parse(Sema &S, Introspector &Reader, UnitHooks &Hooks) {
  Preprocessor &PP = S.getPreprocessor();
  ASTConsumer &Consumer = S.getASTConsumer();
  Parser P(PP, S, /*SkipFunctionBodies=*/S.getLangOpts().CUDA);
  PP.EnterMainSourceFile();
  if (!PP.getCurrentLexer())
    return;
  P.Initialize();
  EnterExpressionEvaluationContext Evaluated(
      S, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  S.ActOnStartOfTranslationUnit();

  Parser::DeclGroupPtrTy Group;
  auto Imports = Sema::ModuleImportState::NotACXX20Module;
  do {
    if (P.getCurToken().is(tok::eof) && !S.getDiagnostics().hasErrorOccurred())
      Reader.resolveRequests(P, Hooks.extraInstances());
    if (Group)
      Consumer.HandleTopLevelDecl(Group.get());
  } while (!P.ParseTopLevelDecl(Group, Imports));
  for (Decl *D : S.WeakTopLevelDecls())
    Consumer.HandleTopLevelDecl(DeclGroupRef(D));
}

/// Parses the main file of \p CI, which has a preprocessor, and generates IR.
static void translate(CompilerInstance &CI, const UnitInput &Input,
                      UnitHooks &Hooks, Unit &Result) {
  CI.createASTContext();
  std::unique_ptr<CodeGenerator> Generator =
      CreateLLVMCodeGen(CI, Input.Source.Name, Input.Context);
  CodeGenerator *CodeGen = Generator.get();
  auto Consumer = std::make_unique<UnitConsumer>(std::move(Generator), Hooks);
  CI.getASTContext().setASTMutationListener(Consumer->GetASTMutationListener());
  CI.setASTConsumer(std::move(Consumer));

  Preprocessor &PP = CI.getPreprocessor();
  disarmPragmas(PP);
  DepthLimit Limit(PP);
  ContractPragmas Pragmas(PP);
  // Directives and macro arguments nest too, but only the parser's tokens
  // count.
  PP.setPreprocessToken(true);
  PP.setTokenWatcher([&, Parsed = 0u](const Token &Tok) mutable {
    Limit.checkStack(Tok);
    if (std::exchange(Parsed, PP.getTokenCount()) == PP.getTokenCount())
      return;
    Limit.countOperators(Tok);
    Pragmas.sawToken(Tok);
    Hooks.sawToken(Tok);
  });
  Hooks.beforeParse(CI);

  CI.createSema(TU_Complete, /*CompletionConsumer=*/nullptr);
  Introspector Reader(CI.getSema(), *CodeGen, Pragmas, Input, Result.Interface);
  parse(CI.getSema(), Reader, Hooks);
  PP.setTokenWatcher(nullptr);
  Hooks.afterParse(CI.getASTContext());
  if (CI.getDiagnostics().hasErrorOccurred())
    return;

  Reader.describe();
  CI.getASTConsumer().HandleTranslationUnit(CI.getASTContext());
  if (CI.getDiagnostics().hasErrorOccurred())
    return;
  Result.IR = CodeGen->ReleaseModule();
  Reader.exportSymbols(*Result.IR);
  Result.Contracts = Reader.bindGivenContracts();
  Hooks.afterSuccess(Reader.kernels(), Result.Interface);
  keepSourcePositions(*Result.IR, [&](uint64_t Cookie) {
    return positionOf(CI.getSourceManager(),
                      SourceLocation::getFromRawEncoding(Cookie));
  });
}

static std::shared_ptr<CompilerInvocation> optionsFor(const Invocation &How,
                                                      const UnitInput &Input) {
  auto Options = std::make_shared<CompilerInvocation>(*How.Options);
  FrontendInputFile &File = Options->getFrontendOpts().Inputs.front();
  File = FrontendInputFile(Input.Source.Name, File.getKind());
  Options->getCodeGenOpts().MainFileName = Input.Source.Name;
  llvm::append_range(Options->getPreprocessorOpts().Macros,
                     Input.UserFlags.Macros);
  if (!Input.Wanted.Headers.empty()) {
    auto &Dirs = Options->getHeaderSearchOpts().UserEntries;
    for (auto Group : {frontend::Angled, frontend::Quoted})
      Dirs.emplace(Dirs.begin(), MemoryHeaderDir, Group, /*isFramework=*/false,
                   /*ignoreSysRoot=*/true);
  }
  return Options;
}

Unit Unit::compile(const Invocation &How, const UnitInput &Input,
                   UnitHooks &Hooks) {
  std::vector<SourceFile> Files = Hooks.extraFiles();
  llvm::append_range(Files, Input.Wanted.Headers);
  std::shared_ptr<CompilerInvocation> Options = optionsFor(How, Input);
  DiagnosticCollector Collector(Options->getDiagnosticOpts());
  InputWatcher Watcher;
  CompilerInstance CI(Options);
  CI.setVirtualFileSystem(
      overlayFileSystem(Watcher.disk(), Input.Source, Files));
  CI.createDiagnostics(&Collector, /*ShouldOwnClient=*/false);

  // A FrontendAction would register every builtin, print a summary, and take
  // the deep stack that it runs on for one that is about to overflow.
  Unit Result;
  CI.createFileManager();
  CI.createSourceManager();
  if (CI.createTarget() &&
      CI.InitializeSourceManager(CI.getFrontendOpts().Inputs.front())) {
    CI.createPreprocessor(TU_Complete);
    Preprocessor &PP = CI.getPreprocessor();
    Watcher.attach(PP);
    LazyBuiltins Builtins(PP, *How.Builtins);
    Collector.BeginSourceFile(CI.getLangOpts(), &PP);
    translate(CI, Input, Hooks, Result);
    PP.EndSourceFile();
    Collector.EndSourceFile();
    // Each of these refers to the next.
    CI.setSema(nullptr);
    CI.setASTConsumer(nullptr);
    CI.setASTContext(nullptr);
  }
  Result.Settings = How.Settings;
  Result.Diagnostics = How.Warnings;
  llvm::append_range(Result.Diagnostics, Collector.take());
  if (Collector.getNumErrors())
    Result.IR.reset();
  if (Result.IR)
    Watcher.inspect(*Result.IR);
  Watcher.addTo(Input.Notes.Inputs, *How.Inputs);
  return Result;
}
