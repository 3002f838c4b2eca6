//===- Build.cpp - A program, built for one context -----------------------===//

#include "Backend/OpenCL/Build.h"
#include "Backend/OpenCL/BuildLog.h"
#include "Support/Error.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

Build::Build(const OpenCLProgram &Source, const Context &For)
    : Facts(For.Facts), Device(For.Device), Source(Source),
      In(retain(For.handle())) {}

Error Build::explain(Status Result, CLProgram Failed, StringRef Unit) const {
  if (!is_contained({Status::BuildFailure, Status::CompileFailure,
                     Status::LinkFailure, Status::InvalidBuildOptions,
                     Status::InvalidCompilerOptions},
                    Result))
    return check(Result, "cannot build the program on '" + Facts.Name + "'");
  std::string Log = Failed ? askText(CL.clGetProgramBuildInfo, Query::BuildLog,
                                     Failed, Device)
                           : "";
  return fail(
      Result == Status::LinkFailure ? KJIT_ERROR_LINK : KJIT_ERROR_COMPILE,
      "the compiler of '{0}' ({1}) rejects the program ({2}){3}", Facts.Name,
      Facts.Description, describe(Result),
      Log.empty() ? ", and gives no log" : ":\n" + restorePositions(Log, Unit));
}

/// A unit that is alone is linked as well.
Expected<Owned<CLProgram>> Build::compile(const std::string &Unit,
                                          const std::string &Options) const {
  const char *Text = Unit.c_str();
  Status Result = Status::Success;
  Owned<CLProgram> New(
      CL.clCreateProgramWithSource(In.get(), 1, &Text, nullptr, &Result));
  if (New)
    Result = Source.Units.size() == 1
                 ? CL.clBuildProgram(New.get(), 1, &Device, Options.c_str(),
                                     nullptr, nullptr)
                 : CL.clCompileProgram(New.get(), 1, &Device, Options.c_str(),
                                       0, nullptr, nullptr, nullptr, nullptr);
  if (Error E = explain(Result, New.get(), Unit))
    return E;
  return New;
}

Error Build::ensure(Owned<CLProgram> &Program, const std::string &Options) {
  if (CL.IsDisabled)
    return explain(Status::Disabled, nullptr);
  // Not a GatedLock: a platform may fork to run its linker.
  std::lock_guard Lock(Mutex);
  if (Program)
    return Error::success();
  std::vector<Owned<CLProgram>> Parts;
  std::vector<CLProgram> Handles;
  for (const std::string &Unit : Source.Units) {
    if (Error E = compile(Unit, Options).moveInto(Parts.emplace_back()))
      return E;
    Handles.push_back(Parts.back().get());
  }
  if (Parts.size() != 1) {
    Status Result = Status::Success;
    Parts.emplace_back(CL.clLinkProgram(In.get(), 1, &Device, "",
                                        Handles.size(), Handles.data(), nullptr,
                                        nullptr, &Result));
    if (Error E = explain(Result, Parts.back().get()))
      return E;
  }
  Program = std::move(Parts.back());
  // The first build loads the platform's compiler.
  if (static std::atomic_flag Built; !Built.test_and_set())
    Context::stopAtExit();
  return Error::success();
}

Error Build::ensure() { return ensure(Plain, Source.Options); }

void Build::adopt(StringRef Binary) {
  const char *Bytes = Binary.data();
  size_t Size = Binary.size();
  Status Ignored = Status::Success;
  Owned<CLProgram> New(CL.clCreateProgramWithBinary(In.get(), 1, &Device, &Size,
                                                    &Bytes, nullptr, &Ignored));
  // Some options, such as those for denormals, apply after the front end.
  if (!New || CL.clBuildProgram(New.get(), 1, &Device, Source.Options.c_str(),
                                nullptr, nullptr) != Status::Success)
    return;
  Plain = std::move(New);
  if (static std::atomic_flag Adopted; !Adopted.test_and_set())
    Context::stopAtExit();
}

std::string Build::binary() {
  if (CL.IsDisabled)
    return {};
  std::lock_guard Lock(Mutex);
  // The answers are lists, with an item for each device of the context.
  auto *Get = CL.clGetProgramInfo;
  auto Devices = askList<CLDevice>(Get, Query::ProgramDevices, Plain.get());
  std::vector<size_t> Sizes(Devices.size());
  size_t Own = find(Devices, Device) - Devices.begin();
  if (Own == Devices.size() ||
      Get(Plain.get(), Query::BinarySizes, Sizes.size() * sizeof(size_t),
          Sizes.data(), nullptr) != Status::Success)
    return {};
  std::vector<std::string> Binaries(Sizes.size());
  std::vector<char *> Places;
  for (auto [Binary, Size] : zip_equal(Binaries, Sizes)) {
    Binary.resize(Size);
    Places.push_back(Binary.data());
  }
  if (Get(Plain.get(), Query::Binaries, Places.size() * sizeof(char *),
          static_cast<void *>(Places.data()), nullptr) != Status::Success)
    return {};
  return std::move(Binaries[Own]);
}

static Owned<CLKernel> kernelOf(CLProgram Program, const std::string &Name,
                                Status &Result) {
  return Owned<CLKernel>(CL.clCreateKernel(Program, Name.c_str(), &Result));
}

Expected<Owned<CLKernel>> Build::createKernel(const std::string &Symbol) {
  if (Error E = ensure())
    return E;
  Status Result = Status::Success;
  // PoCL 3.1 renames every built-in function by a macro, and with it a kernel
  // that is called `dot` or `step`.
  for (const char *Prefix : {"", "_cl_"})
    if (Owned<CLKernel> New = kernelOf(Plain.get(), Prefix + Symbol, Result))
      return New;
  return failure(Result,
                 "cannot load '" + Symbol + "' on '" + Facts.Name + "'");
}

Expected<Owned<CLKernel>> Build::createTwin(const std::string &Symbol) {
  auto Refuse = [&](kjit_status Kind, StringRef Why) {
    return fail(Kind,
                "cannot build '{0}' for an array that starts inside its "
                "buffer: {1}\nnote: with an offset clause, the kernel gets the "
                "whole buffer",
                Symbol, Why);
  };
  std::string Name = OpenCLProgram::shiftedName(Symbol);
  Status Result = Status::Success;
  if (Owned<CLKernel> New = kernelOf(Plain.get(), Name, Result))
    return New;
  if (Error E =
          ensure(Shifted, Source.Options + " -D" + OpenCLProgram::ShiftMacro)) {
    Failure F = Failure::take(std::move(E), KJIT_ERROR_COMPILE);
    return Refuse(F.Status, F.Message);
  }
  if (Owned<CLKernel> New = kernelOf(Shifted.get(), Name, Result))
    return New;
  if (Result != Status::InvalidKernelName)
    return Refuse(KJIT_ERROR_DEVICE, describe(Result));
  return Refuse(KJIT_ERROR_ARGUMENT,
                "kjit cannot write a twin that is sure to do the same on '" +
                    Facts.Name + "'");
}
