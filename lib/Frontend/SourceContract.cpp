//===- SourceContract.cpp - A contract with a source's macros -------------===//

#include "Frontend/SourceContract.h"
#include "Frontend/ContractScope.h"
#include "Frontend/Query.h"
#include "Signature/ContractParser.h"
#include "clang/Parse/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace kjit;

//===----------------------------------------------------------------------===//
// Macros
//===----------------------------------------------------------------------===//

/// Keeps `#define size 4` from the clause in `size(size)`, and no more.
static void protectKeywords(MutableArrayRef<Token> Tokens) {
  int Depth = 0;
  for (auto [Tok, Next] : llvm::zip(Tokens, Tokens.drop_front())) {
    Depth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
    if (const IdentifierInfo *Name = Tok.getIdentifierInfo())
      if (Depth
              ? Next.is(tok::l_paren) &&
                    llvm::is_contained(syntax::functionNames(), Name->getName())
              : llvm::is_contained(syntax::clauseNames(), Name->getName()))
        Tok.setFlag(Token::DisableExpand);
  }
}

static SmallVector<Token> expand(Preprocessor &PP, ArrayRef<Token> Written) {
  // Other macros may use a `min(a, b)` too, whose `?:` no contract has.
  SmallVector<IdentifierInfo *> Hidden;
  for (StringRef Function : syntax::functionNames()) {
    IdentifierInfo *Name = PP.getIdentifierInfo(Function);
    if (const MacroInfo *Macro = PP.getMacroInfo(Name);
        Macro && Macro->isFunctionLike())
      Hidden.emplace_back(Name)->setHasMacroDefinition(false);
  }

  MutableArrayRef<Token> Stream = Written.copy(PP.getPreprocessorAllocator());
  protectKeywords(Stream);
  PP.EnterTokenStream(Stream, /*DisableMacroExpansion=*/false,
                      /*IsReinject=*/false);
  SmallVector<Token> Expanded;
  do
    PP.Lex(Expanded.emplace_back());
  while (!Expanded.back().isOneOf(tok::eod, tok::eof));

  for (IdentifierInfo *Name : Hidden)
    Name->setHasMacroDefinition(true);
  return Expanded;
}

SourceContract::SourceContract(Preprocessor &PP, ArrayRef<Token> Written) {
  const SourceManager &SM = PP.getSourceManager();
  for (const Token &Tok : expand(PP, Written)) {
    SourceLocation Loc = Tok.getLocation();
    Word &W = Words.emplace_back();
    W.Kind = Tok.getKind();
    W.Where = Loc.getRawEncoding();
    if (Tok.isOneOf(tok::eod, tok::eof))
      break;
    // A `_Pragma` among the tokens leaves an annotation, which has no spelling.
    W.Text = Tok.isAnnotation() ? "#" : PP.getSpelling(Tok);
    if (Tok.is(tok::numeric_constant))
      llvm::erase(W.Text, '\'');
    for (; Loc.isMacroID(); Loc = SM.getImmediateMacroCallerLoc(Loc)) {
      const SrcMgr::ExpansionInfo &Use =
          SM.getSLocEntry(SM.getFileID(Loc)).getExpansion();
      if (Use.isMacroBodyExpansion() && !Use.isFunctionMacroExpansion())
        W.Macros.emplace_back(PP.getImmediateMacroName(Loc),
                              Use.getExpansionLocStart());
    }
  }
}

const SourceContract::Expansion *
SourceContract::Word::hiddenParam(const ContractScope &Scope) const {
  for (const Expansion &Macro : llvm::reverse(Macros))
    if (Scope.isParam(Macro.first))
      return &Macro;
  return nullptr;
}

std::optional<SourceContract> SourceContract::read(Parser &P, StringRef Text) {
  Preprocessor &PP = P.getPreprocessor();
  DiagnosticsEngine &Diags = PP.getDiagnostics();
  DiagnosticErrorTrap Trap(Diags);
  Diags.setSuppressAllDiagnostics(true);
  SourceContract Result(PP, lexQuery(PP, Text));
  Diags.setSuppressAllDiagnostics(false);
  if (Trap.hasErrorOccurred())
    return std::nullopt;

  const SourceManager &SM = PP.getSourceManager();
  for (Word &W : Result.Words)
    W.Where = SM.getFileOffset(
        SM.getFileLoc(SourceLocation::getFromRawEncoding(W.Where)));
  Result.Words.back().Where = Text.rtrim().size();
  Result.evaluateConstants(P);
  return Result;
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// Whether a contract's expression may have these two in a row.
static bool isNative(tok::TokenKind Before, tok::TokenKind Kind) {
  // After a parenthesis, these make it a cast.
  if (llvm::is_contained({tok::identifier, tok::numeric_constant, tok::l_paren},
                         Kind))
    return Before != tok::r_paren;
  return llvm::is_contained(
      {tok::plus, tok::minus, tok::star, tok::slash, tok::percent, tok::r_paren,
       tok::l_square, tok::r_square, tok::comma, tok::period, tok::arrow},
      Kind);
}

/// How many words of \p Rest are an operand in C's terms but not a contract's.
size_t SourceContract::foreignLength(ArrayRef<Word> Rest, bool FollowsName) {
  // This bounds the work on nested parentheses.
  constexpr size_t MaxLength = 256;
  Rest = Rest.take_front(MaxLength);
  size_t Length = Rest.front().Kind == tok::identifier;
  while (Length + 1 < Rest.size() && Rest[Length].Kind == tok::coloncolon)
    Length += 2;
  if (Length)
    return Length > 1 ? Length : 0;

  bool IsForeign = llvm::is_contained(
      {tok::kw_sizeof, tok::kw_alignof, tok::kw__Alignof}, Rest.front().Kind);
  if (Rest[IsForeign].Kind != tok::l_paren || (FollowsName && !IsForeign))
    return 0;
  for (size_t I = IsForeign + 1, Depth = 1; I != Rest.size(); ++I) {
    IsForeign |= !isNative(Rest[I - 1].Kind, Rest[I].Kind);
    Depth += (Rest[I].Kind == tok::l_paren) - (Rest[I].Kind == tok::r_paren);
    if (!Depth)
      return IsForeign ? I + 1 : 0;
  }
  return 0;
}

void SourceContract::evaluateConstants(Parser &P) {
  for (size_t I = 1; I + 1 < Words.size(); ++I) {
    ArrayRef<Word> Rest = ArrayRef(Words).drop_front(I);
    size_t Length = foreignLength(Rest, Words[I - 1].Kind == tok::identifier);
    if (!Length)
      continue;
    auto Texts =
        llvm::map_range(Rest.take_front(Length), std::mem_fn(&Word::Text));
    Expr::EvalResult Result;
    if (const Expr *E = parseQuery(P, llvm::join(Texts, " "));
        E && !E->hasPlaceholderType() &&
        E->EvaluateAsInt(Result, P.getActions().getASTContext())) {
      Words[I].ConstantLength = Length;
      Words[I].Value = Result.Val.getInt();
    }
  }
}

/// One that is too great goes as a literal, for the parser to refuse.
static ContractToken constantToken(const llvm::APSInt &Value,
                                   ContractPlace Where) {
  std::optional<int64_t> Small = Value.tryExtValue();
  return {Small ? ContractToken::Constant : ContractToken::Number,
          llvm::toString(Value, 10), Where, Small.value_or(0)};
}

/// Adds the constant that \p Rest starts with, if any, and counts its words.
size_t SourceContract::bindConstant(ArrayRef<Word> Rest,
                                    const ContractScope &Scope,
                                    ContractTokens &Out) {
  const Word &First = Rest.front();
  // It was evaluated at file scope.
  bool Holds = First.ConstantLength;
  for (size_t I = 0; I != First.ConstantLength; ++I) {
    bool IsQualified = I && Rest[I - 1].Kind == tok::coloncolon;
    if (Rest[I].hiddenParam(Scope) ||
        (Rest[I].Kind == tok::identifier && !IsQualified &&
         Scope.isLocal(Rest[I].Text)))
      Holds = false;
  }
  if (Holds) {
    Out.push_back(constantToken(First.Value, First.Where));
    return First.ConstantLength;
  }

  size_t Length = foreignLength(Rest, /*FollowsName=*/true);
  if (Length && Scope.function().isTemplated()) {
    // Only the syntax counts until there is an instance.
    Out.push_back({ContractToken::Name, First.Text, First.Where});
    return Length;
  }
  if (First.Kind != tok::kw_sizeof || Length != 4)
    return 0;
  QualType T = Scope.typeOf(Rest[2].Text);
  if (T.isNull() || !T->isObjectType() || T->isIncompleteType())
    return 0;
  CharUnits Size = Scope.function().getASTContext().getTypeSizeInChars(T);
  Out.push_back(
      constantToken(llvm::APSInt::get(Size.getQuantity()), First.Where));
  return Length;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

ContractTokens SourceContract::bind(const ContractScope &Scope) const {
  ContractTokens Out;
  for (ArrayRef<Word> Rest = Words; Rest.size() > 1;) {
    const Word &W = Rest.front();
    bool IsField = !Out.empty() && (Out.back().is(".") || Out.back().is("->"));
    if (const Expansion *Param = W.hiddenParam(Scope); Param && !IsField) {
      Out.push_back({ContractToken::Name, Scope.rename(Param->first), W.Where});
      Rest = Rest.drop_while([&](const Word &Other) {
        return llvm::is_contained(Other.Macros, *Param);
      });
      continue;
    }
    if (size_t Length = bindConstant(Rest, Scope, Out)) {
      Rest = Rest.drop_front(Length);
      continue;
    }

    Rest = Rest.drop_front();
    if (W.Kind != tok::identifier || IsField ||
        Rest.front().Kind == tok::l_paren) {
      // Clang's `--` is two of a contract's tokens.
      ContractTokens Parts = lexContract(W.Text);
      for (ContractToken &Part : llvm::drop_end(Parts))
        Out.push_back({Part.Kind, std::move(Part.Text), W.Where});
    } else if (std::optional<llvm::APSInt> Value = Scope.valueOf(W.Text)) {
      Out.push_back(constantToken(*Value, W.Where));
    } else {
      Out.push_back({ContractToken::Name, Scope.rename(W.Text), W.Where});
    }
  }
  Out.push_back({ContractToken::End, "", Words.back().Where});
  return Out;
}
