//===- Assembly.cpp - What a module's assembly refers to ------------------===//

#include "Support/Assembly.h"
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

SmallVector<StringRef> kjit::assemblyOf(const Module &M) {
  SmallVector<StringRef> Texts{M.getModuleInlineAsm()};
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (StringRef Text = assemblyOf(I); !Text.empty())
        Texts.push_back(Text);
  return Texts;
}

AssemblyWords::AssemblyWords(const Module &M) {
  SmallVector<StringRef> Found;
  for (StringRef Assembly : assemblyOf(M))
    SplitString(Assembly, Found, " \t\r\n,;:()[]{}<>+-*/&|^~!=@$\"");
  Words.insert_range(Found);
}

bool AssemblyWords::name(const GlobalValue &Value) const {
  return has(GlobalValue::dropLLVMManglingEscape(Value.getName()));
}
