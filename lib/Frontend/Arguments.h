//===- Arguments.h - How Clang passes a kernel's parameters -----*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_ARGUMENTS_H
#define KJIT_LIB_FRONTEND_ARGUMENTS_H

namespace clang {
class CodeGenerator;
class FunctionDecl;
} // namespace clang

namespace llvm {
class Value;
} // namespace llvm

namespace kjit {

/// Notes the ArgumentMap of \p Kernel, which is \p Lowered in the IR. It notes
/// nothing if the convention takes structs apart by their fields.
void mapArguments(clang::CodeGenerator &CodeGen,
                  const clang::FunctionDecl &Kernel, llvm::Value &Lowered);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_ARGUMENTS_H
