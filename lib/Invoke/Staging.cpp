//===- Staging.cpp - Host arrays, copied for one GPU call -----------------===//

#include "Invoke/Staging.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

/// What margins hold. As a float or a double it is near 0.01, and so changes
/// under the arithmetic that would leave a NaN or a huge value as it is.
static constexpr char Canary[] = {0x5a, 0x6b, 0x23, 0x3c,
                                  0x4d, 0x1e, 0x77, 0x3f};

static std::vector<char> makeMargin(size_t Bytes) {
  std::vector<char> Margin(Bytes);
  for (size_t I = 0; I != Bytes; ++I)
    Margin[I] = Canary[I % sizeof(Canary)];
  return Margin;
}

Error Staging::upload() {
  SmallVector<HostArray *> ByAddress(make_pointer_range(Arrays));
  sort(ByAddress,
       [](auto *A, auto *B) { return std::less()(A->Host, B->Host); });

  for (HostArray *A : ByAddress) {
    if (Ranges.empty() || A->Host >= Ranges.back().end())
      Ranges.push_back({A, A});
    Range &R = Ranges.back();
    if (A->Host + A->Bytes > R.end())
      R.Last = A;
    // Arrays inside one another keep the alignments that they have on the host.
    if (A->Host != R.First->Host)
      R.DeviceOffset =
          reinterpret_cast<uintptr_t>(R.First->Host) % DeviceContext::Alignment;
  }
  size_t Total = 0;
  for (Range &R : Ranges) {
    R.DeviceOffset += alignTo(Total, DeviceContext::Alignment) + Margin;
    Total = R.DeviceOffset + R.bytes() + Margin;
  }

  if (Error E = Memory.allocate(Total, Memory.defaultQueue()).moveInto(Block))
    return E;
  Buffer = static_cast<char *>(Block->data());
  const Range *In = Ranges.begin();
  for (HostArray *A : ByAddress) {
    In += In + 1 != Ranges.end() && In[1].First == A;
    A->Device = Buffer + In->DeviceOffset + (A->Host - In->First->Host);
  }

  const std::vector<char> Pattern = makeMargin(Margin);
  for (const Range &R : Ranges) {
    char *Start = Buffer + R.DeviceOffset;
    const std::tuple<char *, const char *, size_t> Copies[] = {
        {Start - Margin, Pattern.data(), Margin},
        {Start, R.First->Host, R.bytes()},
        {Start + R.bytes(), Pattern.data(), Margin}};
    for (auto [To, From, Bytes] : Copies)
      if (Bytes)
        if (Error E = Memory.defaultQueue().write(To, From, {Bytes}))
          return E;
  }
  return Error::success();
}

Error Staging::download() {
  for (const HostArray &A : Arrays)
    if (A.IsWritten && A.Bytes)
      if (Error E = Memory.defaultQueue().read(A.Host, A.Device, {A.Bytes}))
        return E;
  return Error::success();
}

Expected<std::optional<Staging::Overrun>> Staging::findOverrun() {
  if (!Margin)
    return std::nullopt;
  const std::vector<char> Pattern = makeMargin(Margin);
  std::vector<char> Found(Margin);
  for (const Range &R : Ranges)
    for (Overrun Side : {Overrun{R.Last, static_cast<int64_t>(R.Last->Bytes)},
                         Overrun{R.First, -static_cast<int64_t>(Margin)}}) {
      if (Error E = Memory.defaultQueue().read(
              Found.data(),
              static_cast<char *>(Side.Array->Device) + Side.Offset, {Margin}))
        return E;
      auto Changed = mismatch(Found, Pattern).first;
      if (Changed != Found.end())
        return Overrun{Side.Array, Side.Offset + (Changed - Found.begin())};
    }
  return std::nullopt;
}
