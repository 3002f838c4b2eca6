//===- ToolkitTest.cpp - Where the CUDA toolkit is found ------------------===//

#include "Frontend/CUDA/Toolkit.h"
#include "Frontend/ScratchFolder.h"
#include "gmock/gmock.h"

using namespace kjit;
using namespace llvm;
using testing::ElementsAre;
using testing::IsEmpty;

namespace {

class ToolkitTest : public testing::Test, protected test::ScratchFolder {
protected:
  ToolkitTest() { Env.SystemRoot = path("."); }

  std::string addLibdevice(const std::string &Root) {
    return write(Root + "/nvvm/libdevice/libdevice.10.bc");
  }
  void addRuntime(const std::string &Root, unsigned Version) {
    write(Root + "/include/cuda_runtime_api.h",
          "/* CUDART_VERSION 1 */\n#define CUDART_VERSION  " +
              std::to_string(Version) + "\n");
  }
  void addCrt(const std::string &Root) {
    write(Root + "/include/crt/host_defines.h");
  }
  void addToolkit(const std::string &Root, unsigned Version) {
    addLibdevice(Root);
    addRuntime(Root, Version);
    addCrt(Root);
  }
  std::string addProgram(const std::string &Name) {
    std::string Path = write(Name);
    EXPECT_FALSE(sys::fs::setPermissions(Path, sys::fs::owner_all));
    return Path;
  }
  CUDAToolkit find() const { return CUDAToolkit::find(Env); }

  ToolkitEnvironment Env;
};

TEST_F(ToolkitTest, NothingInstalled) {
  Env.Variables["CUDA_HOME"] = path("missing");
  CUDAToolkit Found = find();
  EXPECT_EQ(Found.Libdevice, "");
  EXPECT_THAT(Found.IncludeDirs, IsEmpty());
  EXPECT_EQ(Found.Version, 0u);
}

TEST_F(ToolkitTest, EachPlaceOverridesThoseAfterIt) {
  unsigned Version = 12000;
  auto ExpectWins = [&](const std::string &Root) {
    addToolkit(Root, ++Version);
    EXPECT_EQ(find().Version, Version) << Root;
    EXPECT_THAT(find().Libdevice, testing::HasSubstr("/" + Root + "/nvvm/"));
  };
  const std::string Site = "/lib/python3.11/site-packages/nvidia/cu13";
  ExpectWins("usr/lib/python3/dist-packages/nvidia/cu13");
  ExpectWins("usr/local/lib/python3.11/dist-packages/nvidia/cu13");
  Env.Variables["HOME"] = path("home");
  ExpectWins("home/.local" + Site);
  Env.Variables["PATH"] = path("empty") + "::" + path("python/bin");
  addProgram("python/bin/python3");
  ExpectWins("python" + Site);
  Env.Variables["PYTHONPATH"] = path("empty") + ":" + path("extra");
  ExpectWins("extra/nvidia/cu13");
  Env.Variables["CONDA_PREFIX"] = path("conda");
  ExpectWins("conda" + Site);
  Env.Variables["VIRTUAL_ENV"] = path("venv");
  ExpectWins("venv" + Site);

  ExpectWins("opt/cuda");
  ExpectWins("usr/local/cuda-12.9");
  ExpectWins("usr/local/cuda-12.10");
  ExpectWins("usr/local/cuda");
  ASSERT_FALSE(sys::fs::create_link(addProgram("linked/bin/nvcc"),
                                    prepare("python/bin/nvcc")));
  ExpectWins("linked");
  Env.Variables["CUDA_PATH"] = path("by-path");
  ExpectWins("by-path");
  Env.Variables["CUDA_HOME"] = path("by-home");
  ExpectWins("by-home");
}

TEST_F(ToolkitTest, PartsAreFoundSeparately) {
  Env.Variables["CUDA_HOME"] = path("a");
  Env.Variables["CUDA_PATH"] = path("b");
  std::string Libdevice = addLibdevice("a");
  addToolkit("b", 13000);
  write("b/include/cccl/nv/target");
  CUDAToolkit Found = find();
  EXPECT_EQ(Found.Libdevice, Libdevice);
  EXPECT_THAT(Found.IncludeDirs,
              ElementsAre(path("b/include"), path("b/include/cccl")));
}

TEST_F(ToolkitTest, HeadersWithoutTheCompilersAreIgnored) {
  addRuntime("usr/local/cuda", 13000);
  EXPECT_THAT(find().IncludeDirs, IsEmpty());
  EXPECT_EQ(find().Version, 0u);
}

TEST_F(ToolkitTest, DebianPackages) {
  addLibdevice("usr/lib/cuda");
  addRuntime("usr", 12040);
  addCrt("usr");
  EXPECT_EQ(find().Libdevice,
            path("./usr/lib/cuda/nvvm/libdevice/libdevice.10.bc"));
  EXPECT_THAT(find().IncludeDirs, ElementsAre(path("./usr/include")));
}

TEST_F(ToolkitTest, CondaPackages) {
  Env.Variables["CUDA_HOME"] = path("env");
  addRuntime("env/targets/x86_64-linux", 12080);
  addCrt("env/targets/x86_64-linux");
  EXPECT_THAT(find().IncludeDirs,
              ElementsAre(path("env/targets/x86_64-linux/include")));
}

TEST_F(ToolkitTest, SeparateWheelsOfCUDA12) {
  Env.Variables["PYTHONPATH"] = path("site");
  addRuntime("site/nvidia/cuda_runtime", 12060);
  addCrt("site/nvidia/cuda_nvcc");
  write("site/nvidia/cuda_cccl/include/nv/target");
  std::string Libdevice = addLibdevice("site/nvidia/cuda_nvcc");
  CUDAToolkit Found = find();
  EXPECT_EQ(Found.Libdevice, Libdevice);
  EXPECT_EQ(Found.Version, 12060u);
  EXPECT_THAT(Found.IncludeDirs,
              ElementsAre(path("site/nvidia/cuda_runtime/include"),
                          path("site/nvidia/cuda_nvcc/include"),
                          path("site/nvidia/cuda_cccl/include")));
}

} // namespace
