//===- Staging.cpp - Host arrays, copied for one GPU call -----------------===//

#include "Invoke/Staging.h"
#include "Invoke/Argument.h"
#include "Invoke/Pointers.h"
#include "Memory/Transfer.h"
#include "Support/Error.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

static constexpr size_t GuardBytes = 16 << 10;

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

Staging::Staging(const Call &C)
    : C(C), Margin(C.How.flags & KJIT_LAUNCH_GUARD ? GuardBytes : 0) {
  SmallBitVector HasHostRows(C.K.numParams());
  for (const ArrayUse &A : C.Arrays)
    if (A.IsOnHost && A.Origin != ArrayUse::Table)
      HasHostRows.set(A.At.Param);

  for (const ArrayUse &A : C.Arrays) {
    if (!A.IsOnHost)
      continue;
    Mirror &M = Mirrors.emplace_back(Mirror{&A, A.Elements.span()});
    if (A.Elements.isEmpty())
      continue;
    if (A.Origin == ArrayUse::Allocated)
      M.StartsWith = Mirror::Zeros;
    else if (A.Use.keepsElements() || A.HasFieldsSet)
      M.StartsWith = Mirror::Elements;
    // Only rows on the host can be put in the order of their table.
    M.IsCopiedBack = A.Use.isWritten() &&
                     (A.Origin != ArrayUse::Table || HasHostRows[A.At.Param]);
  }

  append_range(ByAddress, make_pointer_range(Mirrors));
  // An output has no address in a call that is only explained.
  auto IsApart = [](const Mirror *M) {
    return !M->Of->Data || !M->Bytes.size();
  };
  sort(ByAddress, [&](const Mirror *A, const Mirror *B) {
    return std::tuple(IsApart(A), A->begin(), B->end(), A) <
           std::tuple(IsApart(B), B->begin(), A->end(), B);
  });
  for (Mirror *&M : ByAddress) {
    if (Ranges.empty() || IsApart(M) || M->begin() >= Ranges.back().Last->end())
      Ranges.push_back({{&M, size_t(0)}, M, nullptr});
    Range &R = Ranges.back();
    R.Members = {R.Members.data(), R.Members.size() + 1};
    if (M->end() > R.Last->end())
      R.Last = M;
  }
  for (const Range &R : Ranges)
    dropRepeatedCopies(R);
}

/// An array inside a contiguous one travels with that.
void Staging::dropRepeatedCopies(const Range &R) {
  uintptr_t SentTo = 0, ReturnedTo = 0;
  for (Mirror *M : R.Members) {
    if (M->end() <= SentTo)
      M->StartsWith = Mirror::Nothing;
    if (M->end() <= ReturnedTo)
      M->IsCopiedBack = false;
    if (!M->Of->Elements.isContiguous())
      continue;
    if (M->StartsWith == Mirror::Elements)
      SentTo = M->end();
    if (M->IsCopiedBack)
      ReturnedTo = M->end();
  }
}

bool Staging::isAwaited() const {
  return Margin || any_of(Mirrors, [](const Mirror &M) {
           return M.IsCopiedBack || M.Of->Origin == ArrayUse::Given;
         });
}

Error Staging::allocate(Queue &Q) {
  for (Range &R : Ranges) {
    uintptr_t Begin = R.first().begin();
    // Arrays inside one another keep the alignments that they have on the host.
    bool IsNested =
        any_of(R.Members, [&](Mirror *M) { return M->begin() != Begin; });
    size_t Align = DeviceContext::Alignment;
    for (const Mirror *M : R.Members)
      Align = std::max<size_t>(Align, M->Of->pointer().Element->Align);
    size_t Skip = IsNested ? Begin % Align : 0;
    size_t Bytes =
        paddingFor(Align) + alignTo(Margin, Align) + Skip + R.bytes() + Margin;
    if (Error E = (Margin ? Q.context().allocateApart(Bytes, Q)
                          : Q.context().allocate(Bytes, Q))
                      .moveInto(R.Memory))
      return E;
    char *Start = alignUp(R.Memory->data(), Align) + alignTo(Margin, Align);
    if (Margin)
      if (Error E = Q.context().rebase(Start).moveInto(R.Inner))
        return E;
    for (Mirror *M : R.Members) {
      int64_t At = Skip + (M->begin() - Begin) - M->Bytes.Begin;
      M->Device = Start + At;
      M->Passed = (R.Inner ? static_cast<char *>(R.Inner->data()) : Start) + At;
      const ArrayUse &A = *M->Of;
      if (!isAligned(A.pointer(), M->Device) && !A.Elements.isEmpty())
        return C.refuse(A.At, misaligned(A.pointer(), A.Data));
    }
  }
  return Error::success();
}

char *Staging::addressOf(const ArrayUse &A) const {
  if (!A.IsOnHost)
    return A.Data;
  return partition_point(Mirrors, [&](const Mirror &M) { return M.Of < &A; })
      ->Passed;
}

Error Staging::upload(Queue &Q) {
  for (const Mirror &M : Mirrors) {
    if (M.StartsWith == Mirror::Nothing)
      continue;
    if (Error E = M.StartsWith == Mirror::Zeros
                      ? Q.zero(M.Device + M.Bytes.Begin, M.Bytes.size())
                      : uploadMirror(Q, M.Device, M.Of->Data, M.Of->Elements))
      return E;
  }
  if (!Margin)
    return Error::success();
  const std::vector<char> Pattern = makeMargin(Margin);
  for (const Range &R : Ranges)
    for (char *Start : {R.device() - Margin, R.device() + R.bytes()})
      if (Error E = Q.write(Start, Pattern.data(), {Margin}))
        return E;
  return Error::success();
}

Error Staging::refuseOverrun(const Mirror &M, const char *Changed) const {
  const Layout &L = M.Of->Elements;
  return fail(
      KJIT_ERROR_DEVICE,
      "the kernel '{0}' ran off the array of {1}: it wrote element {2}, "
      "but there are {3}",
      C.K.Sig.Name.Qualified, C.name(M.Of->At),
      divideFloorSigned(Changed - M.Device, L.ElementSize), L.count());
}

Error Staging::checkMargins(Queue &Q) const {
  if (!Margin)
    return Error::success();
  const std::vector<char> Pattern = makeMargin(Margin);
  std::vector<char> Found(Margin);
  for (const Range &R : Ranges)
    for (auto [Nearest, Start] : {std::pair(R.Last, R.device() + R.bytes()),
                                  std::pair(&R.first(), R.device() - Margin)}) {
      if (Error E = Q.read(Found.data(), Start, {Margin}))
        return E;
      auto Changed = mismatch(Found, Pattern).first;
      if (Changed != Found.end())
        return refuseOverrun(*Nearest, Start + (Changed - Found.begin()));
    }
  return Error::success();
}

Error Staging::download(Queue &Q) {
  std::optional<Relocations> ToHost;
  for (const Mirror &M : Mirrors) {
    const ArrayUse &A = *M.Of;
    if (!M.IsCopiedBack)
      continue;
    if (Error E = downloadMirror(Q, A.Data, M.Device, A.Elements))
      return E;
    if (!hasPointers(A.element()))
      continue;
    if (!ToHost) {
      ToHost.emplace();
      for (const Range &R : Ranges)
        ToHost->add(R.device(), R.bytes(),
                    reinterpret_cast<char *>(R.first().begin()));
    }
    ToHost->apply(A.element(), A.Data, A.Elements);
  }
  return Error::success();
}
