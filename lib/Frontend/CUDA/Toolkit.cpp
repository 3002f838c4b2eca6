//===- Toolkit.cpp - Finds libdevice and the CUDA headers -----------------===//

#include "Frontend/CUDA/Toolkit.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <cstdlib>

using namespace llvm;

namespace kjit {
namespace {

using PathList = std::vector<std::string>;

/// The entries of \p Dir that start with \p Prefix, highest version first.
PathList listVersions(vfs::FileSystem &Disk, const Twine &Dir,
                      StringRef Prefix) {
  PathList Paths;
  std::error_code EC;
  for (vfs::directory_iterator It = Disk.dir_begin(Dir, EC), End;
       !EC && It != End; It.increment(EC))
    if (sys::path::filename(It->path()).starts_with(Prefix))
      Paths.emplace_back(It->path());
  sort(Paths,
       [](StringRef A, StringRef B) { return A.compare_numeric(B) > 0; });
  return Paths;
}

/// The folder above the one that holds \p Program.
std::string prefixOf(StringRef Program) {
  return sys::path::parent_path(sys::path::parent_path(Program)).str();
}

std::string resolveLinks(vfs::FileSystem &Disk, const std::string &Path) {
  SmallString<128> Resolved;
  return Disk.getRealPath(Path, Resolved) ? Path : Resolved.str().str();
}

/// Reads `#define MACRO 13000` in \p Header, or returns 0.
unsigned readVersion(vfs::FileSystem &Disk, const Twine &Header,
                     StringRef Macro) {
  auto Buffer = Disk.getBufferForFile(Header);
  if (!Buffer)
    return 0;
  for (StringRef Line : split((*Buffer)->getBuffer(), '\n')) {
    if (!Line.consume_front("#define"))
      continue;
    auto [Name, Value] = getToken(Line);
    if (unsigned Version = 0;
        Name == Macro && !Value.trim().getAsInteger(10, Version))
      return Version;
  }
  return 0;
}

class ToolkitSearch {
public:
  ToolkitSearch(const ToolkitEnvironment &Env, vfs::FileSystem &Disk)
      : Env(Env), Disk(Disk) {}

  CUDAToolkit run() && {
    for (const std::string &Root : installations())
      tryRoot(Root);
    if (!isComplete())
      for (const std::string &Dir : sitePackages())
        tryWheels(Dir + "/nvidia");
    return std::move(Found);
  }

private:
  bool isComplete() const {
    return !Found.Libdevice.empty() && !Found.IncludeDirs.empty();
  }

  bool is(sys::fs::file_type Type, const Twine &Path) const {
    ErrorOr<vfs::Status> File = Disk.status(Path);
    return File && File->getType() == Type;
  }

  /// The non-empty items of a variable that is a list like PATH.
  PathList variable(StringRef Name) const {
    std::string Value = Env.Variables.lookup(Name);
    SmallVector<StringRef> Items;
    StringRef(Value).split(Items, ':', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    return {Items.begin(), Items.end()};
  }

  std::optional<std::string> findProgram(StringRef Name) const {
    for (const std::string &Dir : variable("PATH")) {
      SmallString<128> Path(Dir);
      sys::path::append(Path, Name);
      if (ErrorOr<vfs::Status> File = Disk.status(Path);
          File && File->isRegularFile() &&
          (File->getPermissions() & sys::fs::all_exe))
        return Path.str().str();
    }
    return std::nullopt;
  }

  PathList installations() const {
    PathList Roots = variable("CUDA_HOME");
    append_range(Roots, variable("CUDA_PATH"));
    if (std::optional<std::string> Nvcc = findProgram("nvcc"))
      Roots.push_back(prefixOf(resolveLinks(Disk, *Nvcc)));
    Roots.push_back(Env.SystemRoot + "/usr/local/cuda");
    append_range(Roots,
                 listVersions(Disk, Env.SystemRoot + "/usr/local", "cuda-"));
    // Arch's folder, and the two over which Debian spreads the toolkit.
    for (const char *Dir : {"/opt/cuda", "/usr/lib/cuda", "/usr"})
      Roots.push_back(Env.SystemRoot + Dir);
    return Roots;
  }

  PathList sitePackages() const {
    PathList Dirs;
    auto AddPrefix = [&](const Twine &Prefix) {
      for (const char *Lib : {"/lib", "/lib64"})
        for (const std::string &Python :
             listVersions(Disk, Prefix + Lib, "python3"))
          for (const char *Site : {"/site-packages", "/dist-packages"})
            Dirs.push_back(Python + Site);
    };
    for (const char *Name : {"VIRTUAL_ENV", "CONDA_PREFIX"})
      for_each(variable(Name), AddPrefix);
    append_range(Dirs, variable("PYTHONPATH"));
    // A virtual environment's python3 is a link that leads out of it.
    if (std::optional<std::string> Python = findProgram("python3")) {
      AddPrefix(prefixOf(*Python));
      AddPrefix(prefixOf(resolveLinks(Disk, *Python)));
    }
    for (const std::string &Home : variable("HOME"))
      AddPrefix(Home + "/.local");
    AddPrefix(Env.SystemRoot + "/usr/local");
    AddPrefix(Env.SystemRoot + "/usr");
    return Dirs;
  }

  void tryRoot(const std::string &Root) {
    if (isComplete())
      return;
    tryLibdevice(Root + "/nvvm/libdevice");
    tryLibdevice(Root + "/lib/nvidia-cuda-toolkit/libdevice");
    tryHeaders({Root + "/include"});
    // Conda's packages have the headers only here.
    for (const std::string &Target : listVersions(Disk, Root + "/targets", ""))
      tryHeaders({Target + "/include"});
  }

  /// From CUDA 13 on, all wheels share nvidia/cu13. Before, each had a folder.
  void tryWheels(const std::string &Nvidia) {
    for (const std::string &Root : listVersions(Disk, Nvidia, "cu"))
      if (isDigit(Root.back()))
        tryRoot(Root);
    tryLibdevice(Nvidia + "/cuda_nvcc/nvvm/libdevice");
    tryHeaders({Nvidia + "/cuda_runtime/include", Nvidia + "/cuda_nvcc/include",
                Nvidia + "/cuda_cccl/include", Nvidia + "/curand/include"});
  }

  void tryLibdevice(const Twine &Dir) {
    std::string Path = (Dir + "/libdevice.10.bc").str();
    if (Found.Libdevice.empty() && is(sys::fs::file_type::regular_file, Path))
      Found.Libdevice = std::move(Path);
  }

  /// The runtime's headers are of no use without the compiler's, in crt/.
  void tryHeaders(const PathList &Dirs) {
    auto HasCrt = [&](const std::string &Dir) {
      return Disk.exists(Dir + "/crt/host_defines.h");
    };
    if (!Found.IncludeDirs.empty() || none_of(Dirs, HasCrt))
      return;
    Found.Version = readVersion(Disk, Dirs.front() + "/cuda_runtime_api.h",
                                "CUDART_VERSION");
    if (Found.Version == 0)
      return;
    for (const std::string &Dir : Dirs)
      for (const std::string &Candidate : {Dir, Dir + "/cccl"})
        if (is(sys::fs::file_type::directory_file, Candidate))
          Found.IncludeDirs.push_back(Candidate);
  }

  const ToolkitEnvironment &Env;
  vfs::FileSystem &Disk;
  CUDAToolkit Found;
};

} // namespace

ToolkitEnvironment ToolkitEnvironment::current() {
  ToolkitEnvironment Env;
  for (const char *Name : Names)
    if (const char *Value = std::getenv(Name))
      Env.Variables[Name] = Value;
  return Env;
}

CUDAToolkit CUDAToolkit::find(const ToolkitEnvironment &Env,
                              vfs::FileSystem &Disk) {
  return ToolkitSearch(Env, Disk).run();
}

} // namespace kjit
