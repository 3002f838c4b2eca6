//===- Fixtures.h - Types without Clang, and a GPU without one --*- C++ -*-===//
#ifndef KJIT_UNITTESTS_INVOKE_FIXTURES_H
#define KJIT_UNITTESTS_INVOKE_FIXTURES_H

#include "Backend/Accelerator.h"
#include "Signature/Type.h"
#include "Support/Outcome.h"

#include <functional>
#include <map>

namespace kjit::test {

/// Those of an H100, but for a smaller preferred block.
constexpr LaunchLimits TypicalLimits = {
    {INT32_MAX, 65535, 65535}, {1024, 1024, 64}, 1024, 227 << 10, 256};

/// Makes types as the introspector would. Call seal() before using them.
class TypeFactory : public TypeTable {
public:
  Type &number(kjit_type_kind Kind, size_t Size, uint32_t Qualifiers = 0) {
    Type &T = create();
    T.Kind = Kind;
    T.Size = Size;
    T.Align = Kind == KJIT_TYPE_COMPLEX ? Size / 2 : Size;
    T.Qualifiers = Qualifiers;
    return T;
  }

  Type &pointerTo(const Type &Element, uint32_t Qualifiers = 0) {
    Type &T = number(KJIT_TYPE_POINTER, sizeof(void *), Qualifiers);
    T.Element = &Element;
    return T;
  }
};

/// Keeps its memory on the host, and logs what is asked of it.
class FakeGPU : public DeviceMemory {
public:
  ~FakeGPU() override { EXPECT_TRUE(Allocations.empty()) << "memory leaked"; }

  /// As "write 16", in order.
  std::vector<std::string> Log;
  /// The step that fails: "allocate", "write", "read", "launch" or "wait".
  std::string FailingStep;
  /// It runs at the wait, so that nothing sees its results before.
  std::function<void(void **Args)> Kernel;
  Geometry Launched;

  llvm::Expected<void *> allocate(size_t Bytes) override {
    EXPECT_NE(Bytes, 0u);
    if (llvm::Error E = step("allocate"))
      return E;
    auto *Start =
        static_cast<char *>(operator new(Bytes, std::align_val_t(Alignment)));
    std::memset(Start, 0xee, Bytes);
    Allocations[Start] = Bytes;
    return Start;
  }

  void deallocate(void *Address) override {
    Log.emplace_back("free");
    EXPECT_EQ(Allocations.erase(static_cast<char *>(Address)), 1u);
    operator delete(Address, std::align_val_t(Alignment));
  }

  llvm::Error write(void *To, const void *From, size_t Bytes) override {
    return copy("write", To, To, From, Bytes);
  }
  llvm::Error read(void *To, const void *From, size_t Bytes) override {
    return copy("read", From, To, From, Bytes);
  }
  bool isReachable(const void *Address) override { return owns(Address, 1); }

  /// For a kernel whose parameters take at most 8 bytes each.
  std::unique_ptr<Launcher> launcher(size_t NumParams) {
    return std::make_unique<FakeLauncher>(*this, NumParams);
  }

private:
  class FakeLauncher : public Launcher {
  public:
    FakeLauncher(FakeGPU &GPU, size_t NumParams)
        : GPU(GPU), Values(NumParams) {}

  private:
    const LaunchLimits &limits() const override { return TypicalLimits; }

    llvm::Error launch(const Geometry &G, void **Args) override {
      GPU.Launched = G;
      for (size_t I = 0; I != Values.size(); ++I)
        std::memcpy(&Values[I], Args[I], sizeof(uint64_t));
      return GPU.step("launch");
    }

    llvm::Error wait() override {
      std::vector<void *> Args;
      Args.reserve(Values.size());
      for (uint64_t &Value : Values)
        Args.push_back(&Value);
      if (GPU.Kernel)
        GPU.Kernel(Args.data());
      return GPU.step("wait");
    }

    FakeGPU &GPU;
    std::vector<uint64_t> Values;
  };

  llvm::Error step(const std::string &Name, const std::string &Detail = "") {
    Log.push_back(Name + Detail);
    if (Name == FailingStep)
      return fail(KJIT_ERROR_DEVICE, "cannot {0}", Name);
    return llvm::Error::success();
  }

  llvm::Error copy(const std::string &Name, const void *OnDevice, void *To,
                   const void *From, size_t Bytes) {
    if (llvm::Error E = step(Name, " " + std::to_string(Bytes)))
      return E;
    if (!owns(OnDevice, Bytes))
      return fail(KJIT_ERROR_DEVICE, "a {0} outside any allocation", Name);
    std::memcpy(To, From, Bytes);
    return llvm::Error::success();
  }

  bool owns(const void *Address, size_t Bytes) const {
    const auto *Start = static_cast<const char *>(Address);
    auto After = Allocations.upper_bound(Start);
    return After != Allocations.begin() &&
           Start + Bytes <= std::prev(After)->first + std::prev(After)->second;
  }

  std::map<const char *, size_t> Allocations;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_INVOKE_FIXTURES_H
