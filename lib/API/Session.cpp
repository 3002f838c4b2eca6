//===- Session.cpp - Sessions and compiling in the C ABI ------------------===//

#include "API/HandOver.h"
#include "API/Module.h"
#include "API/Options.h"

using namespace kjit;
using namespace llvm;

struct kjit_session : ThreadSafeRefCountedBase<kjit_session> {
  Expected<IntrusiveRefCntPtr<kjit_module>> compile(CompileOptions Options);

  Expected<std::shared_ptr<Device>> open(const DeviceName &Name) {
    return backend(Name.Kind).open(Name.Indices);
  }

  /// Listed once, since callers borrow the strings.
  ArrayRef<DeviceInfo> devices() {
    std::call_once(Listed, [this] {
      for (const std::unique_ptr<Backend> &B : Backends)
        append_range(Devices, B->devices());
    });
    return Devices;
  }

private:
  Backend &backend(DeviceKind Kind) {
    return *Backends[static_cast<int>(Kind)];
  }

  Compiler Pipeline;
  /// By DeviceKind.
  std::unique_ptr<Backend> Backends[3] = {
      createCPUBackend(), createCUDABackend(), createOpenCLBackend()};
  std::once_flag Listed;
  std::vector<DeviceInfo> Devices;
};

/// What nvcc compiles for unless it is told otherwise.
static constexpr const char *DefaultGPUArch = "sm_75";

Expected<IntrusiveRefCntPtr<kjit_module>>
kjit_session::compile(CompileOptions Options) {
  CompileJob &Job = Options.Job;
  const DeviceName &Name = Options.Device;
  bool Loads = Job.Output == KJIT_OUTPUT_CALLABLE;

  // A named architecture spares a module that is not loaded from needing the
  // device, and signatures and SPIR do without it if it is absent.
  std::shared_ptr<Device> Opened;
  Job.For = {Name.Kind, Name.Kind == DeviceKind::CUDA ? DefaultGPUArch : ""};
  if (Options.Context) {
    Opened = backend(Name.Kind).openIn(*Options.Context);
  } else if (Loads || Options.Arch.empty()) {
    Error E = open(Name).moveInto(Opened);
    if (E && (Name.Kind == DeviceKind::OpenCL
                  ? Loads
                  : Job.Output != KJIT_OUTPUT_SIGNATURES))
      return E;
    consumeError(std::move(E));
  }
  if (Opened)
    Job.For = Opened->target();
  if (!Options.Arch.empty()) {
    Job.For.Arch = Options.Arch;
    Job.For.AcceptsOlderArch = false;
  }

  Expected<Artifact> Compiled = Pipeline.compile(Job);
  if (!Compiled)
    return Compiled.takeError();
  std::shared_ptr<LoadedImage> Image;
  if (Loads)
    if (Error E =
            Opened->load(*Compiled, std::move(Options.From)).moveInto(Image)) {
      Failure F = Failure::take(std::move(E), KJIT_ERROR_LINK);
      return make_error<Failure>(F.Status, F.Message, Compiled->Warnings);
    }
  return kjit_module::create(std::move(*Compiled), std::move(Image),
                             Name.str());
}

kjit_status kjit_session_create(kjit_session **Out) {
  KJIT_REQUIRE(Out);
  *Out = new kjit_session;
  (*Out)->Retain();
  return KJIT_OK;
}

void kjit_session_retain(kjit_session *Session) {
  if (Session)
    Session->Retain();
}

void kjit_session_release(kjit_session *Session) {
  if (Session)
    Session->Release();
}

size_t kjit_session_num_devices(kjit_session *Session) {
  return Session ? Session->devices().size() : 0;
}

kjit_status kjit_session_device(kjit_session *Session, size_t Index,
                                kjit_device_info *Out) {
  KJIT_REQUIRE(Session, Out);
  if (Error E = checkIndex("device", Index, Session->devices().size()))
    return report(std::move(E));
  const DeviceInfo &D = Session->devices()[Index];
  return report(writeSized(
      Out, {0, D.Name.c_str(), D.Description.c_str(), D.Arch.c_str()},
      "kjit_device_info"));
}

kjit_status kjit_session_open_device(kjit_session *Session, const char *Name,
                                     kjit_device **Out) {
  KJIT_REQUIRE(Session, Name, Out);
  Expected<DeviceName> Parsed = DeviceName::parse(Name);
  if (!Parsed)
    return report(Parsed.takeError());
  Expected<std::shared_ptr<Device>> Opened = Session->open(*Parsed);
  if (!Opened)
    return report(Opened.takeError());
  return handOver((*Opened)->context(), Out);
}

kjit_status kjit_compile(kjit_session *Session, const kjit_source *Sources,
                         size_t NumSources, const kjit_compile_options *Options,
                         kjit_module **Out) {
  KJIT_REQUIRE(Session, Out);
  if (NumSources)
    KJIT_REQUIRE(Sources);
  Expected<CompileOptions> Checked =
      CompileOptions::read({Sources, NumSources}, Options);
  if (!Checked)
    return report(Checked.takeError());
  auto Module = Session->compile(std::move(*Checked));
  if (!Module)
    return report(Module.takeError(), KJIT_ERROR_COMPILE);
  *Out = Module->get();
  (*Out)->Retain();
  return KJIT_OK;
}
