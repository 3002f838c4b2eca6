//===- Dialect.cpp - Clang in the role of a device's compiler -------------===//

#include "Frontend/OpenCL/Dialect.h"
#include "Support/Resources.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace kjit;
using namespace llvm;

/// Options in OpenCL C 3.0 that every device of 2.0 has, and so does not list.
static constexpr StringLiteral CoreOf20[] = {
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions"};

/// Clang refuses to start if a device lists the first without the second.
static constexpr std::pair<StringLiteral, StringLiteral> Implications[] = {
    {"cl_khr_fp64", "__opencl_c_fp64"},
    {"__opencl_c_fp64", "cl_khr_fp64"},
    {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"},
    {"__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"},
    {"__opencl_c_3d_image_writes", "__opencl_c_images"},
    {"__opencl_c_read_write_images", "__opencl_c_images"},
    {"__opencl_c_pipes", "__opencl_c_generic_address_space"},
    {"__opencl_c_device_enqueue", "__opencl_c_generic_address_space"},
    {"__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables"}};

std::optional<OpenCLProfile> kjit::profileOf(const Target &For) {
  if (For.Kind != DeviceKind::CPU)
    return For.OpenCL;
  return OpenCLProfile{
      300,
      {100, 110, 120, 200, 300},
      {"cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_fp64",
       "cl_khr_global_int32_base_atomics",
       "cl_khr_global_int32_extended_atomics", "cl_khr_int64_base_atomics",
       "cl_khr_int64_extended_atomics", "cl_khr_local_int32_base_atomics",
       "cl_khr_local_int32_extended_atomics", "__opencl_c_atomic_order_acq_rel",
       "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_all_devices",
       "__opencl_c_atomic_scope_device", "__opencl_c_generic_address_space",
       "__opencl_c_int64", "__opencl_c_program_scope_global_variables",
       "__opencl_c_work_group_collective_functions"},
      /*HasImages=*/false};
}

static bool isFeature(StringRef Name) {
  return Name.starts_with("__opencl_c_");
}

void Dialect::add(StringRef Extension) {
  if (!clang::isValidAsciiIdentifier(Extension) ||
      is_contained(Extensions, Extension) ||
      (isFeature(Extension) && Version < 200))
    return;
  Extensions.push_back(Extension.str());
  for (auto [Given, Implied] : Implications)
    if (Given == Extension && Version >= 300)
      add(Implied);
}

/// NVIDIA's compiler has the language's version for `__OPENCL_VERSION__`, and
/// Clang must take the branches that it does. Seen with driver 580.
static unsigned versionMacroOf(const OpenCLProfile &Device, unsigned Language) {
  return llvm::is_contained(Device.Extensions, "cl_nv_compiler_options")
             ? Language
             : Device.DeviceVersion;
}

Dialect::Dialect(const std::optional<OpenCLProfile> &Device, unsigned Version)
    : Version(Version), HasEverything(!Device) {
  if (!Device)
    return;
  DeviceVersion = versionMacroOf(*Device, Version);
  HasImages = Device->HasImages;
  for (StringRef Extension : Device->Extensions)
    add(Extension);
  if (HasImages)
    add("__opencl_c_images");
  if (Version != 200)
    return;
  for (StringRef Feature : CoreOf20)
    add(Feature);
  if (HasImages)
    add("__opencl_c_read_write_images");
}

std::vector<std::string> Dialect::flags() const {
  std::vector<std::string> Words = {
      "--target=spir64", "-Wno-spir-compat", "-nostdinc", "-cl-no-stdinc",
      // NVIDIA's sources spell it `asm`.
      "-fasm",
      // These would lead a source where the device does not go.
      "-fgnuc-version=0", "-U__SPIR", "-U__SPIR__", "-U__SPIR64",
      "-U__SPIR64__", "-U__IMAGE_SUPPORT__"};
  if (HasEverything)
    return Words;
  // The driver drops this one where there is a -cl-std.
  append_range(Words, ArrayRef{"-Xclang", "-cl-ext=-all"});
  for (const std::string &Extension : Extensions)
    Words.back() += ",+" + Extension;
  return Words;
}

std::string Dialect::prelude(StringRef Header) const {
  std::string Text = "#pragma clang system_header\n";
  raw_string_ostream OS(Text);
  OS << "#define __OPENCL_VERSION__ " << DeviceVersion << '\n';
  if (HasImages)
    OS << "#define __IMAGE_SUPPORT__ 1\n";
  // Clang does neither for a name that it does not know in this version.
  for (StringRef Extension : Extensions) {
    OS << "#define " << Extension << " 1\n";
    if (!isFeature(Extension))
      OS << "#pragma OPENCL EXTENSION " << Extension << " : begin\n";
  }
  OS << "#include <" << resourcePath("include/" + Header.str()) << ">\n";
  return Text;
}

bool Dialect::leavesOpen(StringRef Macro) const {
  if (isFeature(Macro))
    return Version < 300;
  // PoCL defines it without listing it.
  if (Macro == "cl_khr_int64")
    return true;
  static constexpr StringLiteral Settled[] = {
      "__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__IMAGE_SUPPORT__",
      "__ENDIAN_LITTLE__", "__FAST_RELAXED_MATH__", "__LINE__", "__VA_ARGS__",
      "__has_include", "__has_include_next",
      // Of other languages, which share headers with this one.
      "__cplusplus", "__OPENCL_CPP_VERSION__", "__CUDACC__", "__CUDACC_RTC__",
      "__HIPCC__"};
  static constexpr StringLiteral Prefixes[] = {"__", "FP_FAST_FMA", "POCL_",
                                               "CL_DEVICE_"};
  return any_of(Prefixes, [&](StringRef P) { return Macro.starts_with(P); }) &&
         !is_contained(Settled, Macro);
}
