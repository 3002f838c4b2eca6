//===- NvccDialect.cpp - What nvcc takes and Clang does not ---------------===//

#include "Frontend/CUDA/NvccDialect.h"
#include "Frontend/CUDA/TokenScanner.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/ChainedDiagnosticConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;
using namespace kjit;

namespace {

/// The text of a file, split where an error is reported.
struct Site {
  StringRef Before;
  StringRef After;
  /// Takes a part of the file's text, which may be empty, and what replaces it.
  llvm::function_ref<void(StringRef, const Twine &)> Replace;

  void insert(const char *At, const Twine &Text) const {
    Replace({At, 0}, Text);
  }

  /// The declaration around the error from its first token, with its semicolon.
  StringRef statement() const {
    StringRef Head = Before.substr(Before.find_last_of(";{}") + 1);
    const char *Begin = TokenScanner(Head).next().begin();
    return StringRef(Begin,
                     After.substr(After.find(';')).take_front().end() - Begin);
  }
};

/// `asm("mov.u32 %0, %laneid;" : ...)`: nvcc needs no %% before a register.
void escapeRegisters(const Site &S) {
  // The error is somewhere in a literal, and more literals may follow.
  size_t Quote = S.Before.rfind('"');
  if (Quote == StringRef::npos)
    return;
  TokenScanner Scanner(StringRef(S.Before.data() + Quote,
                                 S.Before.size() - Quote + S.After.size()));
  for (StringRef Literal; (Literal = Scanner.next()).starts_with("\"");)
    for (size_t At = 0; (At = Literal.find('%', At)) != StringRef::npos;
         At += 2)
      if (isIdentifier(Literal.substr(At + 1)))
        S.insert(Literal.data() + At, "%");
}

/// `__shared__ T x;` where T has a constructor: nvcc does not run it. Clang's
/// attribute for that takes such a type only as the element of a static array.
void leaveUninitialised(const Site &S) {
  StringRef Statement = S.statement();
  size_t Shared = Statement.find("__shared__");
  TokenScanner Scanner(S.After);
  StringRef Name = Scanner.next();
  bool IsArray = Scanner.peek() == "[";
  while (Scanner.consume("["))
    Scanner.skipGroup('[', ']');
  if (Shared == StringRef::npos || !Statement.ends_with(";") ||
      (Scanner.peek() != ";" && Scanner.peek() != ","))
    return;

  if (!Statement.contains("static "))
    S.insert(Statement.data() + Shared, "static ");
  S.insert(Scanner.position(), Twine(IsArray ? "" : "[1]") +
                                   " __attribute__((loader_uninitialized))");
  if (!IsArray) {
    S.insert(Name.begin(), "__kjit_");
    S.insert(Statement.end(), " auto &" + Name + " = *__kjit_" + Name + ";");
  }
}

/// `extern __shared__ T x[N];`: nvcc ignores N.
void dropExtent(const Site &S) {
  TokenScanner Scanner(S.After);
  for (StringRef Token; (Token = Scanner.next()) != "[";)
    if (Token.empty() || Token == ";")
      return;
  const char *Begin = Scanner.position();
  Scanner.skipGroup('[', ']');
  StringRef Extent(Begin, Scanner.position() - Begin);
  if (Extent.consume_back("]") && !Extent.empty() && !Extent.contains('\n'))
    S.Replace(Extent, "");
}

/// `__device__ __shared__ T x;` in a function: nvcc ignores __device__.
void dropDeviceBesideShared(const Site &S) {
  constexpr StringRef Device = "__device__";
  StringRef Statement = S.statement();
  if (Statement.contains("__shared__") && Statement.contains(Device))
    S.Replace(Statement.substr(Statement.find(Device), Device.size()), "");
}

/// `#pragma unroll` before something that is not a loop: nvcc ignores it.
void dropUnrollPragma(const Site &S) {
  StringRef Directive = S.Before.substr(S.Before.rfind('#')).split('\n').first;
  TokenScanner Scanner(Directive);
  if (Scanner.consume("#") && Scanner.consume("pragma") &&
      Scanner.consume("unroll"))
    S.Replace(Directive, "");
}

using Rewriter = void (*)(const Site &);

Rewriter rewriterFor(unsigned Diagnostic) {
  switch (Diagnostic) {
  case diag::err_asm_invalid_escape:
    return escapeRegisters;
  case diag::err_shared_var_init:
    return leaveUninitialised;
  case diag::err_cuda_extern_shared:
    return dropExtent;
  case diag::err_cuda_nonstatic_constdev:
    return dropDeviceBesideShared;
  case diag::err_pragma_loop_precedes_nonloop:
    return dropUnrollPragma;
  default:
    return nullptr;
  }
}

} // namespace

class NvccDialect::Watcher : public DiagnosticConsumer {
public:
  explicit Watcher(llvm::StringMap<File> &Files) : Files(Files) {}

private:
  void HandleDiagnostic(DiagnosticsEngine::Level,
                        const Diagnostic &Info) override {
    Rewriter Rewrite = rewriterFor(Info.getID());
    if (!Rewrite || Info.getLocation().isInvalid())
      return;
    const SourceManager &SM = Info.getSourceManager();
    // These two are reported at a qualifier, which is a macro of the prelude.
    SourceLocation Loc = Info.getLocation();
    if (Rewrite == dropExtent || Rewrite == dropDeviceBesideShared)
      while (Loc.isMacroID() && SM.isInSystemHeader(SM.getSpellingLoc(Loc)))
        Loc = SM.getImmediateMacroCallerLoc(Loc);
    auto [ID, Offset] = SM.getDecomposedSpellingLoc(Loc);
    OptionalFileEntryRef Entry = SM.getFileEntryRefForID(ID);
    if (!Entry)
      return;

    StringRef Text = SM.getBufferData(ID);
    auto Replace = [&](StringRef Old, const Twine &New) {
      File &F = Files[Entry->getName()];
      if (F.Text.empty())
        F.Text = Text;
      F.Pending.insert(
          {size_t(Old.data() - Text.data()), Old.size(), New.str()});
    };
    Rewrite({Text.take_front(Offset), Text.drop_front(Offset), Replace});
  }

  llvm::StringMap<File> &Files;
};

void NvccDialect::attach(CompilerInstance &CI) {
  SourceManager &SM = CI.getSourceManager();
  for (const auto &[Name, F] : Files) {
    OptionalFileEntryRef Entry = CI.getFileManager().getOptionalFileRef(Name);
    if (!Entry)
      continue;
    SM.overrideFileContents(*Entry,
                            llvm::MemoryBuffer::getMemBufferCopy(F.Text, Name));
    // The main file has been given locations for its old size.
    if (Entry == SM.getFileEntryRefForID(SM.getMainFileID()))
      SM.setMainFileID(SM.createFileID(*Entry, {}, SrcMgr::C_User));
  }
  DiagnosticsEngine &Diags = CI.getDiagnostics();
  assert(!Diags.ownsClient() && "replacing the client would destroy it");
  Diags.setClient(new ChainedDiagnosticConsumer(
      Diags.getClient(), std::make_unique<Watcher>(Files)));
}

bool NvccDialect::canRewrite(unsigned ErrorID) { return rewriterFor(ErrorID); }

bool NvccDialect::rewrite() {
  bool Changed = false;
  for (auto &[Name, F] : Files) {
    // Last first, so that making one does not move the others.
    for (const Edit &E : llvm::reverse(F.Pending))
      F.Text.replace(E.Offset, E.Length, E.Replacement);
    Changed |= !F.Pending.empty();
    F.Pending.clear();
  }
  return Changed;
}
