//===- Kernel.cpp - Kernels and their contracts in the C ABI --------------===//

#include "API/Module.h"

using namespace kjit;
using namespace llvm;

kjit_status kjit::deriveKernel(const kjit_kernel &From, Expected<Invoker> Made,
                               kjit_kernel **Out) {
  if (!Made)
    return report(Made.takeError());
  *Out = new kjit_kernel{std::move(*Made), From.Owner,
                         std::make_unique<std::atomic<size_t>>(0)};
  kjit_kernel_retain(*Out);
  return KJIT_OK;
}

void kjit_kernel_retain(kjit_kernel *Kernel) {
  if (!Kernel)
    return;
  Kernel->Owner->Retain();
  if (Kernel->References)
    ++*Kernel->References;
}

void kjit_kernel_release(kjit_kernel *Kernel) {
  if (!Kernel)
    return;
  kjit_module *Owner = Kernel->Owner;
  if (Kernel->References && !--*Kernel->References)
    delete Kernel;
  Owner->Release();
}

static const Signature &signatureOf(const kjit_kernel *Kernel) {
  static const Signature Empty;
  return Kernel ? Kernel->Call.callee().Sig : Empty;
}

kjit_module *kjit_kernel_module(const kjit_kernel *Kernel) {
  return Kernel ? Kernel->Owner : nullptr;
}

const char *kjit_kernel_name(const kjit_kernel *Kernel) {
  return signatureOf(Kernel).Name.Qualified.c_str();
}

const char *kjit_kernel_signature(const kjit_kernel *Kernel) {
  return signatureOf(Kernel).Text.c_str();
}

bool kjit_kernel_is_solitary(const kjit_kernel *Kernel) {
  return signatureOf(Kernel).IsSolitary;
}

const kjit_type *kjit_kernel_return_type(const kjit_kernel *Kernel) {
  return Kernel ? wrap(Kernel->Call.callee().Sig.Result) : nullptr;
}

size_t kjit_kernel_num_params(const kjit_kernel *Kernel) {
  return signatureOf(Kernel).Params.size();
}

const kjit_param *kjit_kernel_param(const kjit_kernel *Kernel, size_t Index) {
  if (Index >= kjit_kernel_num_params(Kernel))
    return nullptr;
  return wrap(&Kernel->Call.callee().Operands[Index]);
}

static Expected<Path> findPath(const Signature &Sig, const char *Name) {
  Expected<Path> Found = Path::resolve(Sig, Name);
  if (Found)
    return Found;
  return fail(KJIT_ERROR_USAGE, "in '{0}', {1}", Sig.Name.Qualified,
              toString(Found.takeError()));
}

kjit_status kjit_kernel_find_param(const kjit_kernel *Kernel, const char *Name,
                                   const kjit_param **Out) {
  KJIT_REQUIRE(Kernel, Name, Out);
  const Callee &K = Kernel->Call.callee();
  Expected<Path> Found = findPath(K.Sig, Name);
  if (!Found)
    return report(Found.takeError());
  std::optional<unsigned> Index = K.find(Found->Name);
  *Out = Index ? wrap(&K.Operands[*Index]) : nullptr;
  return KJIT_OK;
}

kjit_status kjit_kernel_find_type(const kjit_kernel *Kernel, const char *Name,
                                  const kjit_type **Out) {
  KJIT_REQUIRE(Kernel, Name, Out);
  Expected<Path> Found = findPath(signatureOf(Kernel), Name);
  if (!Found)
    return report(Found.takeError());
  *Out = wrap(Found->Ty);
  return KJIT_OK;
}

const char *kjit_kernel_contract(const kjit_kernel *Kernel) {
  return Kernel ? Kernel->Call.callee().ContractText.c_str() : "";
}

kjit_status kjit_kernel_with_contract(const kjit_kernel *Kernel,
                                      const char *Text, kjit_kernel **Out) {
  KJIT_REQUIRE(Kernel, Text, Out);
  return deriveKernel(*Kernel, Kernel->Call.withContract(Text), Out);
}

kjit_status kjit_kernel_address(const kjit_kernel *Kernel,
                                const kjit_dtype *Type, void **Out) {
  KJIT_REQUIRE(Kernel, Out);
  return report(Kernel->Call.callee().address(Type), Out);
}

kjit_status kjit_kernel_refuse(const kjit_kernel *Kernel, size_t Index,
                               const char *Reason) {
  KJIT_REQUIRE(Kernel, Reason);
  return report(Kernel->Call.callee().refuse(Index, Reason));
}
