//===- CLDriver.cpp - The ICD loader, loaded on first use -----------------===//

#include "Backend/OpenCL/CLDriver.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"
#include "Support/SharedLibrary.h"

#include <pthread.h>

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

CLDriver opencl::CL;

template <typename Result, typename... Ts>
static Result answerDisabled([[maybe_unused]] Ts... Arguments) {
  if constexpr (std::is_same_v<Result, Status>) {
    return Status::Disabled;
  } else {
    *std::get<sizeof...(Ts) - 1>(std::tie(Arguments...)) = Status::Disabled;
    return nullptr;
  }
}

void opencl::disableDriver() {
#define CL_CALL(Result, Name, ...)                                             \
  CL.Name = answerDisabled<Result, __VA_ARGS__>;
#include "Backend/OpenCL/CLDriver.def"
  CL.IsDisabled = true;
}

Error opencl::noPlatform(const Twine &Cause) {
  return fail(
      KJIT_ERROR_DEVICE,
      "no OpenCL device: {0}; install ocl-icd-libopencl1 and your GPU's "
      "OpenCL driver, or pocl-opencl-icd for the CPU",
      Cause);
}

Error opencl::loadDriver() {
  static std::mutex Mutex;
  GatedLock Lock(Mutex);
  if (CL.clGetPlatformIDs)
    return check(CL.IsDisabled ? Status::Disabled : Status::Success,
                 "no OpenCL device");

  Expected<SharedLibrary> Library = SharedLibrary::open("libOpenCL.so.1");
  if (!Library)
    return noPlatform("there is no ICD loader (" +
                      toString(Library.takeError()) + ")");
  CLDriver Found;
  const char *Missing = nullptr;
  auto Bind = [&]<typename F>(F *&Slot, const char *Symbol) {
    Slot = reinterpret_cast<F *>(Library->find(Symbol));
    Missing = Slot ? Missing : Symbol;
  };
#define CL_CALL(Result, Name, ...) Bind(Found.Name, #Name);
#include "Backend/OpenCL/CLDriver.def"
  if (Missing)
    return noPlatform("the ICD loader is too old to have " + Twine(Missing));
  CL = Found;
  pthread_atfork(nullptr, nullptr, disableDriver);
  return Error::success();
}

static const char *nameOf(Status Result) {
  static constexpr const char *FromMinus1[] = {
      "DEVICE_NOT_FOUND",
      "DEVICE_NOT_AVAILABLE",
      "COMPILER_NOT_AVAILABLE",
      "MEM_OBJECT_ALLOCATION_FAILURE",
      "OUT_OF_RESOURCES",
      "OUT_OF_HOST_MEMORY",
      "PROFILING_INFO_NOT_AVAILABLE",
      "MEM_COPY_OVERLAP",
      "IMAGE_FORMAT_MISMATCH",
      "IMAGE_FORMAT_NOT_SUPPORTED",
      "BUILD_PROGRAM_FAILURE",
      "MAP_FAILURE",
      "MISALIGNED_SUB_BUFFER_OFFSET",
      "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
      "COMPILE_PROGRAM_FAILURE",
      "LINKER_NOT_AVAILABLE",
      "LINK_PROGRAM_FAILURE"};
  static constexpr const char *FromMinus30[] = {
      "INVALID_VALUE",
      "INVALID_DEVICE_TYPE",
      "INVALID_PLATFORM",
      "INVALID_DEVICE",
      "INVALID_CONTEXT",
      "INVALID_QUEUE_PROPERTIES",
      "INVALID_COMMAND_QUEUE",
      "INVALID_HOST_PTR",
      "INVALID_MEM_OBJECT",
      "INVALID_IMAGE_FORMAT_DESCRIPTOR",
      "INVALID_IMAGE_SIZE",
      "INVALID_SAMPLER",
      "INVALID_BINARY",
      "INVALID_BUILD_OPTIONS",
      "INVALID_PROGRAM",
      "INVALID_PROGRAM_EXECUTABLE",
      "INVALID_KERNEL_NAME",
      "INVALID_KERNEL_DEFINITION",
      "INVALID_KERNEL",
      "INVALID_ARG_INDEX",
      "INVALID_ARG_VALUE",
      "INVALID_ARG_SIZE",
      "INVALID_KERNEL_ARGS",
      "INVALID_WORK_DIMENSION",
      "INVALID_WORK_GROUP_SIZE",
      "INVALID_WORK_ITEM_SIZE",
      "INVALID_GLOBAL_OFFSET",
      "INVALID_EVENT_WAIT_LIST",
      "INVALID_EVENT",
      "INVALID_OPERATION",
      "INVALID_GL_OBJECT",
      "INVALID_BUFFER_SIZE",
      "INVALID_MIP_LEVEL",
      "INVALID_GLOBAL_WORK_SIZE",
      "INVALID_PROPERTY",
      "INVALID_IMAGE_DESCRIPTOR",
      "INVALID_COMPILER_OPTIONS",
      "INVALID_LINKER_OPTIONS"};
  size_t Number = -int64_t(Result);
  if (Number - 1 < std::size(FromMinus1))
    return FromMinus1[Number - 1];
  return Number - 30 < std::size(FromMinus30) ? FromMinus30[Number - 30]
                                              : nullptr;
}

std::string opencl::describe(Status Result) {
  if (Result == Status::Disabled)
    return "a process that was forked after OpenCL started, or that is "
           "exiting, cannot use it";
  const char *Name = nameOf(Result);
  std::string Text = Name ? formatv("CL_{0}", Name).str()
                          : formatv("OpenCL error {0}", int32_t(Result)).str();
  if (Result == Status::AllocationFailure)
    return "out of memory (" + Text + ")";
  return Text;
}

Error opencl::failure(Status Result, const Twine &What) {
  return fail(KJIT_ERROR_DEVICE, "{0}: {1}", What, describe(Result));
}

Owned<CLContext> opencl::retain(CLContext Handle) {
  CL.clRetainContext(Handle);
  return Owned<CLContext>(Handle);
}

Owned<CLQueue> opencl::retain(CLQueue Handle) {
  CL.clRetainCommandQueue(Handle);
  return Owned<CLQueue>(Handle);
}

Owned<CLMem> opencl::retain(CLMem Handle) {
  CL.clRetainMemObject(Handle);
  return Owned<CLMem>(Handle);
}

Owned<CLEvent> opencl::retain(CLEvent Handle) {
  CL.clRetainEvent(Handle);
  return Owned<CLEvent>(Handle);
}
