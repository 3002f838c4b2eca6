//===- Module.cpp - Modules and their globals in the C ABI ----------------===//

#include "API/Module.h"
#include "API/Session.h"
#include "Artifact/Format.h"
#include "Invoke/Checker.h"

using namespace kjit;
using namespace llvm;

Expected<std::shared_ptr<const ModuleCode>>
ModuleCode::create(std::shared_ptr<const Artifact> Compiled,
                   const std::shared_ptr<LoadedImage> &Image) {
  const Interface &API = Compiled->Interface;
  auto Code = std::make_shared<ModuleCode>();
  Code->Warnings.List = Compiled->Warnings;
  Code->Compiled = std::move(Compiled);
  if (Image) {
    struct Owner {
      std::map<Digest, std::shared_ptr<LoadedImage>> Dependents;
      std::shared_ptr<LoadedImage> Image;
    };
    auto Both = std::make_shared<Owner>(Owner{{}, Image});
    Code->Image = {Both, Image.get()};
    Code->Dependents = &Both->Dependents;
  }

  if (Image && !Code->Compiled->CheckTexts.empty())
    if (Error E = Checker::of(*Code->Compiled, *Image).moveInto(Code->Checks))
      return E;

  DeviceContext *Context = Image ? &Image->context() : nullptr;
  Code->Entries.resize(API.Kernels.size());
  Code->Kernels.reserve(API.Kernels.size());
  for (auto [Sig, Entry] : zip_equal(API.Kernels, Code->Entries)) {
    if (Image)
      if (Error E = Image->entryPoint(Sig).moveInto(Entry))
        return E;
    Entry.Checks = Code->Checks.get();
    Code->Kernels.emplace_back(
        makeIntrusiveRefCnt<Callee>(Sig, Entry, Context));
  }

  for (const Variable &Var : API.Variables) {
    void *Address = nullptr;
    if (Image && !Var.Symbol.empty())
      if (Error E = Image->variable(Var.Symbol).moveInto(Address))
        return E;
    DeviceContext *Home = Image ? &Image->homeOf(Var.Symbol) : nullptr;
    Code->Globals.push_back({VariableAccess(Var, Address, Context, Home)});
  }
  return Code;
}

std::optional<Artifact> ModuleCode::withMachineCode(const Device &On) const {
  MachineCode Native{On.identity(), ""};
  if (Compiled->Native.For == Native.For)
    return std::nullopt;
  Native.Bytes = Image->machineCode(/*IsReused=*/true);
  if (Native.Bytes.empty())
    return std::nullopt;
  std::optional<Artifact> Copy = expectedToOptional(copyArtifact(*Compiled));
  if (Copy)
    Copy->Native = std::move(Native);
  return Copy;
}

kjit_module::kjit_module(kjit_session &Session,
                         std::shared_ptr<const ModuleCode> Of, Placement Where)
    : Session(&Session), Where(std::move(Where)), Code(std::move(Of)) {
  Kernels.reserve(Code->Kernels.size());
  for (const Invoker &Call : Code->Kernels)
    Kernels.push_back({Call, this, nullptr});
}

kjit_module::~kjit_module() = default;

kjit_timing kjit::timingOf(Ledger &Notes, kjit_cache_result Result) {
  Stopwatch &Time = Notes.Time;
  Time.enter(Phase::Other);
  return {sizeof(kjit_timing),
          Result,
          Notes.Preamble,
          Time.total(),
          Time.seconds(Phase::Device),
          Time.seconds(Phase::Cache),
          Time.seconds(Phase::Preamble),
          Time.seconds(Phase::Frontend),
          Time.seconds(Phase::Optimize),
          Time.seconds(Phase::CodeGen),
          Time.seconds(Phase::Load)};
}

kjit_status kjit::handOverModule(Expected<Ref<kjit_module>> Made,
                                 kjit_module **Out) {
  if (!Made)
    return report(Made.takeError(), KJIT_ERROR_COMPILE);
  *Out = Made->get();
  (*Out)->Retain();
  return KJIT_OK;
}

void kjit_module_retain(kjit_module *Module) {
  if (Module)
    Module->Retain();
}

void kjit_module_release(kjit_module *Module) {
  if (Module)
    Module->Release();
}

const char *kjit_module_device_name(const kjit_module *Module) {
  return Module ? Module->Where.Name.c_str() : "";
}

bool kjit_module_is_checked(const kjit_module *Module) {
  return Module && !Module->Code->Compiled->CheckTexts.empty();
}

const kjit_diagnostics *kjit_module_diagnostics(const kjit_module *Module) {
  return Module ? &Module->Code->Warnings : nullptr;
}

const char *kjit_module_text(const kjit_module *Module) {
  return Module && !Module->Where.hasCode()
             ? Module->Code->Compiled->Image.c_str()
             : "";
}

size_t kjit_module_num_kernels(const kjit_module *Module) {
  return Module ? Module->Kernels.size() : 0;
}

kjit_status kjit_module_kernel(kjit_module *Module, size_t Index,
                               kjit_kernel **Out) {
  KJIT_REQUIRE(Module, Out);
  if (Error E = checkIndex("kernel", Index, Module->Kernels.size()))
    return report(std::move(E));
  Module->Retain();
  *Out = &Module->Kernels[Index];
  return KJIT_OK;
}

kjit_status kjit_module_find_kernel(kjit_module *Module, const char *Name,
                                    kjit_kernel **Out) {
  KJIT_REQUIRE(Module, Name, Out);
  if (Module->Code->Compiled->Host)
    if (Error E = Module->api().checkDefines(Name))
      return report(fail(KJIT_ERROR_USAGE,
                         "{0}\nnote: on a GPU, a C or C++ function is a kernel "
                         "only if it reaches a parallel loop",
                         toString(std::move(E))));
  Expected<size_t> Index = Module->api().findKernel(Name);
  return Index ? kjit_module_kernel(Module, *Index, Out)
               : report(Index.takeError());
}

size_t kjit_module_num_globals(const kjit_module *Module) {
  return Module ? Module->Code->Globals.size() : 0;
}

const kjit_global *kjit_module_global(const kjit_module *Module, size_t Index) {
  return Module ? itemAt(Module->Code->Globals, Index) : nullptr;
}

kjit_status kjit_module_find_global(const kjit_module *Module, const char *Name,
                                    const kjit_global **Out) {
  KJIT_REQUIRE(Module, Name, Out);
  const Artifact &A = *Module->Code->Compiled;
  if ((A.Grid ? A.Grid->Like : A.Kind) == DeviceKind::OpenCL)
    return report(fail(KJIT_ERROR_USAGE,
                       "cannot reach '{0}': OpenCL keeps a program's variables "
                       "from the host\nnote: pass it as a parameter",
                       Name));
  Expected<size_t> Index = Module->api().findVariable(Name);
  if (!Index)
    return report(Index.takeError());
  *Out = &Module->Code->Globals[*Index];
  return KJIT_OK;
}

static Expected<kjit_arg> findConstant(const kjit_module &M, StringRef Name) {
  for (const kjit::Constant &C : M.api().Constants) {
    if (C.Name != Name)
      continue;
    if (C.PointerSymbol.empty())
      return kjit_arg_value(C.Ty->DType, C.Bytes.data());
    void *Pointer =
        M.Code->Image ? M.Code->Image->findExport(C.PointerSymbol) : nullptr;
    if (void *Function = Pointer ? *static_cast<void **>(Pointer) : nullptr)
      return kjit_arg_of(KJIT_ARG_POINTER, C.Ty->DType, Function, 0);
  }
  return fail(
      KJIT_ERROR_USAGE,
      "'{0}' is not a constant or a function that the compile was asked "
      "for and found",
      Name);
}

kjit_status kjit_module_find_constant(const kjit_module *Module,
                                      const char *Name, kjit_arg *Out) {
  KJIT_REQUIRE(Module, Name, Out);
  return report(findConstant(*Module, Name), Out);
}

const char *kjit_global_name(const kjit_global *Global) {
  return Global ? Global->Access.variable().Name.Qualified.c_str() : "";
}

const kjit_type *kjit_global_type(const kjit_global *Global) {
  return Global ? wrap(Global->Access.variable().Ty) : nullptr;
}

void *kjit_global_address(const kjit_global *Global) {
  return Global ? Global->Access.address() : nullptr;
}

kjit_status kjit_global_write(const kjit_global *Global,
                              const kjit_arg *Value) {
  KJIT_REQUIRE(Global, Value);
  return report(Global->Access.write(*Value));
}

kjit_status kjit_global_read(const kjit_global *Global, const kjit_dtype *Type,
                             void *Out, size_t Count) {
  KJIT_REQUIRE(Global, Type);
  return report(Global->Access.read(*Type, Out, Count));
}
