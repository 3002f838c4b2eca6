//===- Library.cpp - Doing without the host's libraries -------------------===//

#include "Transforms/Offload/Library.h"
#include "Transforms/Calls.h"
#include "Transforms/Emitter.h"
#include "Transforms/Offload/Hoister.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

/// Empty unless \p I calls a function that the sources do not define.
static StringRef libraryCallOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() ? Callee->getName() : "";
}

//===- Static locals ------------------------------------------------------===//

/// The store in
///
///   if (acquire(Guard)) { Variable = F(Constants); release(Guard); }
static StoreInst *pureInitializerBefore(CallBase &Release) {
  BasicBlock *Block = Release.getParent();
  BasicBlock *Test = Block->getSinglePredecessor();
  if (!Test || none_of(*Test, [](const Instruction &I) {
        return libraryCallOf(I) == "__cxa_guard_acquire";
      }))
    return nullptr;
  offload::UniformValues Uniform;
  StoreInst *Store = nullptr;
  for (Instruction &I : make_range(Block->begin(), Release.getIterator())) {
    if (!Store && isa<StoreInst>(I))
      Store = cast<StoreInst>(&I);
    else if (!isAssumeLikeIntrinsic(&I) && !Uniform.contains(&I))
      return nullptr;
    if (any_of(I.operand_values(), IsaPred<Argument>))
      return nullptr;
  }
  return Store && Uniform.contains(Store->getValueOperand()) ? Store : nullptr;
}

/// Whether all else that happens to its variable is that it is read whole.
static bool isOnlyStore(const StoreInst &Store) {
  const Value *Variable = Store.getPointerOperand();
  return isa<GlobalVariable>(Variable) &&
         all_of(Variable->users(), [&](const User *U) {
           if (isa<LoadInst>(U))
             return U->getType() == Store.getValueOperand()->getType();
           return U == &Store || (isa<Instruction>(U) &&
                                  isAssumeLikeIntrinsic(cast<Instruction>(U)));
         });
}

static void replaceLoads(Value &Address,
                         function_ref<Value *(LoadInst &)> With) {
  for (User *U : make_early_inc_range(Address.users()))
    if (auto *Load = dyn_cast<LoadInst>(U))
      replace(*Load, With(*Load));
}

void offload::foldStaticLocals(Module &M) {
  Function *Release = M.getFunction("__cxa_guard_release");
  if (!Release)
    return;
  for (User *U : Release->users()) {
    StoreInst *Store = pureInitializerBefore(*cast<CallBase>(U));
    if (!Store || !isOnlyStore(*Store))
      continue;
    replaceLoads(*Store->getPointerOperand(), [&](LoadInst &Load) {
      IRBuilder<> B(&Load);
      return Hoister(B).hoist(Store->getValueOperand());
    });
    replaceLoads(*U->getOperand(0), [](LoadInst &IsDone) {
      return ConstantInt::get(IsDone.getType(), 1);
    });
  }
}

//===- Calls --------------------------------------------------------------===//

static Value *compareBytes(Emitter &B, Value *Left, Value *Right, Value *Size) {
  AllocaInst *Index = B.variable(B.getInt64(0));
  AllocaInst *Difference = B.variable(B.getInt32(0));
  auto ByteOf = [&](Value *Bytes) {
    Value *Byte = B.CreatePtrAdd(Bytes, B.get(Index));
    return B.CreateZExt(B.CreateLoad(B.getInt8Ty(), Byte), B.getInt32Ty());
  };
  B.repeat(
      [&] {
        Value *HasMore = B.CreateICmpULT(B.get(Index), Size);
        return B.CreateAnd(HasMore, B.CreateIsNull(B.get(Difference)));
      },
      [&] {
        Value *Mine = ByteOf(Left);
        B.set(Difference, B.CreateSub(Mine, ByteOf(Right)));
        B.set(Index, B.CreateAdd(B.get(Index), B.getInt64(1)));
      });
  return B.get(Difference);
}

/// The first three are calls only with -fno-builtin.
static void replaceByteFunction(CallInst &Call) {
  Emitter B(&Call);
  StringRef Name = libraryCallOf(Call);
  Value *Result = Call.getArgOperand(0);
  Value *From = Call.getArgOperand(1), *Size = Call.getArgOperand(2);
  if (Name == "memset")
    B.CreateMemSet(Result, B.CreateTrunc(From, B.getInt8Ty()), Size, Align());
  else if (Name == "memcpy")
    B.CreateMemCpy(Result, Align(), From, Align(), Size);
  else if (Name == "memmove")
    B.CreateMemMove(Result, Align(), From, Align(), Size);
  else
    Result = compareBytes(B, Result, From, Size);
  replace(Call, Result);
}

void offload::replaceLibraryCalls(Function &F) {
  SmallVector<Instruction *> OnBytes, Throws;
  bool Catches = false;
  for (Instruction &I : instructions(F)) {
    StringRef Name = libraryCallOf(I);
    if (is_contained({"memset", "memcpy", "memmove", "memcmp"}, Name))
      OnBytes.push_back(&I);
    else if (Name.starts_with("_ZSt") && Name.contains("__throw_"))
      Throws.push_back(&I);
    Catches |= Name == "__cxa_begin_catch";
  }
  for (Instruction *Call : OnBytes)
    replaceByteFunction(asPlainCall(*Call));
  if (Catches)
    return;
  for (Instruction *Throw : Throws) {
    CallInst &Call = asPlainCall(*Throw);
    replace(Call, Emitter(&Call).CreateIntrinsic(Intrinsic::trap, {}));
  }
}

//===- Heap blocks --------------------------------------------------------===//

static bool isAllocation(const Instruction &I) {
  return is_contained({"malloc", "calloc", "_Znwm", "_Znam"}, libraryCallOf(I));
}

static bool isRelease(const Instruction &I) {
  return is_contained({"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"},
                      libraryCallOf(I));
}

/// Whether no pointer into \p Block is kept in memory, or is still live when
/// the next such block is allocated. To be live there, it must dominate it.
static bool isPrivate(Instruction &Block, const DominatorTree &Dominators) {
  SmallSetVector<Instruction *, 16> Pointers;
  Pointers.insert(&Block);
  for (size_t I = 0; I != Pointers.size(); ++I)
    for (Use &U : Pointers[I]->uses()) {
      auto *By = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(By)) {
        if (Dominators.dominates(By, &Block))
          return false;
        Pointers.insert(By);
      } else if (auto *Call = dyn_cast<CallBase>(By)) {
        if (!isRelease(*Call) && !Call->doesNotCapture(U.getOperandNo()))
          return false;
      } else if (isa<StoreInst>(By)
                     ? U.getOperandNo() != StoreInst::getPointerOperandIndex()
                     : !isa<LoadInst, ICmpInst, PtrToIntInst>(By)) {
        return false;
      }
    }
  return true;
}

static AllocaInst *replaceWithArray(CallInst &Block) {
  Emitter B(&Block);
  bool IsCleared = libraryCallOf(Block) == "calloc";
  Value *Size = Block.getArgOperand(0);
  if (IsCleared)
    Size = B.CreateMul(Size, Block.getArgOperand(1));
  auto *Fixed = dyn_cast<ConstantInt>(Size);
  AllocaInst *Array =
      Fixed ? B.variable(ArrayType::get(B.getInt8Ty(), Fixed->getZExtValue()))
            : B.CreateAlloca(B.getInt8Ty(), Size);
  Array->setAlignment(Align(16));
  if (IsCleared)
    B.CreateMemSet(Array, B.getInt8(0), Size, Array->getAlign());
  replace(Block, Array);
  return Array;
}

void offload::makeBlocksPrivate(Function &Region) {
  SmallVector<Instruction *> Blocks, Releases;
  for (Instruction &I : instructions(Region))
    if (isAllocation(I))
      Blocks.push_back(&I);
    else if (isRelease(I))
      Releases.push_back(&I);
  if (Blocks.empty())
    return;

  DominatorTree Dominators(Region);
  SmallPtrSet<const Value *, 4> Arrays;
  for (Instruction *Block : Blocks)
    if (isPrivate(*Block, Dominators))
      Arrays.insert(replaceWithArray(*cast<CallInst>(Block)));
  for (Instruction *Release : Releases) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Release->getOperand(0), Objects, nullptr,
                         /*MaxLookup=*/0);
    if (all_of(Objects, [&](const Value *V) {
          return Arrays.contains(V) || isa<ConstantPointerNull>(V);
        }))
      Release->eraseFromParent();
  }
}
