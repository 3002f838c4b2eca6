//===- Unit.cpp - One source, through Clang -------------------------------===//

#include "Frontend/Unit.h"
#include "Cache/Ledger.h"
#include "Frontend/Declarations.h"
#include "Frontend/FileParser.h"
#include "Frontend/Instance.h"
#include "Frontend/Introspector.h"
#include "Frontend/Preamble/Preamble.h"
#include "Frontend/Preamble/Reader.h"
#include "Frontend/Precautions.h"
#include "Support/IRDiagnostics.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/MultiplexConsumer.h"

using namespace clang;
using namespace kjit;

namespace {

/// Generates IR for what is safe, and lets the hooks skip function bodies.
class UnitConsumer : public MultiplexConsumer {
public:
  UnitConsumer(std::unique_ptr<ASTConsumer> CodeGen, UnitHooks &Hooks)
      : MultiplexConsumer(std::move(CodeGen)), Hooks(Hooks) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group) {
      refuseIntrinsicLabels(*D);
      Hooks.beforeCodeGen(*D);
    }
    return MultiplexConsumer::HandleTopLevelDecl(Group);
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *Function = D->getAsFunction();
    return Function && Hooks.maySkipBody(*Function) &&
           (isInSystemHeader(*Function) || Hooks.skipsUserBody());
  }

private:
  UnitHooks &Hooks;
};

} // namespace

/// Does what clang::ParseAST does, but stops at the end of the file for the
/// introspector's requests, while templates can still be instantiated.
static void parse(Sema &S, Introspector &Reader, UnitHooks &Hooks) {
  ASTConsumer &Consumer = S.getASTConsumer();
  FileParser P(S);
  if (!P.start())
    return;
  Parser::DeclGroupPtrTy Group;
  do {
    if (P.isAtEnd() && !S.getDiagnostics().hasErrorOccurred())
      Reader.resolveRequests(P, Hooks.extraInstances());
    if (Group)
      Consumer.HandleTopLevelDecl(Group.get());
  } while (P.readDeclaration(Group));
  for (Decl *D : S.WeakTopLevelDecls())
    Consumer.HandleTopLevelDecl(DeclGroupRef(D));
}

/// Whether \p M only declares a symbol that a static function of C defines. A
/// builtin or an `asm` label can reach one that was never read from a preamble,
/// and there are thousands, too many to read at once.
static bool lacksStaticFunction(const llvm::Module &M, ASTContext &Ctx) {
  auto IsStaticDefinition = [](const NamedDecl *D) {
    const auto *Function = dyn_cast<FunctionDecl>(D);
    return Function && Function->isStatic() && Function->isDefined();
  };
  return !Ctx.getLangOpts().CPlusPlus &&
         llvm::any_of(M, [&](const llvm::Function &F) {
           return F.isDeclaration() && !F.isIntrinsic() &&
                  llvm::any_of(
                      Ctx.getTranslationUnitDecl()->lookup(&Ctx.Idents.get(
                          llvm::GlobalValue::dropLLVMManglingEscape(
                              F.getName()))),
                      IsStaticDefinition);
         });
}

/// Parses the main file of \p CI, and generates IR.
static void translate(CompilerInstance &CI, LazyBuiltins &Builtins,
                      const UnitInput &Input, UnitHooks &Hooks,
                      const PreambleUse *Precompiled, Unit &Result) {
  std::unique_ptr<CodeGenerator> Generator =
      CreateLLVMCodeGen(CI, Input.Source.Name, Input.Context);
  CodeGenerator *CodeGen = Generator.get();
  auto Consumer = std::make_unique<UnitConsumer>(std::move(Generator), Hooks);
  CI.getASTContext().setASTMutationListener(Consumer->GetASTMutationListener());
  CI.setASTConsumer(std::move(Consumer));

  Preprocessor &PP = CI.getPreprocessor();
  DepthLimit Limit(PP);
  ContractPragmas Pragmas(PP);
  // Directives and macro arguments nest too, but only the parser's tokens
  // count.
  PP.setPreprocessToken(true);
  PP.setTokenWatcher([&, Parsed = 0u](const Token &Tok) mutable {
    Limit.checkToken(Tok);
    if (std::exchange(Parsed, PP.getTokenCount()) == PP.getTokenCount())
      return;
    Limit.countOperators(Tok);
    Pragmas.sawToken(Tok);
    Hooks.sawToken(Tok);
  });
  Hooks.beforeParse(CI);
  if (Precompiled && !loadPreamble(CI, Builtins, *Precompiled, Input))
    return;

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
  // Without IR, the source is parsed again with no preamble.
  if (Precompiled &&
      lacksStaticFunction(*CodeGen->GetModule(), CI.getASTContext()))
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

Unit Unit::compile(const Invocation &How, const UnitInput &Input,
                   UnitHooks &Hooks, const PreambleUse *Precompiled) {
  Instance Clang(How, {Input.Source, Input.Wanted.Headers, Hooks.extraFiles(),
                       Input.UserFlags.Macros});
  Unit Result;
  Clang.run([&](CompilerInstance &CI, LazyBuiltins &Builtins) {
    translate(CI, Builtins, Input, Hooks, Precompiled, Result);
  });
  Result.Settings = How.Settings;
  Result.Diagnostics = How.Warnings;
  llvm::append_range(Result.Diagnostics, Clang.diagnostics().take());
  if (Clang.diagnostics().getNumErrors())
    Result.IR.reset();
  if (Result.IR)
    Clang.inputs().inspect(*Result.IR);
  if (Precompiled)
    Clang.inputs().include(Precompiled->Headers->Inputs);
  Clang.inputs().addTo(Input.Notes.Inputs, *How.Inputs);
  return Result;
}
