//===- Assembly.cpp - What a module's assembly refers to ------------------===//

#include "Transforms/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

StringRef kjit::assemblyOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->isInlineAsm())
    return "";
  return cast<InlineAsm>(Call->getCalledOperand())->getAsmString();
}

AssemblyWords::AssemblyWords(const Module &M) {
  add(M.getModuleInlineAsm());
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (StringRef Assembly = assemblyOf(I); !Assembly.empty())
        add(Assembly);
}

void AssemblyWords::add(StringRef Assembly) {
  SmallVector<StringRef> Found;
  SplitString(Assembly, Found, " \t\r\n,;:()[]{}<>+-*/&|^~!=@$\"");
  Words.insert_range(Found);
}

bool AssemblyWords::name(const GlobalValue &Value) const {
  return has(Value.getName().ltrim('\1'));
}
