//===- Unit.cpp - One source, through Clang -------------------------------===//

#include "Frontend/Unit.h"
#include "Frontend/DiagnosticCollector.h"
#include "Frontend/FileSystem.h"
#include "Frontend/Introspector.h"
#include "Frontend/Precautions.h"
#include "Support/IRDiagnostics.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"

using namespace clang;
using namespace kjit;

namespace {

/// Generates IR, and lets the hooks skip function bodies.
class UnitConsumer : public MultiplexConsumer {
public:
  UnitConsumer(std::unique_ptr<ASTConsumer> CodeGen, UnitHooks &Hooks)
      : MultiplexConsumer(std::move(CodeGen)), Hooks(Hooks) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *Function = D->getAsFunction();
    return Function && Hooks.skipsBody(*Function);
  }

private:
  UnitHooks &Hooks;
};

class UnitAction : public ASTFrontendAction {
public:
  UnitAction(const UnitInput &Input, UnitHooks &Hooks, Unit &Result)
      : Input(Input), Hooks(Hooks), Result(Result) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef File) override {
    std::unique_ptr<CodeGenerator> Generator =
        CreateLLVMCodeGen(CI, File, Input.Context);
    CodeGen = Generator.get();
    return std::make_unique<UnitConsumer>(std::move(Generator), Hooks);
  }

  void ExecuteAction() override;
  void parse(Sema &S, Introspector &Reader);

  const UnitInput &Input;
  UnitHooks &Hooks;
  Unit &Result;
  CodeGenerator *CodeGen = nullptr;
};

} // namespace

/// Does what clang::ParseAST does, but stops at the end of the file for the
/// introspector's requests, while templates can still be instantiated.
void UnitAction::parse(Sema &S, Introspector &Reader) {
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

void UnitAction::ExecuteAction() {
  CompilerInstance &CI = getCompilerInstance();
  Preprocessor &PP = CI.getPreprocessor();
  disarmPragmas(PP);
  DepthLimit Limit(PP);
  PP.setTokenWatcher([&](const Token &Tok) {
    Limit.check(Tok);
    Hooks.sawToken(Tok);
  });
  Hooks.beforeParse(CI);

  CI.createSema(TU_Complete, /*CompletionConsumer=*/nullptr);
  Introspector Reader(CI.getSema(), *CodeGen, Input, Result.Interface);
  parse(CI.getSema(), Reader);
  PP.setTokenWatcher(nullptr);
  Hooks.afterParse(CI.getASTContext());
  if (CI.getDiagnostics().hasErrorOccurred())
    return;

  Reader.describe();
  CI.getASTConsumer().HandleTranslationUnit(CI.getASTContext());
  if (CI.getDiagnostics().hasErrorOccurred())
    return;
  Result.IR = CodeGen->ReleaseModule();
  checkIntrinsics(*Result.IR, *CodeGen, CI.getDiagnostics());
  Reader.exportSymbols(*Result.IR);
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
  CompilerInstance CI(Options);
  CI.setVirtualFileSystem(overlayFileSystem(Input.Source, Files));
  CI.createDiagnostics(&Collector, /*ShouldOwnClient=*/false);

  // CompilerInstance::ExecuteAction would print a summary, and take the deep
  // stack that it runs on for one that is about to overflow.
  Unit Result;
  UnitAction Action(Input, Hooks, Result);
  if (CI.createTarget() &&
      Action.BeginSourceFile(CI, CI.getFrontendOpts().Inputs.front())) {
    cantFail(Action.Execute());
    Action.EndSourceFile();
  }
  Result.Settings = How.Settings;
  Result.Diagnostics = How.Warnings;
  llvm::append_range(Result.Diagnostics, Collector.take());
  if (Collector.getNumErrors())
    Result.IR.reset();
  return Result;
}
