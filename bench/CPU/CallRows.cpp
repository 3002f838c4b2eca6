//===- CallRows.cpp - The cost of a call ----------------------------------===//

#include "CPU/GCC.h"
#include "CPU/Rows.h"
#include "Harness/Values.h"

#include <array>
#include <ffi.h>
#include <utility>

using namespace kjit;
using namespace kjit::bench;

namespace {

/// A kernel that does next to nothing, with its arguments.
struct Trivial {
  using Function = void(int, float, const float *, float *);

  explicit Trivial(const Session &JIT)
      : Compiled(JIT.compile(Source.Text).kernel(Source.Name)) {}

  const KernelSource Source = {"scale_one", R"(
void scale_one(int i, float a, const float *x, float *y) { y[i] = a * x[i]; })"};
  const Kernel Compiled;
  int Index = 2;
  float Factor = 1.5f;
  const std::array<float, 4> X = {1, 2, 3, 4};
  std::array<float, 4> Y = {};
};

/// Calls through libffi, with all that can be prepared made ready beforehand.
class ForeignCall {
public:
  explicit ForeignCall(Trivial &T)
      : Address(FFI_FN(T.Compiled.address())), X(T.X.data()), Y(T.Y.data()),
        Values{&T.Index, &T.Factor, &X, &Y} {
    if (ffi_prep_cif(&Interface, FFI_DEFAULT_ABI, Types.size(), &ffi_type_void,
                     Types.data()) != FFI_OK)
      throw std::runtime_error("ffi_prep_cif failed");
  }
  ForeignCall(const ForeignCall &) = delete;
  ForeignCall &operator=(const ForeignCall &) = delete;

  void operator()() { ffi_call(&Interface, Address, nullptr, Values.data()); }

private:
  void (*Address)();
  const float *X;
  float *Y;
  std::array<void *, 4> Values;
  std::array<ffi_type *, 4> Types = {&ffi_type_sint, &ffi_type_float,
                                     &ffi_type_pointer, &ffi_type_pointer};
  ffi_cif Interface;
};

} // namespace

/// Checks that two ways to call \p T agree, and pits them against each other.
template <class Ours, class Theirs>
static Contest contest(Trivial &T, const Ours &Kjit, const Theirs &Peer) {
  Kjit();
  const std::array<float, 4> FromKjit = std::exchange(T.Y, {});
  Peer();
  checkAgreement<float>(FromKjit, T.Y);
  return {batched(Kjit), batched(Peer)};
}

static auto throughFFI(const std::shared_ptr<Trivial> &T) {
  return [T, Call = std::make_shared<ForeignCall>(*T)] { (*Call)(); };
}

static Contest typedPointer(const Session &JIT) {
  const auto T = std::make_shared<Trivial>(JIT);
  const std::shared_ptr<void> FromGCC = compileWithGCC(T->Source);
  auto Through = [&](Trivial::Function *F) {
    return
        [T, FromGCC, F] { F(T->Index, T->Factor, T->X.data(), T->Y.data()); };
  };
  return contest(*T, Through(T->Compiled.as<Trivial::Function>()),
                 Through(reinterpret_cast<Trivial::Function *>(FromGCC.get())));
}

static Contest argumentArray(const Session &JIT) {
  const auto T = std::make_shared<Trivial>(JIT);
  const std::array Args = {toArg(T->Index), toArg(T->Factor), toArg(T->X),
                           toArg(T->Y)};
  auto Call = [T, Args] {
    check(kjit_kernel_call(T->Compiled.handle(), Args.data(), Args.size(),
                           nullptr, nullptr, nullptr));
  };
  return contest(*T, Call, throughFFI(T));
}

static Contest callOperator(const Session &JIT) {
  const auto T = std::make_shared<Trivial>(JIT);
  auto Call = [T] { T->Compiled(T->Index, T->Factor, T->X, T->Y); };
  return contest(*T, Call, throughFFI(T));
}

void kjit::bench::addCallRows(Suite &S, const Session &JIT) {
  constexpr int Rounds = 501;
  constexpr char LibFFI[] = "ffi_call on a prepared cif";
  S.addRow({.Name = "call",
            .Title = "Call through as<>()",
            .Peer = "a function pointer from dlsym",
            .Target = Target::each(Level),
            .Rounds = Rounds})
      .addCase("as", std::bind_front(typedPointer, JIT));
  S.addRow({.Name = "call",
            .Title = "Checked call with an argument array",
            .Peer = LibFFI,
            .Target = Target::each(3),
            .Rounds = Rounds})
      .addCase("array", std::bind_front(argumentArray, JIT));
  S.addRow({.Name = "call",
            .Title = "Checked call from C++, as kernel(args...)",
            .Peer = LibFFI,
            .Rounds = Rounds})
      .addCase("operator", std::bind_front(callOperator, JIT));
}
