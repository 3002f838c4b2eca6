//===- Parse.cpp - One pass of Clang over a CUDA source -------------------===//

#include "Frontend/CUDA/Parse.h"
#include "Frontend/Declarations.h"
#include "Frontend/Preamble/Preamble.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace kjit;

namespace {

class MissingHeaders : public PPCallbacks {
public:
  MissingHeaders(llvm::vfs::FileSystem &Files,
                 ArrayRef<std::string> ToolkitDirs, CUDAParse::Findings &Found)
      : Files(Files), ToolkitDirs(ToolkitDirs), Found(Found) {}

  void lookInToolkit(StringRef Name) {
    for (const std::string &Dir : ToolkitDirs)
      Found.WantsToolkit |= Files.exists(Dir + "/" + Name);
  }

private:
  bool FileNotFound(StringRef Name) override {
    Found.MissesHeader = true;
    lookInToolkit(Name);
    return false;
  }

  void HasInclude(SourceLocation, StringRef Name, bool,
                  OptionalFileEntryRef File,
                  SrcMgr::CharacteristicKind) override {
    if (!File)
      lookInToolkit(Name);
  }

  llvm::vfs::FileSystem &Files;
  ArrayRef<std::string> ToolkitDirs;
  CUDAParse::Findings &Found;
};

} // namespace

std::vector<SourceFile> CUDAParse::extraFiles() {
  std::vector<SourceFile> Files;
  if (Opts.Prelude)
    for (const PrunedHeaders::File &File : Opts.Prelude->files())
      Files.push_back({File.Path, File.Text});
  return Files;
}

void CUDAParse::beforeParse(CompilerInstance &CI) {
  Dialect.attach(CI);
  auto Missing = std::make_unique<MissingHeaders>(
      CI.getVirtualFileSystem(), Opts.HiddenIncludeDirs, Found);
  for (StringRef Name : MissedEarlier)
    Missing->lookInToolkit(Name);
  CI.getPreprocessor().addPPCallbacks(std::move(Missing));
  // Too many errors in host code would end the search for its launches.
  if (Opts.ReadsHostCode)
    CI.getDiagnostics().setErrorLimit(0);
}

void CUDAParse::sawToken(const Token &Tok) {
  if (!Opts.Prelude || Tok.isAnnotation() || Tok.is(tok::raw_identifier))
    return;
  if (const IdentifierInfo *Name = Tok.getIdentifierInfo();
      Name && Opts.Prelude->omits(Name->getName()))
    Found.PrunedNames.insert(Name->getName());
}

bool CUDAParse::maySkipBody(const FunctionDecl &Function) const {
  // A local class or lambda runs wherever its enclosing function does.
  return !Function.hasAttr<CUDADeviceAttr>() &&
         !Function.hasAttr<CUDAGlobalAttr>() &&
         !Function.getParentFunctionOrMethod();
}

bool CUDAParse::skipsUserBody() {
  Found.SkippedHostCode |= !Opts.ReadsHostCode;
  return !Opts.ReadsHostCode;
}

bool CUDAParse::accepts(const Preamble &Headers) {
  if (Headers.SkipsUserBodies && !skipsUserBody())
    return false;
  MissedEarlier = Headers.Missed;
  return true;
}

void CUDAParse::afterParse(ASTContext &Ctx) {
  forEachDeclaration(*Ctx.getTranslationUnitDecl(), [&](NamedDecl &D) {
    const FunctionDecl *Function = D.getAsFunction();
    if (!Function || !Function->hasAttr<CUDAGlobalAttr>() ||
        Ctx.getSourceManager().isInSystemHeader(D.getLocation()))
      return;
    if (isa<FunctionTemplateDecl>(D)) {
      Found.HasKernelTemplates = true;
    } else if (Function->isTemplateInstantiation() &&
               Function->isReferenced()) {
      SourceName Name = sourceNameOf(D);
      Found.Instances.push_back(Name.Qualified + Name.Overloads.front());
    }
  });
}
