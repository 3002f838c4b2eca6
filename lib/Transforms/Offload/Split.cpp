//===- Split.cpp - From one module to the host's and the GPU's ------------===//

#include "Transforms/Offload/Split.h"
#include "Support/IRDiagnostics.h"
#include "Transforms/Exports.h"
#include "Transforms/Offload/Captures.h"
#include "Transforms/Offload/DeviceCode.h"
#include "Transforms/Offload/Launches.h"
#include "Transforms/Offload/Library.h"
#include "Transforms/Offload/Placement.h"
#include "Transforms/Offload/Regions.h"
#include "Transforms/Offload/Sides.h"
#include "Transforms/Offload/Simplifier.h"
#include "Transforms/Reach.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

/// A clause, or nothing if \p Kernel can run on a GPU.
static StringRef obstacleTo(const Signature &Kernel, Function &F) {
  if (!reachesRegion(F))
    return "it has no parallel loop; put '#pragma omp parallel for' before one";
  if (Kernel.Result->Kind == KJIT_TYPE_POINTER)
    return "it returns a pointer, which would be of no use on the host";
  if (Kernel.ThunkSymbol.empty())
    return "a parameter or its result cannot be copied as bytes";
  return "";
}

/// Such a function is a resolver, and a version for each kind of CPU.
static void refuseVersions(GlobalIFunc &Versioned) {
  Function &Version = *reachedFrom(*Versioned.getResolverFunction()).back();
  refuse(
      Version.front().back(),
      "offloaded code cannot have a function with versions for several CPUs");
}

Error offload::chooseKernels(Module &M, Interface &API, bool AreNamed) {
  if (!M.ifunc_empty()) {
    refuseVersions(*M.ifunc_begin());
    return checkDiagnostics(M.getContext());
  }
  SmallPtrSet<const Function *, 16> Helpers;
  std::vector<Signature> Chosen, Others;
  for (Signature &Kernel : API.Kernels) {
    Function &F = *findFunction(M, Kernel.Symbol);
    bool IsChosen =
        obstacleTo(Kernel, F).empty() && (AreNamed || F.getName() != "main");
    if (IsChosen)
      Helpers.insert_range(reachedFrom(F));
    (IsChosen ? Chosen : Others).push_back(std::move(Kernel));
  }
  bool IsError = AreNamed || Chosen.empty();
  for (const Signature &Kernel : Others) {
    Function &F = *findFunction(M, Kernel.Symbol);
    StringRef Why = obstacleTo(Kernel, F);
    if (Why.empty())
      Why = "it is a kernel only by name; name it, or a function that it calls";
    if (IsError || (!Helpers.contains(&F) && F.getName() != "main"))
      diagnose(
          M.getContext(),
          Diagnostic::make(
              IsError ? KJIT_SEVERITY_ERROR : KJIT_SEVERITY_WARNING,
              ("'" + Kernel.Name.Qualified + "' cannot run on a GPU: " + Why)
                  .str(),
              Kernel.Position));
  }
  API.Kernels = std::move(Chosen);
  return checkDiagnostics(M.getContext());
}

void offload::dropNeedlessState(Module &M) {
  foldStaticLocals(M);
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getName().starts_with(".gomp_critical_user_")) {
      Variable.setLinkage(GlobalValue::InternalLinkage);
      Variable.setConstant(true);
    }
}

/// Under a name that PTX can spell.
static void exportFromDevice(GlobalVariable &Variable, size_t Number) {
  if (Variable.hasLocalLinkage())
    Variable.setName("kjit_variable_" + Twine(Number));
  Variable.setLinkage(GlobalValue::ExternalLinkage);
  Variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  Variable.setComdat(nullptr);
}

/// Copies the device's code and all the variables, and drops what is not
/// needed.
static std::unique_ptr<Module>
copyDeviceSide(Module &M, ArrayRef<GlobalVariable *> OnDevice) {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Device =
      CloneModule(M, Copies, [&](const GlobalValue *V) {
        const auto *F = dyn_cast<Function>(V);
        return F ? isDeviceCode(*F)
                 : isa<GlobalVariable>(V) && !V->hasAppendingLinkage();
      });
  Device->setModuleInlineAsm("");
  for (GlobalVariable &Variable : M.globals()) {
    auto &Copy = *cast<GlobalVariable>(Copies[&Variable]);
    if (!Copy.isDeclaration() && !is_contained(OnDevice, &Variable))
      Copy.setLinkage(GlobalValue::InternalLinkage);
  }
  // A table may name the host's functions, which no region can call.
  for (Function &F : *Device)
    if (F.isDeclaration())
      F.replaceUsesWithIf(
          llvm::Constant::getNullValue(F.getType()),
          [](Use &U) { return !isa<Instruction>(U.getUser()); });
  return Device;
}

static void dropDeviceSide(Module &M, ArrayRef<GlobalVariable *> OnDevice) {
  for (GlobalVariable *Variable : OnDevice) {
    Variable->setInitializer(nullptr);
    Variable->setVisibility(GlobalValue::DefaultVisibility);
    Variable->setDSOLocal(false);
  }
  dropUnreached(M);
}

Expected<DeviceSide> offload::split(Module &M, const Interface &API) {
  LLVMContext &Context = M.getContext();
  allowInlining(M);
  formRegions(M);
  if (Error E = checkDiagnostics(Context))
    return E;
  simplify(M);

  // Lambdas nest, but not deeply.
  constexpr unsigned MaxRounds = 8;
  for (unsigned Round = 0; Round != MaxRounds && passCapturesByValue(M);
       ++Round)
    simplify(M);
  noteDistinctArrays(M);
  separateDeviceCode(M);
  if (Error E = checkDiagnostics(Context))
    return E;

  SmallVector<GlobalVariable *> OnDevice =
      placeMemory(M, map_to_vector(API.Kernels, [&](const Signature &Kernel) {
                    return findFunction(M, Kernel.Symbol);
                  }));
  DeviceSide Device{nullptr, planLaunches(M), {}};
  if (Error E = checkDiagnostics(Context))
    return E;
  for (auto [Number, Variable] : enumerate(OnDevice)) {
    exportFromDevice(*Variable, Number);
    Device.Variables.push_back(Variable->getName().str());
  }
  Device.IR = copyDeviceSide(M, OnDevice);
  dropDeviceSide(M, OnDevice);

  adaptToGPU(*Device.IR);
  for (Region &Plan : Device.Regions)
    makeKernel(*Device.IR, Plan);
  dropUnreached(*Device.IR);
  return Device;
}
