//===- ContractLexer.cpp - The tokens of a contract -----------------------===//

#include "Signature/ContractLexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

/// Clang's names may have dollars and letters beyond ASCII.
static bool isNamePart(char C) {
  return isAlnum(C) || C == '_' || C == '$' || !isASCII(C);
}

static bool isNumberPart(char C) { return isNamePart(C) || C == '.'; }

ContractTokens kjit::lexContract(StringRef Text) {
  ContractTokens Tokens;
  for (StringRef Rest = Text; !(Rest = Rest.ltrim()).empty();) {
    auto Add = [&](ContractToken::TokenKind Kind, StringRef Spelling) {
      Tokens.push_back({Kind, Spelling.str(), Text.size() - Rest.size()});
      Rest = Rest.drop_front(Spelling.size());
    };
    if (isDigit(Rest.front()))
      Add(ContractToken::Number, Rest.take_while(isNumberPart));
    else if (isNamePart(Rest.front()))
      Add(ContractToken::Name, Rest.take_while(isNamePart));
    else
      Add(ContractToken::Sign, Rest.take_front(Rest.starts_with("->") ? 2 : 1));
  }
  Tokens.push_back({ContractToken::End, "", Text.rtrim().size()});
  return Tokens;
}

char ContractMistake::ID;

ContractMistake ContractMistake::take(Error E) {
  ContractMistake Result(0, "");
  handleAllErrors(std::move(E), [&](const ContractMistake &M) { Result = M; });
  return Result;
}

void ContractMistake::log(raw_ostream &OS) const { OS << Message; }

std::error_code ContractMistake::convertToErrorCode() const {
  return inconvertibleErrorCode();
}

std::string kjit::suggestFor(StringRef Word, ArrayRef<std::string> Known) {
  // Any one letter is a single edit away from any other.
  size_t Limit = std::min<size_t>(Word.size() / 2, 3) + 1;
  StringRef Best;
  for (StringRef Candidate : Known)
    if (size_t Distance = Word.edit_distance_insensitive(Candidate);
        Distance < Limit) {
      Limit = Distance;
      Best = Candidate;
    }
  return Best.empty() ? "" : ("; did you mean '" + Best + "'?").str();
}
