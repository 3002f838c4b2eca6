//===- RowTables.cpp - The pointers of a T ** -----------------------------===//

#include "Invoke/RowTables.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

/// How many pointers level \p Level of a table for \p Rows has.
static uint64_t levelSize(const ArrayUse &Rows, unsigned Level) {
  uint64_t Count = 1;
  for (int64_t Extent : Rows.Elements.Extents.take_front(Level + 1))
    Count = SaturatingMultiply<uint64_t>(Count, Extent);
  return Count;
}

Error kjit::addRowTables(Call &C) {
  for (size_t I = 0, End = C.Arrays.size(); I != End; ++I) {
    if (!C.Arrays[I].RowAxes)
      continue;
    uint64_t Count = 0;
    for (unsigned Level = 0; Level != C.Arrays[I].RowAxes; ++Level)
      Count = SaturatingAdd(Count, levelSize(C.Arrays[I], Level));
    Place At = C.Arrays[I].At;
    Expected<char *> Block = C.allocateBlock(Count, sizeof(void *));
    if (!Block)
      return C.refuse(At, Block.takeError());
    C.Arrays[I].At.Slot = nullptr;
    ArrayUse &Table = C.addArray(At, ArrayUse::Table, *Block);
    Table.Elements = C.flat(Count, sizeof(void *));
    Table.Use = C.tableUsage(At);
    Table.RowsOf = I;
    C.MayReorderRows |= Table.Use.isWritten();
  }
  return Error::success();
}

void kjit::fillRowTable(const Call &C, const ArrayUse &Table,
                        char *TableAddress, char *RowsAddress) {
  const ArrayUse &Rows = C.Arrays[*Table.RowsOf];
  const Layout &L = Rows.Elements;
  auto *Entry = reinterpret_cast<char **>(Table.Data);
  unsigned Last = Rows.RowAxes - 1;
  for (unsigned Level = 0; Level != Last; ++Level) {
    uint64_t Count = levelSize(Rows, Level);
    TableAddress += Count * sizeof(void *);
    for (uint64_t I = 0; I != Count; ++I)
      *Entry++ = TableAddress + I * L.Extents[Level + 1] * sizeof(void *);
  }
  const Layout Starts{L.Extents.take_front(Rows.RowAxes),
                      L.Strides.take_front(Rows.RowAxes), L.ElementSize};
  for (int64_t I = 0, Count = levelSize(Rows, Last); I != Count; ++I)
    *Entry++ = RowsAddress + (L.isEmpty() ? 0 : Starts.offsetOf(I));
}

void RowOrder::noteSizes(const Call &C, const ArrayUse &A) {
  if (!A.RowsOf) {
    if (A.Origin == ArrayUse::Table)
      Sizes[{A.Data, rowDepth(*A.At.Ty)}] = A.Elements.count();
    else if (A.At.FirstAxis && A.Origin == ArrayUse::Given && !A.RowAxes &&
             A.IsOnHost && A.Elements.isContiguous())
      Sizes[{A.Data, 0}] = A.Elements.span().size();
    return;
  }
  const ArrayUse &Rows = C.Arrays[*A.RowsOf];
  const Layout &L = Rows.Elements;
  const Layout Row = Rows.row();
  Sizes[{A.Data, Rows.RowAxes}] = L.Extents.front();
  auto *Entry = reinterpret_cast<char **>(A.Data);
  for (unsigned Level = 0; Level != Rows.RowAxes; ++Level) {
    unsigned Depth = Rows.RowAxes - 1 - Level;
    for (uint64_t I = levelSize(Rows, Level); I--; ++Entry)
      if (Depth || (Rows.IsOnHost && Row.isContiguous()))
        Sizes[{*Entry, Depth}] =
            Depth ? L.Extents[Level + 1] : Row.span().size();
  }
}

void RowOrder::listRows(char *Pointers, unsigned Depth, Tree &Found) const {
  auto Size = Sizes.find({Pointers, Depth});
  if (!Depth || Size == Sizes.end())
    return Found.Rows.push_back(Pointers);
  Found.Lengths.push_back(Size->second);
  for (char *Inner :
       ArrayRef(reinterpret_cast<char **>(Pointers), Size->second))
    listRows(Inner, Depth - 1, Found);
}

RowOrder::RowOrder(const Call &C) {
  for (const ArrayUse &A : C.Arrays)
    noteSizes(C, A);
  for (auto [I, A] : enumerate(C.Arrays))
    if (A.Origin == ArrayUse::Table && !A.At.FirstAxis)
      listRows(A.Data, rowDepth(*A.At.Ty),
               Tables.emplace_back(I, Tree()).second);
}

/// The arrays that were given as the rows of \p Table, in order.
static SmallVector<ArrayUse *> listedRows(Call &C, const ArrayUse &Table) {
  SmallVector<ArrayUse *> Rows;
  std::string Prefix = Table.At.Name + std::string("[");
  for (ArrayUse &A : C.Arrays)
    if (A.At.FirstAxis && A.Origin != ArrayUse::Table &&
        StringRef(A.At.Name).starts_with(Prefix))
      Rows.push_back(&A);
  return Rows;
}

/// Puts in each place of \p Rows, which are at \p Before, the one at \p After.
static void exchange(ArrayRef<ArrayUse *> Rows, ArrayRef<char *> Before,
                     ArrayRef<char *> After) {
  DenseMap<char *, ArrayUse> ByAddress;
  for (auto [Address, Row] : zip_equal(Before, Rows))
    ByAddress.try_emplace(Address, *Row);
  for (auto [Address, Row] : zip_equal(After, Rows)) {
    Place At = Row->At;
    *Row = ByAddress.at(Address);
    Row->At = At;
  }
}

Error RowOrder::restore(Call &C, const ArrayUse &Table,
                        const Tree &Before) const {
  Tree After;
  listRows(Table.Data, rowDepth(*Table.At.Ty), After);
  if (After == Before)
    return Error::success();

  auto Sorted = [](std::vector<char *> Rows) {
    sort(Rows, std::less());
    return Rows;
  };
  bool IsReordered = After.Lengths == Before.Lengths &&
                     Sorted(After.Rows) == Sorted(Before.Rows);
  bool IsWritten = Table.At.Use.isWritten();
  auto Fits = [&](const auto &Pair) {
    auto [To, From] = Pair;
    return To == From ||
           (Sizes.contains({To, 0}) && Sizes.contains({From, 0}) &&
            Sizes.at({To, 0}) == Sizes.at({From, 0}));
  };
  if (IsReordered && IsWritten && all_of(zip(Before.Rows, After.Rows), Fits)) {
    std::vector<std::pair<char *, std::string>> Moves;
    for (auto [To, From] : zip(Before.Rows, After.Rows))
      if (To != From)
        Moves.emplace_back(To, std::string(From, Sizes.at({From, 0})));
    for (const auto &[To, Bytes] : Moves)
      copy(Bytes, To);
    return Error::success();
  }

  SmallVector<ArrayUse *> Listed = listedRows(C, Table);
  if (IsReordered && C.HasResult && Listed.size() == Before.Rows.size() &&
      none_of(Listed, std::mem_fn(&ArrayUse::RowAxes))) {
    exchange(Listed, Before.Rows, After.Rows);
    return Error::success();
  }
  if (IsWritten)
    return fail(
        KJIT_ERROR_DEVICE,
        "the kernel '{0}' changed the pointers of {1} in a way that kjit "
        "cannot pass on: it can only exchange rows of one length",
        C.K.Sig.Name.Qualified, C.name(Table.At));
  for (ArrayUse *Row : Listed)
    Row->At.IsInWrittenTable = false;
  return Error::success();
}

Error RowOrder::restore(Call &C) const {
  for (const auto &[Index, Before] : Tables)
    if (Error E = restore(C, C.Arrays[Index], Before))
      return E;
  return Error::success();
}
