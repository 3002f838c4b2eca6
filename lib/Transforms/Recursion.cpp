//===- Recursion.cpp - Finding functions that call themselves -------------===//

#include "Transforms/Recursion.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

const Function *kjit::findRecursion(Module &M) {
  CallGraph Calls(M);
  for (auto Group = scc_begin(&Calls); !Group.isAtEnd(); ++Group)
    if (Group.hasCycle())
      return Group->front()->getFunction();
  return nullptr;
}
