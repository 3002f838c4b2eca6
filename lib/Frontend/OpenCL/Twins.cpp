//===- Twins.cpp - Kernels that shift their pointers ----------------------===//

#include "Frontend/OpenCL/Twins.h"
#include "Artifact/OpenCLProgram.h"
#include "Frontend/OpenCL/Spelling.h"
#include "Frontend/OpenCL/Splicer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace kjit;
using llvm::formatv;

static std::string onlyIfShifted(const std::string &Lines) {
  return formatv("#ifdef {0}\n{1}#endif\n", OpenCLProgram::ShiftMacro, Lines);
}

std::string TwinWriter::preamble() {
  return onlyIfShifted("typedef ulong kjit_shift;\n"
                       "typedef __global char *kjit_global_bytes;\n"
                       "typedef __constant char *kjit_constant_bytes;\n");
}

/// The type as which a pointer is shifted; null if it is not.
static const char *bytesOf(const ParmVarDecl *Param) {
  if (!Param->getType()->isPointerType())
    return nullptr;
  LangAS Space = Param->getType()->getPointeeType().getAddressSpace();
  if (Space == LangAS::opencl_local)
    return nullptr;
  return Space == LangAS::opencl_constant ? "kjit_constant_bytes"
                                          : "kjit_global_bytes";
}

std::string TwinWriter::attributesOf(const FunctionDecl &Kernel) const {
  const ASTContext &Ctx = Kernel.getASTContext();
  // As it is written, if it can be, since it may differ on the device.
  auto Extent = [&](const Expr *E) {
    CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(E->getSourceRange()),
        Ctx.getSourceManager(), Ctx.getLangOpts());
    if (Range.isValid() &&
        Text.repeatable(Range.getBegin(), Kernel.getEndLoc()))
      if (auto Written = Text.repeatable(Range.getBegin(), Range.getEnd()))
        return Written->str();
    return llvm::toString(E->EvaluateKnownConstInt(Ctx), 10);
  };
  std::string Attributes;
  auto Add = [&](const Attr *A, const std::string &Arguments) {
    Attributes +=
        formatv("__attribute__(({0}({1}))) ", A->getSpelling(), Arguments);
  };
  auto AddExtents = [&](const auto *A) {
    if (A)
      Add(A, formatv("{0}, {1}, {2}", Extent(A->getXDim()),
                     Extent(A->getYDim()), Extent(A->getZDim())));
  };
  AddExtents(Kernel.getAttr<ReqdWorkGroupSizeAttr>());
  AddExtents(Kernel.getAttr<WorkGroupSizeHintAttr>());
  if (const auto *A = Kernel.getAttr<VecTypeHintAttr>())
    Add(A, spellOpenCL(Ctx, A->getTypeHint(), SpellingFor::Device));
  if (const auto *A = Kernel.getAttr<OpenCLIntelReqdSubGroupSizeAttr>())
    Add(A, std::to_string(A->getSubGroupSize()));
  return Attributes;
}

/// Spells a token after expansion, but takes back that of a built-in macro:
/// `CLK_LOCAL_MEM_FENCE` has the device's value.
std::string TwinWriter::spell(const Token &Tok) const {
  if (Tok.is(tok::annot_pragma_fp_contract))
    return formatv(
        "\n#pragma OPENCL FP_CONTRACT {0}\n",
        ArrayRef{
            "ON", "OFF",
            "DEFAULT"}[reinterpret_cast<uintptr_t>(Tok.getAnnotationValue())]);
  // The other pragmas are hints.
  if (Tok.isAnnotation())
    return "";

  const SourceManager &SM = PP.getSourceManager();
  CharSourceRange Use;
  bool IsFirst = true;
  for (SourceLocation Loc = Tok.getLocation(); Loc.isMacroID();) {
    if (SM.isMacroArgExpansion(Loc)) {
      Loc = SM.getImmediateSpellingLoc(Loc);
      continue;
    }
    if (!Text.isBuiltin(SM.getSpellingLoc(Loc)))
      break;
    IsFirst &= SM.isAtStartOfImmediateMacroExpansion(Loc);
    Use = SM.getImmediateExpansionRange(Loc);
    Loc = Use.getBegin();
  }
  if (Use.isInvalid())
    return PP.getSpelling(Tok) + (Tok.is(tok::semi) ? "\n" : " ");

  SmallString<32> Buffer;
  std::string Result;
  if (IsFirst)
    Result = PP.getSpelling(SM.getSpellingLoc(Use.getBegin()), Buffer);
  // Those with an argument, as `as_int(x)`, have it once and in parentheses.
  if (Use.getBegin() != Use.getEnd() && Tok.isOneOf(tok::l_paren, tok::r_paren))
    Result += PP.getSpelling(Tok);
  return Result.empty() ? "" : Result + " ";
}

/// Nothing if a call will do, or must.
std::optional<TwinWriter::Body>
TwinWriter::copyBody(const FunctionDecl &Kernel) const {
  bool HasLocals = false;
  for (const Decl *D : Kernel.decls())
    if (const auto *Var = dyn_cast<VarDecl>(D)) {
      // A copy would have its own.
      if (Var->isStaticLocal() &&
          !Var->getType().isConstant(Kernel.getASTContext()))
        return std::nullopt;
      HasLocals |= Var->getType().getAddressSpace() == LangAS::opencl_local;
    }
  if (!HasLocals && !OtherBranches)
    return std::nullopt;

  auto IsAt = [](SourceLocation Loc) {
    return [Loc](const Token &Tok) { return Tok.getLocation() == Loc; };
  };
  auto [Open, Close] =
      std::pair(Kernel.getBody()->getBeginLoc(), Kernel.getBody()->getEndLoc());
  ArrayRef<Token> Rest = Tokens.drop_until(IsAt(Open)).drop_front();
  // FP_CONTRACT must stay the first thing in its block.
  ArrayRef<Token> Pragmas = Rest.take_while([](const Token &Tok) {
    return Tok.isOneOf(tok::annot_pragma_fp_contract, tok::annot_pragma_fp);
  });
  SourceLocation Inside = Rest.data()[-1].getEndLoc();
  if (std::optional<StringRef> Written = Text.repeatable(Inside, Close);
      Written && Pragmas.empty())
    return Body{"", Text.lineMarker(Inside) + Written->str()};
  if (!HasLocals)
    return std::nullopt;

  Body Copy;
  for (const Token &Tok : Pragmas)
    Copy.Pragmas += spell(Tok);
  for (const Token &Tok :
       Rest.drop_front(Pragmas.size()).take_until(IsAt(Close))) {
    Copy.Statements += spell(Tok);
    if (Tok.isExpandDisabled())
      Copy.Spent.insert(PP.getSpelling(Tok));
  }
  return Copy;
}

void TwinWriter::add(const FunctionDecl &Kernel, const std::string &Symbol) {
  if (llvm::none_of(Kernel.parameters(), bytesOf) ||
      !llvm::all_of(Kernel.parameters(), [](const ParmVarDecl *Param) {
        return hasNameAtFileScope(Param->getType());
      }))
    return;
  auto Declare = [&](QualType T, StringRef Name) {
    return spellOpenCL(Kernel.getASTContext(), T, SpellingFor::Device, Name);
  };

  std::optional<Body> Copy = copyBody(Kernel);
  SmallVector<std::string> Params, Shifts, Arguments;
  std::string Shifting;
  for (auto [I, Param] : llvm::enumerate(Kernel.parameters())) {
    QualType T = Param->getType();
    // In a call, a parameter's own name could hide the kernel's.
    std::string Name = Copy && Param->getIdentifier()
                           ? Param->getNameAsString()
                           : formatv("kjit_param_{0}", I).str();
    Arguments.push_back(Name);
    const char *Bytes = bytesOf(Param);
    if (!Bytes) {
      Params.push_back(Declare(T, Name));
      continue;
    }
    Params.push_back(Declare(T, formatv("kjit_base_{0}", I).str()));
    Shifts.push_back(formatv("kjit_shift kjit_shift_{0}", I));
    Shifting += formatv("{0} = ({1})(({2})kjit_base_{3} + kjit_shift_{3});\n",
                        Declare(T, Name),
                        Declare(T.getLocalUnqualifiedType(), ""), Bytes, I);
  }
  Params.append(Shifts);
  if (!Copy)
    Copy = {"", formatv("{0}({1});\n", Kernel.getName(),
                        llvm::join(Arguments, ", "))};

  std::string Twin = "__kernel " + attributesOf(Kernel) + "void " +
                     OpenCLProgram::shiftedName(Symbol) + "(" +
                     llvm::join(Params, ", ") + ") {\n" + Copy->Pragmas +
                     Shifting + Copy->Statements + "}\n";
  for (const std::string &Macro : Copy->Spent)
    Twin = formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}"
                   "#pragma pop_macro(\"{0}\")\n",
                   Macro, Twin);
  Text.insertAfter(Kernel.getEndLoc(), onlyIfShifted(Twin));
}
