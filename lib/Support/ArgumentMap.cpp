//===- ArgumentMap.cpp - Which parameter an IR argument carries -----------===//

#include "Support/ArgumentMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

/// Each of its operands is a kernel, and the bytes of its ArgumentOrigins.
static constexpr StringLiteral NotesName = "kjit.arguments";

void kjit::noteArgumentMap(GlobalValue &Kernel,
                           ArrayRef<ArgumentOrigin> Origins) {
  LLVMContext &Context = Kernel.getContext();
  StringRef Bytes(reinterpret_cast<const char *>(Origins.data()),
                  Origins.size() * sizeof(ArgumentOrigin));
  Kernel.getParent()->getOrInsertNamedMetadata(NotesName)->addOperand(
      MDNode::get(Context, {ValueAsMetadata::get(&Kernel),
                            MDString::get(Context, Bytes)}));
}

StringMap<ArgumentMap> kjit::takeArgumentMaps(Module &M) {
  StringMap<ArgumentMap> Maps;
  NamedMDNode *Notes = M.getNamedMetadata(NotesName);
  if (!Notes)
    return Maps;
  for (const MDNode *Note : Notes->operands()) {
    const auto *Kernel =
        mdconst::dyn_extract_or_null<GlobalValue>(Note->getOperand(0));
    if (!Kernel)
      continue;
    StringRef Bytes = cast<MDString>(Note->getOperand(1))->getString();
    ArgumentMap &Map =
        Maps[GlobalValue::dropLLVMManglingEscape(Kernel->getName())];
    Map.Kernel = Kernel;
    Map.Origins.resize(Bytes.size() / sizeof(ArgumentOrigin));
    copy(Bytes, reinterpret_cast<char *>(Map.Origins.data()));
  }
  Notes->eraseFromParent();
  return Maps;
}
