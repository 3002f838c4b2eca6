//===- Parse.h - One pass of Clang over a CUDA source -----------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_PARSE_H
#define KJIT_LIB_FRONTEND_CUDA_PARSE_H

#include "Frontend/CUDA/HeaderPruner.h"
#include "Frontend/CUDA/NvccDialect.h"
#include "Frontend/Unit.h"
#include "llvm/ADT/StringSet.h"

namespace kjit {

/// Steers a parse of CUDA, and notes what may call for another one.
class CUDAParse : public UnitHooks {
public:
  struct Options {
    /// The pruned thin prelude; null with the toolkit's headers or a preamble.
    const PrunedHeaders *Prelude = nullptr;
    /// The toolkit's folders that are not on the include path.
    llvm::ArrayRef<std::string> HiddenIncludeDirs;
    /// Host code matters only for the template instances that it launches.
    bool ReadsHostCode = false;
    llvm::ArrayRef<std::string> Instances;
  };

  struct Findings {
    /// Names that the source uses and the prelude was pruned of.
    llvm::StringSet<> PrunedNames;
    /// An #include or __has_include asked for a header in a hidden folder.
    bool WantsToolkit = false;
    bool MissesHeader = false;
    bool SkippedHostCode = false;
    bool HasKernelTemplates = false;
    /// The instances of kernel templates, as a request would name them.
    std::vector<std::string> Instances;
  };

  /// \p Opts may still change until the parse starts.
  CUDAParse(const Options &Opts, NvccDialect &Dialect, Findings &Found)
      : Opts(Opts), Dialect(Dialect), Found(Found) {}

private:
  std::vector<SourceFile> extraFiles() override;
  llvm::ArrayRef<std::string> extraInstances() override {
    return Opts.Instances;
  }
  void beforeParse(clang::CompilerInstance &CI) override;
  void sawToken(const clang::Token &Tok) override;
  bool maySkipBody(const clang::FunctionDecl &Function) const override;
  bool skipsUserBody() override;
  bool accepts(const Preamble &Headers) override;
  void afterParse(clang::ASTContext &Ctx) override;

  const Options &Opts;
  /// What the __has_include of a preamble did not find.
  llvm::ArrayRef<std::string> MissedEarlier;
  NvccDialect &Dialect;
  Findings &Found;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_PARSE_H
