//===- Flattening.cpp - One simple function for each kernel ---------------===//

#include "Transforms/Calls.h"
#include "Transforms/Grid/SharedMemory.h"
#include "Transforms/Grid/Thread.h"
#include "Transforms/NullAccess.h"
#include "Transforms/PassRunner.h"
#include "Transforms/Reach.h"
#include "Transforms/SourceLines.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace kjit;
using namespace kjit::grid;
using namespace llvm;

static bool isMeeting(const Instruction &I) { return asMeeting(I).has_value(); }

static bool needsThread(const Instruction &I) {
  return isMeeting(I) || asQuestion(I) ||
         any_of(I.operand_values(),
                [](const Value *V) { return namesSharedMemory(*V); });
}

/// The functions with an instruction for which \p Holds, and their callers.
static std::vector<Function *> functionsWith(Module &M,
                                             bool Holds(const Instruction &)) {
  SmallVector<Function *> Found;
  for (Function &F : M)
    if (any_of(instructions(F), Holds))
      Found.push_back(&F);
  return withCallers(Found);
}

namespace {

/// Each copy of a meeting would have a loop over the threads to compile.
struct KeepMeetingsRolledPass : PassInfoMixin<KeepMeetingsRolledPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
    for (Instruction &I : make_filter_range(instructions(F), isMeeting))
      for (Loop *L = Loops.getLoopFor(I.getParent()); L; L = L->getParentLoop())
        L->setLoopAlreadyUnrolled();
    return PreservedAnalyses::all();
  }
};

/// A `float4` fills a part of a register, and the vectoriser takes no loop that
/// has one. Code with longer vectors has been written for a CPU.
struct SplitShortVectorsPass : PassInfoMixin<SplitShortVectorsPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    unsigned Longest = 0;
    for (Instruction &I : instructions(F))
      if (auto *Vector = dyn_cast<FixedVectorType>(I.getType()))
        Longest = std::max(Longest, Vector->getNumElements());
    if (!Longest || Longest > 4)
      return PreservedAnalyses::all();
    ScalarizerPassOptions Options;
    Options.ScalarizeLoadStore = true;
    return ScalarizerPass(Options).run(F, AM);
  }
};

} // namespace

static void addCleanup(FunctionPassManager &Steps) {
  Steps.addPass(SROAPass(SROAOptions::ModifyCFG));
  Steps.addPass(KeepNullAccessPass());
  Steps.addPass(EarlyCSEPass());
  Steps.addPass(InstCombinePass());
  Steps.addPass(SimplifyCFGPass());
}

/// Short loops are unrolled, so that their arrays become values and the loop
/// over the threads an innermost one. The others are not rotated, which would
/// put a test of each thread's own before them.
static void simplify(Module &M) {
  FunctionPassManager Steps;
  addCleanup(Steps);
  ModuleInlinerWrapperPass Inliner(getInlineParams(/*Threshold=*/2000));
  Inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(std::move(Steps)));

  FunctionPassManager Unrolling;
  Unrolling.addPass(KeepMeetingsRolledPass());
  Unrolling.addPass(
      createFunctionToLoopPassAdaptor(LoopFullUnrollPass(/*OptLevel=*/3)));
  Unrolling.addPass(SimplifyCFGPass());
  Unrolling.addPass(SplitShortVectorsPass());
  addCleanup(Unrolling);

  ModulePassManager Passes;
  Passes.addPass(std::move(Inliner));
  Passes.addPass(GlobalDCEPass());
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Unrolling)));
  PassRunner().run(Passes, M);
}

void grid::flatten(Module &M, ArrayRef<Function *> Threads) {
  for_each(M, undoOptNone);
  for (Function *F : functionsWith(M, needsThread)) {
    F->removeFnAttr(Attribute::NoInline);
    F->addFnAttr(Attribute::AlwaysInline);
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Call->removeFnAttr(Attribute::NoInline);
  }
  // `restrict` would let accesses move across a barrier.
  for (Function *F : functionsWith(M, isMeeting))
    for (Argument &Param : F->args())
      if (!Param.hasAttribute(ByAddressAttribute))
        Param.removeAttr(Attribute::NoAlias);
  simplify(M);

  for (Function &F : M)
    if (auto Found = find_if(instructions(F), needsThread);
        Found != inst_end(F) && !is_contained(Threads, &F))
      refuse(*Found, "on the CPU, '" + demangle(F.getName()) +
                         "' cannot use its thread's index, barriers or shared "
                         "variables, since it is recursive or is called "
                         "through a pointer");
}
