//===- Module.cpp - Modules and their globals in the C ABI ----------------===//

#include "API/Module.h"

using namespace kjit;
using namespace llvm;

Expected<IntrusiveRefCntPtr<kjit_module>>
kjit_module::create(Artifact Compiled, std::shared_ptr<LoadedImage> Image,
                    std::string Device) {
  auto M = makeIntrusiveRefCnt<kjit_module>();
  M->API = std::move(Compiled.Interface);
  M->Device = std::move(Device);
  M->Warnings.List = std::move(Compiled.Warnings);
  if (!Image)
    M->Text = std::move(Compiled.Image);
  DeviceContext *Context = Image ? &Image->context() : nullptr;

  M->Entries.resize(M->API.Kernels.size());
  M->Kernels.reserve(M->API.Kernels.size());
  for (auto [Sig, Entry] : zip_equal(M->API.Kernels, M->Entries)) {
    if (Image)
      if (Error E = Image->entryPoint(Sig).moveInto(Entry))
        return E;
    M->Kernels.push_back(
        {Invoker(makeIntrusiveRefCnt<Callee>(Sig, Entry, Context)), M.get(),
         nullptr});
  }
  for (const Variable &Var : M->API.Variables) {
    void *Address = nullptr;
    if (Image && !Var.Symbol.empty())
      if (Error E = Image->variable(Var.Symbol).moveInto(Address))
        return E;
    M->Globals.push_back({VariableAccess(Var, Address, Context)});
  }
  M->Image = std::move(Image);
  return M;
}

void kjit_module_retain(kjit_module *Module) {
  if (Module)
    Module->Retain();
}

void kjit_module_release(kjit_module *Module) {
  if (Module)
    Module->Release();
}

const char *kjit_module_device(const kjit_module *Module) {
  return Module ? Module->Device.c_str() : "";
}

const kjit_diagnostics *kjit_module_diagnostics(const kjit_module *Module) {
  return Module ? &Module->Warnings : nullptr;
}

const char *kjit_module_text(const kjit_module *Module) {
  return Module ? Module->Text.c_str() : "";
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
  Expected<size_t> Index = Module->API.findKernel(Name);
  return Index ? kjit_module_kernel(Module, *Index, Out)
               : report(Index.takeError());
}

size_t kjit_module_num_globals(const kjit_module *Module) {
  return Module ? Module->Globals.size() : 0;
}

const kjit_global *kjit_module_global(const kjit_module *Module, size_t Index) {
  return Module ? itemAt(Module->Globals, Index) : nullptr;
}

kjit_status kjit_module_find_global(const kjit_module *Module, const char *Name,
                                    const kjit_global **Out) {
  KJIT_REQUIRE(Module, Name, Out);
  if (StringRef(Module->Device).starts_with("opencl"))
    return report(fail(KJIT_ERROR_USAGE,
                       "cannot reach '{0}': OpenCL keeps a program's variables "
                       "from the host\nnote: pass it as a parameter",
                       Name));
  Expected<size_t> Index = Module->API.findVariable(Name);
  if (!Index)
    return report(Index.takeError());
  *Out = &Module->Globals[*Index];
  return KJIT_OK;
}

static Expected<kjit_arg> findConstant(const kjit_module &M, StringRef Name) {
  for (const Constant &C : M.API.Constants) {
    if (C.Name != Name)
      continue;
    if (C.PointerSymbol.empty())
      return kjit_arg_value(C.Ty->DType, C.Bytes.data());
    void *Pointer = M.Image ? M.Image->findExport(C.PointerSymbol) : nullptr;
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
