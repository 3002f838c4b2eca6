//===- Annotations.cpp - Qualifiers that Clang does not lower -------------===//

#include "Frontend/CUDA/Annotations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// As "2,1,1". Empty unless \p Arguments is a variable that holds only
/// integers.
static std::string joinIntegers(const Value *Arguments) {
  const auto *Holder = dyn_cast<GlobalVariable>(Arguments->stripPointerCasts());
  if (!Holder)
    return "";
  SmallVector<std::string, 3> Values;
  while (const Constant *Element =
             Holder->getInitializer()->getAggregateElement(Values.size())) {
    const auto *Integer = dyn_cast<ConstantInt>(Element);
    if (!Integer)
      return "";
    Values.push_back(utostr(Integer->getLimitedValue(INT32_MAX)));
  }
  return join(Values, ",");
}

void kjit::lowerAnnotations(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  enum Field { Subject, Text, File, Line, Arguments, NumFields };
  for (const Value *Operand : List->getInitializer()->operands()) {
    const auto *Entry = dyn_cast<ConstantStruct>(Operand);
    if (!Entry || Entry->getNumOperands() != NumFields)
      continue;
    auto *F =
        dyn_cast<Function>(Entry->getOperand(Subject)->stripPointerCasts());
    StringRef Name;
    std::string Values = joinIntegers(Entry->getOperand(Arguments));
    if (F && getConstantStringInfo(Entry->getOperand(Text), Name) &&
        Name.starts_with("nvvm.") && !Values.empty())
      F->addFnAttr(Name, Values);
  }
  List->eraseFromParent();
}
