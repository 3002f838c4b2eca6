//===- Reader.cpp - Starting a parse from a preamble ----------------------===//

#include "Frontend/Preamble/Reader.h"
#include "Frontend/Builtins.h"
#include "Frontend/Preamble/Preamble.h"
#include "Frontend/Unit.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/ADT/StringExtras.h"

#include <list>

using namespace clang;
using namespace kjit;

namespace {

/// Fails the parse at a `#pragma clang diagnostic pop` whose push may be in the
/// preamble, which does not keep it. CUB leaves one open.
class PopGuard : public PPCallbacks {
public:
  explicit PopGuard(DiagnosticsEngine &Diags) : Diags(Diags) {
    // Only a pop that succeeds is announced.
    Diags.pushMappings(SourceLocation());
  }

private:
  void PragmaDiagnosticPush(SourceLocation, StringRef) override { ++Depth; }
  void PragmaDiagnosticPop(SourceLocation, StringRef) override {
    if (--Depth < 0)
      Diags.Report(Diags.getCustomDiagID(DiagnosticsEngine::Error,
                                         "a pop reaches into the preamble"));
  }

  DiagnosticsEngine &Diags;
  int Depth = 0;
};

class PreambleReader : public ASTReader {
public:
  PreambleReader(CompilerInstance &CI, const PreambleUse &Use,
                 const UnitInput &Input)
      // Preamble::Inputs and the key have settled all that Clang would check.
      : ASTReader(CI.getPreprocessor(), CI.getModuleCache(),
                  &CI.getASTContext(), CI.getPCHContainerReader(),
                  CI.getCodeGenOpts(), /*Extensions=*/{}, /*isysroot=*/"",
                  DisableValidationForModuleKind::All),
        Use(Use), Headers(*Use.Headers), Input(Input) {
    setListener(nullptr);
  }

  /// Null without a preamble.
  static PreambleReader *of(const ASTContext &Ctx) {
    return static_cast<PreambleReader *>(Ctx.getExternalSource());
  }

  bool load();
  void enterMainFile();
  void passDefinitions(ASTConsumer &Consumer);
  void forEachThatMatters(llvm::function_ref<void(NamedDecl &)> Visit);

private:
  void ReadDeclsToCheckForDeferredDiags(
      llvm::SmallSetVector<Decl *, 4> &Roots) override;

  bool blankCovered();
  void keepOwnPredefines();
  GlobalDeclID globalID(uint64_t Saved);

  const PreambleUse &Use;
  const Preamble &Headers;
  const UnitInput &Input;
  /// What the lexer reads in place of the source.
  std::string Blanked;
  /// Those that are generated even if nothing uses them.
  std::list<Decl *> Definitions;
};

} // namespace

/// False if the main file no longer starts as the source does.
bool PreambleReader::blankCovered() {
  const SourceManager &SM = getSourceManager();
  StringRef Source = Input.Source.Text;
  Blanked = SM.getBufferData(SM.getMainFileID());
  if (!Use.Covered.empty() && !StringRef(Blanked).starts_with(Source.take_front(
                                  Use.Covered.back().end() - Source.begin())))
    return false;
  for (StringRef Part : Use.Covered)
    for (char &C : MutableArrayRef<char>(
             &Blanked[Part.begin() - Source.begin()], Part.size()))
      if (C != '\n' && C != '\r')
        C = ' ';
  return true;
}

/// Of the text that Clang reads first, the preamble has its -include files and
/// every macro that it mentions.
void PreambleReader::keepOwnPredefines() {
  Preprocessor &PP = getPreprocessor();
  std::string Kept;
  bool IsFirstInclude = true;
  for (StringRef Line : llvm::split(PP.getPredefines(), '\n')) {
    auto [Verb, Rest] = Line.split(' ');
    // Messages give the lines of the others.
    if (Verb == "#include" && Use.IsOfFirstForcedOnly)
      Kept.append(std::exchange(IsFirstInclude, false) ? "" : Line)
          .push_back('\n');
    else if (Verb == "#define" || Verb == "#undef"
                 ? !Headers.mentions(macroNameIn(Rest))
                 : Verb == "#" || Verb == "#pragma")
      Kept.append(Line).push_back('\n');
  }
  PP.setPredefines(std::move(Kept));
}

bool PreambleReader::load() {
  if (!blankCovered())
    return false;
  // A file keeps the name that it first has, and the reader's is another.
  for (StringRef Path : Headers.UntidyPaths)
    if (OptionalFileEntryRef File = getFileManager().getOptionalFileRef(Path))
      getSourceManager().setFileIsTransient(*File);

  StringRef Name = "/<kjit>/preamble.pch";
  addInMemoryBuffer(
      Name, llvm::MemoryBuffer::getMemBuffer(Headers.AST, Name,
                                             /*RequiresNullTerminator=*/false));
  if (ReadAST(Name, serialization::MK_PCH, SourceLocation(), ARR_None) !=
      Success)
    return false;
  // In C, the first declaration would have Clang read all the others, to list
  // the names that the saved table of file scope already has.
  getContext().getTranslationUnitDecl()->setHasExternalLexicalStorage(false);
  getPreprocessor().addPPCallbacks(std::make_unique<PopGuard>(getDiags()));
  keepOwnPredefines();
  getPreprocessor().setCounterValue(Headers.Counter);
  return true;
}

void PreambleReader::enterMainFile() {
  // A lexer holds on to the text that it starts with, so all else can have the
  // real one.
  SourceManager &SM = getSourceManager();
  FileEntryRef Main = *SM.getFileEntryRefForID(SM.getMainFileID());
  std::unique_ptr<llvm::MemoryBuffer> Real =
      llvm::MemoryBuffer::getMemBufferCopy(SM.getBufferData(SM.getMainFileID()),
                                           Main.getName());
  SM.overrideFileContents(Main, llvm::MemoryBufferRef(Blanked, Main.getName()));
  getPreprocessor().EnterMainSourceFile();
  SM.overrideFileContents(Main, std::move(Real));
}

void PreambleReader::passDefinitions(ASTConsumer &Consumer) {
  struct Collector : ASTConsumer {
    void HandleInterestingDecl(DeclGroupRef Group) override {
      llvm::append_range(All, Group);
    }
    std::list<Decl *> All;
  } Collected;
  StartTranslationUnit(&Collected);
  StartTranslationUnit(&Consumer);

  // They come outermost scope first, but constructors run in source order.
  Definitions = std::move(Collected.All);
  Definitions.sort([&](const Decl *L, const Decl *R) {
    if (L->getLocation().isInvalid() || R->getLocation().isInvalid())
      return L->getLocation().isInvalid() && R->getLocation().isValid();
    return getSourceManager().isBeforeInTranslationUnit(L->getLocation(),
                                                        R->getLocation());
  });
  for (Decl *D : Definitions)
    Consumer.HandleInterestingDecl(DeclGroupRef(D));
  for (uint64_t ID : Headers.ReachedBySymbol)
    GetDecl(globalID(ID));
}

GlobalDeclID PreambleReader::globalID(uint64_t Saved) {
  serialization::ModuleFile &File = getModuleManager().getPrimaryModule();
  return getGlobalDeclID(File, LocalDeclID::get(*this, File, Saved));
}

/// Clang would read every inline function, to find those that are generated.
void PreambleReader::ReadDeclsToCheckForDeferredDiags(
    llvm::SmallSetVector<Decl *, 4> &Roots) {
  Roots.insert_range(
      llvm::make_filter_range(Definitions, llvm::IsaPred<FunctionDecl>));

  // Clang does not save the diagnostics themselves. A plain parse follows on
  // any error, and gives the real ones.
  Sema &S = *getSema();
  for (uint64_t ID : Headers.DeferredErrors) {
    auto *Function = cast<FunctionDecl>(GetDecl(globalID(ID)));
    S.DeviceDeferredDiags[Function].emplace_back(
        SourceLocation(),
        S.PDiag(getDiags().getCustomDiagID(DiagnosticsEngine::Error,
                                           "device code cannot call this")));
  }
}

void PreambleReader::forEachThatMatters(
    llvm::function_ref<void(NamedDecl &)> Visit) {
  auto IsAskedFor = [&](StringRef Name) {
    return llvm::any_of(llvm::concat<const StringRef>(Input.Wanted.Kernels,
                                                      Input.Wanted.Globals),
                        [&](StringRef Query) { return Query.contains(Name); });
  };
  for (const Preamble::Declaration &Saved : Headers.Declarations) {
    GlobalDeclID ID = globalID(Saved.ID);
    if (Saved.AlwaysMatters || IsAskedFor(Saved.Name))
      Visit(*cast<NamedDecl>(GetDecl(ID)));
    // The source may define a variable, or specialise a template.
    else if (Decl *D = GetExistingDecl(ID); D && !isa<FunctionDecl>(D))
      Visit(*cast<NamedDecl>(D));
  }
}

bool kjit::loadPreamble(CompilerInstance &CI, LazyBuiltins &Builtins,
                        const PreambleUse &Use, const UnitInput &Input) {
  auto Reader = llvm::makeIntrusiveRefCnt<PreambleReader>(CI, Use, Input);
  CI.getASTContext().setExternalSource(Reader);
  bool Loaded = Reader->load();
  Builtins.deferTo(*Reader);
  return Loaded;
}

void kjit::enterMainFile(Sema &S) {
  PreambleReader *Reader = PreambleReader::of(S.getASTContext());
  if (!Reader)
    return S.getPreprocessor().EnterMainSourceFile();
  Reader->enterMainFile();
  Reader->passDefinitions(S.getASTConsumer());
}

void kjit::forEachPrecompiled(const ASTContext &Ctx,
                              llvm::function_ref<void(NamedDecl &)> Visit) {
  if (PreambleReader *Reader = PreambleReader::of(Ctx))
    Reader->forEachThatMatters(Visit);
}
