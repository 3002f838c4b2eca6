//===- Arguments.cpp - How Clang passes a kernel's parameters -------------===//

#include "Frontend/Arguments.h"
#include "Support/ArgumentMap.h"
#include "clang/AST/Decl.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/IR/Module.h"

using namespace clang;
using clang::CodeGen::ABIArgInfo;
using kjit::ArgumentOrigin;

/// Appends the arguments that carry a parameter. False if it cannot tell.
static bool appendOrigins(unsigned Param, const ABIArgInfo &Passed,
                          const llvm::DataLayout &Layout,
                          SmallVectorImpl<ArgumentOrigin> &Origins) {
  if (Passed.getPaddingType())
    Origins.emplace_back();
  if (Passed.isIndirect() || Passed.isIndirectAliased()) {
    Origins.push_back({Param, ArgumentOrigin::Indirect});
    return true;
  }
  if (!Passed.isDirect() && !Passed.isExtend())
    return Passed.isIgnore();

  unsigned Start = Passed.getDirectOffset();
  auto *Parts = dyn_cast<llvm::StructType>(Passed.getCoerceToType());
  if (Parts && Passed.isDirect() && Passed.getCanBeFlattened())
    for (uint64_t Offset : Layout.getStructLayout(Parts)->getMemberOffsets())
      Origins.push_back({Param, Start + unsigned(Offset)});
  else
    Origins.push_back({Param, Start});
  return true;
}

void kjit::mapArguments(CodeGenerator &CodeGen, const FunctionDecl &Kernel,
                        llvm::Value &Lowered) {
  // An old-style definition has a prototype too, if it has parameters.
  CanQual<FunctionProtoType> Prototype = Kernel.getType()
                                             ->getCanonicalTypeUnqualified()
                                             .getAs<FunctionProtoType>();
  if (!Prototype)
    return;
  const CodeGen::CGFunctionInfo &Info =
      CodeGen::arrangeFreeFunctionType(CodeGen.CGM(), Prototype);
  auto &Global = *cast<llvm::GlobalValue>(Lowered.stripPointerCasts());

  SmallVector<ArgumentOrigin> Origins;
  if (Info.getReturnInfo().isIndirect())
    Origins.emplace_back();
  const auto *Passed = Info.arg_begin();
  for (unsigned I = 0, E = Prototype->getNumParams(); I != E; ++I) {
    if (!appendOrigins(I, Passed++->info, Global.getDataLayout(), Origins))
      return;
    if (Prototype.getTypePtr()->getExtParameterInfo(I).hasPassObjectSize()) {
      Origins.emplace_back();
      ++Passed;
    }
  }
  noteArgumentMap(Global, Origins);
}
