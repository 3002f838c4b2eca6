//===- Builder.cpp - Precompiling headers ---------------------------------===//

#include "Frontend/Preamble/Builder.h"
#include "Frontend/Declarations.h"
#include "Frontend/FileParser.h"
#include "Frontend/Instance.h"
#include "Frontend/Preamble/Hazards.h"
#include "Frontend/Precautions.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace kjit;

namespace {

class Consumer : public ASTConsumer {
public:
  Consumer(const UnitHooks &Hooks, Preamble &Out) : Hooks(Hooks), Out(Out) {}

private:
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      refuseIntrinsicLabels(*D);
    return true;
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *Function = D->getAsFunction();
    if (!Function || !Hooks.maySkipBody(*Function))
      return false;
    Out.SkipsUserBodies |= !isInSystemHeader(*Function);
    return true;
  }

  const UnitHooks &Hooks;
  Preamble &Out;
};

class Builder {
public:
  Builder(const UnitHooks &Hooks, const PreambleRecipe &Recipe, Preamble &Out);

  StringRef text() const { return Text; }
  ArrayRef<std::pair<std::string, bool>> macros() const { return Macros; }

  void run(CompilerInstance &CI);

private:
  class Callbacks;
  class Listener;

  void refuse(unsigned ErrorID = 0);
  bool isPointless(const IdentifierTable &Names) const;
  bool parse(Sema &S, const Hazards &Risks);
  void noteMentions(const Preprocessor &PP);
  void write(CompilerInstance &CI);

  const UnitHooks &Hooks;
  const PreambleRecipe &Recipe;
  Preamble &Out;
  std::string Text;
  std::vector<std::pair<std::string, bool>> Macros;
  /// Where in Text each directive with includes starts.
  std::vector<unsigned> IncludeOffsets;
  /// Which of those is running, or ran last.
  std::optional<unsigned> Current;
  bool IsRefused = false;
};

class Builder::Callbacks : public PPCallbacks {
public:
  explicit Callbacks(Builder &Owner) : Owner(Owner) {}

private:
  void HasInclude(SourceLocation, StringRef Name, bool,
                  OptionalFileEntryRef File,
                  SrcMgr::CharacteristicKind) override {
    if (!File && !llvm::is_contained(Owner.Out.Missed, Name))
      Owner.Out.Missed.push_back(Name.str());
  }

  Builder &Owner;
};

/// Any diagnostic is a reason to refuse, since a preamble cannot repeat it.
class Builder::Listener : public DiagnosticConsumer {
public:
  explicit Listener(Builder &Owner) : Owner(Owner) {}

private:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    Owner.refuse(Level >= DiagnosticsEngine::Error ? Info.getID() : 0);
  }

  Builder &Owner;
};

} // namespace

Builder::Builder(const UnitHooks &Hooks, const PreambleRecipe &Recipe,
                 Preamble &Out)
    : Hooks(Hooks), Recipe(Recipe), Out(Out) {
  for (const LeadingDirective &D : Recipe.Directives) {
    if (D.isFlag()) {
      Macros.emplace_back(D.Text, D.Is == LeadingDirective::UndefineFlag);
      continue;
    }
    if (D.Is == LeadingDirective::Includes)
      IncludeOffsets.push_back(Text.size());
    Text.append(D.Text).push_back('\n');
  }
}

void Builder::refuse(unsigned ErrorID) {
  if (std::exchange(IsRefused, true))
    return;
  Out.SoundIncludes = Current;
  Out.ErrorID = Current ? ErrorID : 0;
}

bool Builder::isPointless(const IdentifierTable &Names) const {
  return IsRefused || llvm::any_of(Recipe.LeftOut, [&](StringRef Name) {
           return Names.find(Name) != Names.end();
         });
}

/// Takes out the instances that the user's headers want. They must wait for the
/// end of the source, whose declarations they may find.
static auto takeUserInstances(Sema &S) {
  decltype(S.PendingInstantiations) OfUser;
  std::erase_if(S.PendingInstantiations, [&](const auto &Pending) {
    if (S.getSourceManager().isInSystemHeader(Pending.second) &&
        isInSystemHeader(*Pending.first))
      return false;
    OfUser.push_back(Pending);
    return true;
  });
  return OfUser;
}

/// Returns whether there is anything to save.
bool Builder::parse(Sema &S, const Hazards &Risks) {
  Preprocessor &PP = S.getPreprocessor();
  FileParser P(S);
  if (!P.start())
    return false;
  Parser::DeclGroupPtrTy Group;
  while (!P.isAtEnd() && !isPointless(PP.getIdentifierTable()))
    if (P.readDeclaration(Group) && Group)
      S.getASTConsumer().HandleTopLevelDecl(Group.get());
  // The rest may mention more of the source's macros.
  for (Token Tok = P.getCurToken(); Tok.isNot(tok::eof);)
    PP.Lex(Tok);
  if (Risks.leftState(S))
    refuse();
  if (isPointless(PP.getIdentifierTable()))
    return false;

  // Each source would make the system's instances again.
  auto OfUser = takeUserInstances(S);
  S.ActOnEndOfTranslationUnit();
  llvm::append_range(S.PendingInstantiations, OfUser);
  return !IsRefused;
}

void Builder::noteMentions(const Preprocessor &PP) {
  for (const auto &Name : PP.getIdentifierTable())
    Out.Mentions.push_back(Preamble::hashOfName(Name.getKey()));
  const SourceManager &SM = PP.getSourceManager();
  for (const auto &Entry :
       llvm::make_range(SM.fileinfo_begin(), SM.fileinfo_end())) {
    if (Entry.first == SM.getFileEntryRefForID(SM.getMainFileID()))
      continue;
    StringRef Path = Entry.first.getNameAsRequested();
    Out.Mentions.push_back(Preamble::hashOfFile(Path));
    SmallString<128> Tidy(Path);
    llvm::sys::path::remove_dots(Tidy);
    if (Tidy != Path || llvm::sys::path::is_relative(Path))
      Out.UntidyPaths.push_back(Path.str());
  }
  llvm::sort(Out.Mentions);
}

/// Whether the introspector may list \p D without being asked for it.
static bool alwaysMatters(const NamedDecl &D) {
  if (isInSystemHeader(D))
    return false;
  const ASTContext &Ctx = D.getASTContext();
  if (const auto *Var = dyn_cast<VarDecl>(&D))
    return Var->isThisDeclarationADefinition() &&
           Ctx.GetGVALinkageForVariable(Var) == GVA_StrongExternal;
  return Ctx.getLangOpts().CUDA || Ctx.getLangOpts().OpenCL;
}

/// Lists the definitions that code may reach by their symbols alone, as a
/// complex product does `__mulsc3`.
static void listReachedBySymbol(const DeclContext &Scope, ASTWriter &Writer,
                                std::vector<uint64_t> &IDs) {
  for (const Decl *D : Scope.noload_decls()) {
    if (isa<LinkageSpecDecl, NamespaceDecl, CXXRecordDecl>(D))
      listReachedBySymbol(*cast<DeclContext>(D), Writer, IDs);
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Var = dyn_cast<VarDecl>(D);
    bool IsDeferred = Function ? Function->doesThisDeclarationHaveABody()
                               : Var && Var->isInline();
    if (IsDeferred && !D->isTemplated() &&
        (D->hasAttr<AsmLabelAttr>() ||
         (Function ? Function->isExternC() ||
                         Function->isReplaceableGlobalAllocationFunction()
                   : Var->isExternC())))
      IDs.push_back(Writer.getDeclID(D).getRawValue());
  }
}

void Builder::write(CompilerInstance &CI) {
  Sema &S = CI.getSema();
  SourceManager &SM = CI.getSourceManager();
  TranslationUnitDecl &Top = *CI.getASTContext().getTranslationUnitDecl();
  // Only this parse has the file of directives, so it goes into the AST.
  SM.setFileIsTransient(*SM.getFileEntryRefForID(SM.getMainFileID()));
  // C would not save a table of file scope, in which contracts look up names.
  Top.buildLookup();

  SmallVector<char, 0> Bytes;
  llvm::BitstreamWriter Stream(Bytes);
  ASTWriter Writer(Stream, Bytes, CI.getModuleCache(), CI.getCodeGenOpts(),
                   /*Extensions=*/{}, /*IncludeTimestamps=*/false);
  Writer.WriteAST(&S, /*OutputFile=*/"", /*WritingModule=*/nullptr,
                  /*isysroot=*/"");
  forEachWrittenDeclaration(Top, [&](NamedDecl &D) {
    Out.Declarations.push_back(
        {Writer.getDeclID(&D).getRawValue(),
         D.getIdentifier() ? D.getName().str() : "operator", alwaysMatters(D)});
  });
  listReachedBySymbol(Top, Writer, Out.ReachedBySymbol);
  for (const auto &[Function, Deferred] : S.DeviceDeferredDiags)
    if (uint64_t ID = Function && !Deferred.empty()
                          ? Writer.getDeclID(Function).getRawValue()
                          : 0)
      Out.DeferredErrors.push_back(ID);
  Out.Counter = CI.getPreprocessor().getCounterValue();
  Out.Storage = llvm::MemoryBuffer::getMemBufferCopy(
      StringRef(Bytes.data(), Bytes.size()));
  Out.AST = Out.Storage->getBuffer();
}

void Builder::run(CompilerInstance &CI) {
  Preprocessor &PP = CI.getPreprocessor();
  const SourceManager &SM = CI.getSourceManager();
  DiagnosticsEngine &Diags = CI.getDiagnostics();
  Diags.setClient(new Listener(*this));
  // It would not learn that a header has used one of the source's macros.
  if (!Diags.isIgnored(diag::pp_macro_not_used, SourceLocation()))
    return;

  auto Owned = std::make_unique<Hazards>(PP);
  Hazards &Risks = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  PP.addPPCallbacks(std::make_unique<Callbacks>(*this));
  DepthLimit Limit(PP);
  PP.setPreprocessToken(true);
  PP.setTokenWatcher([&](const Token &Tok) {
    Limit.checkToken(Tok);
    Risks.sawToken(Tok);
    if (Risks.found())
      refuse();
    unsigned Offset;
    if (Tok.is(tok::identifier) &&
        SM.isInFileID(Tok.getLocation(), SM.getMainFileID(), &Offset))
      if (unsigned Started = llvm::upper_bound(IncludeOffsets, Offset) -
                             IncludeOffsets.begin())
        Current = Started - 1;
  });

  CI.setASTConsumer(std::make_unique<Consumer>(Hooks, Out));
  CI.createSema(TU_Prefix, /*CompletionConsumer=*/nullptr);
  bool IsSound = parse(CI.getSema(), Risks);
  PP.setTokenWatcher(nullptr);
  noteMentions(PP);
  if (IsSound)
    write(CI);
}

std::unique_ptr<Preamble> kjit::buildPreamble(const Invocation &How,
                                              const UnitInput &Input,
                                              const UnitHooks &Hooks,
                                              const PreambleRecipe &Recipe) {
  SmallString<128> Name(Recipe.LooksNearby
                            ? llvm::sys::path::parent_path(Input.Source.Name)
                            : "/<kjit>");
  llvm::sys::path::append(Name, PreambleFileName);

  auto Out = std::make_unique<Preamble>();
  Builder Steps(Hooks, Recipe, *Out);
  Instance Clang(How, {{Name, Steps.text()},
                       Input.Wanted.Headers,
                       /*ExtraFiles=*/{},
                       Steps.macros(),
                       TU_Prefix});
  Clang.run([&](CompilerInstance &CI, LazyBuiltins &) { Steps.run(CI); });
  // The driver's answers are in the key.
  Clang.inputs().addTo(Out->Inputs, Dependencies());
  return Out;
}
