//===- FileParser.h - Clang's parser, step by step --------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_FILEPARSER_H
#define KJIT_LIB_FRONTEND_FILEPARSER_H

#include "Frontend/Preamble/Reader.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"

namespace kjit {

/// Is set up as by clang::ParseAST, but leaves it to its caller what happens
/// between two declarations, and at the end of the file.
class FileParser : public clang::Parser {
public:
  explicit FileParser(clang::Sema &S)
      : Parser(S.getPreprocessor(), S,
               /*SkipFunctionBodies=*/S.getLangOpts().CUDA) {}

  /// False if the main file cannot be read.
  bool start() {
    enterMainFile(getActions());
    if (!getPreprocessor().getCurrentLexer())
      return false;
    Initialize();
    Evaluated.emplace(
        getActions(),
        clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    getActions().ActOnStartOfTranslationUnit();
    return true;
  }

  bool isAtEnd() const { return getCurToken().is(clang::tok::eof); }

  /// At the end it has Sema finish the unit instead, and gives false.
  bool readDeclaration(DeclGroupPtrTy &Group) {
    return !ParseTopLevelDecl(Group, Imports);
  }

private:
  std::optional<clang::EnterExpressionEvaluationContext> Evaluated;
  clang::Sema::ModuleImportState Imports =
      clang::Sema::ModuleImportState::NotACXX20Module;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_FILEPARSER_H
