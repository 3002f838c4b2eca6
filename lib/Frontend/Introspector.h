//===- Introspector.h - Signatures, from the AST ----------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_INTROSPECTOR_H
#define KJIT_LIB_FRONTEND_INTROSPECTOR_H

#include "Frontend/ContractPragmas.h"
#include "Frontend/Thunk.h"
#include "Frontend/TypeMapper.h"
#include "Frontend/Unit.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ValueHandle.h"

namespace clang {
class CodeGenerator;
class Parser;
class Sema;
} // namespace clang

namespace kjit {

/// Picks a source's kernels and variables, describes them, and sees to it that
/// they are in the IR under names of their own. It serves every language. Call
/// its steps in order.
class Introspector {
public:
  Introspector(clang::Sema &S, clang::CodeGenerator &CodeGen,
               ContractPragmas &Pragmas, const UnitInput &Input,
               Interface &Out);

  /// When \p P has reached the end of the file: makes the template instances
  /// that the request or \p Instances name, and evaluates the constants, those
  /// in contracts too.
  void resolveRequests(clang::Parser &P, llvm::ArrayRef<std::string> Instances);

  /// When the AST is complete, but the IR is not.
  void describe();

  /// When \p M is complete.
  void exportSymbols(llvm::Module &M);

  /// The request's contracts, for each kernel that they may be meant for.
  std::vector<BoundContract> bindGivenContracts() const;

  /// In the order of the interface's.
  llvm::ArrayRef<clang::FunctionDecl *> kernels() const {
    return Kernels.getArrayRef();
  }

private:
  /// Whether the language marks its kernels, which the host cannot just call.
  bool isForDevice() const {
    return Ctx.getLangOpts().CUDA || Ctx.getLangOpts().OpenCL;
  }
  SourceName nameOf(const clang::NamedDecl &D) const;
  bool isNamedBy(const clang::NamedDecl &D,
                 llvm::ArrayRef<llvm::StringRef> Queries) const;
  llvm::SmallVector<clang::FunctionDecl *>
  findOrSpecialize(clang::Parser &P, llvm::StringRef Name) const;
  bool isCallable(const clang::FunctionDecl &Function) const;
  bool isKernelByDefault(const clang::FunctionDecl &Function) const;
  bool isInUserCode(const clang::Decl &D) const;
  void markUsed(clang::FunctionDecl &Function);
  void addConstant(llvm::StringRef Name, clang::Expr &Value);
  void checkOtherPragmas();
  void addKernel(clang::FunctionDecl &Function);
  void addVariable(clang::VarDecl &Var);
  llvm::Constant *emit(clang::GlobalDecl D);
  std::string exportSymbol(llvm::Value *V) const;

  clang::Sema &S;
  clang::ASTContext &Ctx;
  clang::CodeGenerator &CodeGen;
  ContractPragmas &Pragmas;
  const UnitInput &Input;
  Interface &Out;
  TypeMapper Types;
  ThunkBuilder Thunks;
  /// The parameter lists of the requests, each with its typedefs resolved.
  std::vector<std::pair<std::string, std::string>> ParamSpellings;
  /// The requests that named each template instance.
  llvm::MapVector<clang::FunctionDecl *, std::vector<std::string>> Requested;
  /// For each of Out.Constants that is a function, which one.
  llvm::MapVector<size_t, clang::FunctionDecl *> FunctionConstants;
  /// The request's contracts, with this source's macros.
  std::vector<std::optional<SourceContract>> GivenContracts;
  /// The AST's side of Out.Kernels.
  llvm::SmallSetVector<clang::FunctionDecl *, 8> Kernels;
  // The IR's side of Out's lists. Clang may replace a value until it is done.
  std::vector<llvm::WeakTrackingVH> KernelValues, VariableValues,
      ConstantValues;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_INTROSPECTOR_H
