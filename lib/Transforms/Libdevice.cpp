//===- Libdevice.cpp - Linking CUDA's math library ------------------------===//

#include "Transforms/Libdevice.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace kjit;
using namespace llvm;

static constexpr StringLiteral Prefix = "__nv_";

bool kjit::isProvidedByDriver(StringRef Name) {
  return is_contained({"vprintf", "malloc", "free", "__assertfail"}, Name);
}

/// Whether NVPTX has no instruction for it, or only an approximate one.
static bool needsLibrary(Intrinsic::ID ID) {
  using namespace Intrinsic;
  return is_contained({sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh,
                       exp, exp2, exp10, log, log2, log10, pow, powi, ldexp},
                      ID);
}

/// What libdevice would call \p F, or nothing if it cannot be libdevice's.
/// Builtins and libstdc++ reach the math functions under other names.
static std::string nameInLibdevice(const Function &F) {
  if (!F.isDeclaration() || F.use_empty() || isProvidedByDriver(F.getName()) ||
      F.getName().starts_with("_Z"))
    return "";
  if (!F.isIntrinsic())
    return (F.getName().starts_with(Prefix) ? "" : Prefix.str()) +
           F.getName().str();
  if (!needsLibrary(F.getIntrinsicID()))
    return "";
  StringRef Name = Intrinsic::getBaseName(F.getIntrinsicID());
  return (Prefix + Name.rsplit('.').second +
          (F.getReturnType()->isFloatTy() ? "f" : ""))
      .str();
}

/// Answers the questions that libdevice asks about nvcc's flags.
static void answerReflection(Module &M, const CodeGenSettings &Settings) {
  for (Function &F : M) {
    if (F.getName() != "__nvvm_reflect" &&
        F.getIntrinsicID() != Intrinsic::nvvm_reflect)
      continue;
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = dyn_cast<CallInst>(U);
      StringRef Question;
      if (Call && Call->arg_size() == 1 &&
          getConstantStringInfo(Call->getArgOperand(0), Question) &&
          Question == "__CUDA_PREC_SQRT") {
        Call->replaceAllUsesWith(
            ConstantInt::get(Call->getType(), !Settings.ApproximateRoots));
        Call->eraseFromParent();
      }
    }
  }
}

/// libdevice computes a product's rounding error by subtracting the rounded
/// product. nvcc does not fuse a product that has several uses, but NVPTX does,
/// which loses that error: powf was off by many ulps for large exponents.
static void keepSharedProductsRounded(Function &F) {
  const auto *Flush = mdconst::extract_or_null<ConstantInt>(
      F.getParent()->getModuleFlag("nvvm-reflect-ftz"));
  Intrinsic::ID ForFloat = Flush && !Flush->isZero()
                               ? Intrinsic::nvvm_mul_rn_ftz_f
                               : Intrinsic::nvvm_mul_rn_f;
  auto IsSum = [](const User *U) {
    return is_contained({Instruction::FAdd, Instruction::FSub},
                        cast<Instruction>(U)->getOpcode());
  };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (I.getOpcode() != Instruction::FMul || I.hasOneUse() ||
        none_of(I.users(), IsSum))
      continue;
    I.replaceAllUsesWith(IRBuilder<>(&I).CreateIntrinsic(
        I.getType()->isFloatTy() ? ForFloat : Intrinsic::nvvm_mul_rn_d,
        {I.getOperand(0), I.getOperand(1)}));
    I.eraseFromParent();
  }
}

/// Links the functions that \p M declares, and what those use, from \p Library.
static Error
linkNeeded(Module &M, std::unique_ptr<Module> Library,
           std::function<void(Module &, const StringSet<> &)> Then) {
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded,
                          std::move(Then)))
    return fail(KJIT_ERROR_LINK, "cannot link libdevice");
  return Error::success();
}

Expected<std::shared_ptr<const Libdevice::Excerpt>>
Libdevice::excerptWith(ArrayRef<StringRef> Names, LLVMContext &Context) {
  Expected<MemoryBufferRef> Bitcode = Load();
  if (!Bitcode)
    return fail(KJIT_ERROR_LINK, "undefined symbol '{0}', and {1}",
                Names.front().drop_front(Prefix.size()),
                toString(Bitcode.takeError()));
  std::shared_ptr<const Excerpt> Known;
  {
    std::lock_guard Lock(Mutex);
    Known = Latest;
  }
  if (Known->Of == *Bitcode && all_of(Names, [&](StringRef Name) {
        return Known->Names.contains(Name);
      }))
    return Known;

  Expected<std::unique_ptr<Module>> Whole =
      getLazyBitcodeModule(*Bitcode, Context);
  if (!Whole)
    return fail(KJIT_ERROR_LINK, "cannot read {0}: {1}",
                Bitcode->getBufferIdentifier(), toString(Whole.takeError()));

  auto Larger = std::make_shared<Excerpt>();
  Larger->Of = *Bitcode;
  Larger->Names = Known->Names;
  Larger->Names.insert_range(Names);
  Module Part("libdevice", Context);
  Part.setTargetTriple((*Whole)->getTargetTriple());
  for (const Function &F : **Whole)
    if (Larger->Names.contains(F.getName()))
      Part.getOrInsertFunction(F.getName(), F.getFunctionType());
  if (Error E = linkNeeded(Part, std::move(*Whole), {}))
    return E;
  raw_svector_ostream OS(Larger->Bitcode);
  WriteBitcodeToFile(Part, OS, /*ShouldPreserveUseListOrder=*/true);

  std::lock_guard Lock(Mutex);
  return Latest = std::move(Larger);
}

Error Libdevice::linkInto(Module &M, const CodeGenSettings &Settings) {
  SmallVector<std::pair<Function *, std::string>> Wanted;
  for (Function &F : M)
    if (std::string Name = nameInLibdevice(F); !Name.empty())
      Wanted.emplace_back(&F, std::move(Name));
  if (Wanted.empty())
    return Error::success();

  auto Part = excerptWith(to_vector_of<StringRef>(make_second_range(Wanted)),
                          M.getContext());
  if (!Part)
    return Part.takeError();
  Expected<std::unique_ptr<Module>> Library = getLazyBitcodeModule(
      MemoryBufferRef((*Part)->Bitcode, "libdevice"), M.getContext());
  if (!Library)
    return Library.takeError();

  for (auto &[F, Name] : Wanted) {
    const Function *Definition = (*Library)->getFunction(Name);
    if (F->getName() != Name && Definition &&
        Definition->getFunctionType() == F->getFunctionType())
      F->replaceAllUsesWith(
          M.getOrInsertFunction(Name, F->getFunctionType()).getCallee());
  }
  auto Adopt = [](Module &M, const StringSet<> &Added) {
    for (StringRef Name : Added.keys())
      if (Function *F = M.getFunction(Name))
        keepSharedProductsRounded(*F);
    internalizeModule(
        M, [&](const GlobalValue &V) { return !Added.contains(V.getName()); });
  };
  if (Error E = linkNeeded(M, std::move(*Library), Adopt))
    return E;
  answerReflection(M, Settings);
  return Error::success();
}

Error kjit::checkDeviceSymbols(const Module &M) {
  SmallVector<std::string> Missing;
  for (const GlobalValue &V : M.global_values())
    if (V.isDeclaration() && !V.use_empty() &&
        !V.getName().starts_with("llvm.") && !isProvidedByDriver(V.getName()) &&
        V.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED)
      Missing.push_back("undefined symbol '" + demangle(V.getName()) + "'");
  if (Missing.empty())
    return Error::success();
  return fail(KJIT_ERROR_LINK, "{0}", join(Missing, "\n"));
}
