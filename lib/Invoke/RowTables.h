//===- RowTables.h - The pointers of a T ** ---------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ROWTABLES_H
#define KJIT_LIB_INVOKE_ROWTABLES_H

#include "Invoke/Call.h"
#include "llvm/ADT/DenseMap.h"

namespace kjit {

/// Adds a table for each array that stands for a `T **`. The table's levels
/// follow one another, the outermost first.
llvm::Error addRowTables(Call &C);

/// Fills in \p Table, for a kernel that sees it at \p TableAddress and its rows
/// at \p RowsAddress.
void fillRowTable(const Call &C, const ArrayUse &Table, char *TableAddress,
                  char *RowsAddress);

/// A kernel may swap the rows of a `T **`, as pivoting does. The caller has no
/// table in which to see that, so the rows' elements are moved to match.
class RowOrder {
public:
  /// Notes the order. The tables must hold host addresses.
  explicit RowOrder(const Call &C);

  /// The tables must hold host addresses again. Rows of a list that cannot be
  /// moved, being constant or of different lengths, change places among the
  /// outputs instead, if the caller gets those.
  llvm::Error restore(Call &C) const;

private:
  /// An address, and how many levels of pointers are under it.
  using Key = std::pair<const char *, unsigned>;
  /// The rows under a table, and the length of each table on the way to them.
  struct Tree {
    std::vector<char *> Rows;
    std::vector<size_t> Lengths;

    bool operator==(const Tree &) const = default;
  };

  void noteSizes(const Call &C, const ArrayUse &A);
  void listRows(char *Pointers, unsigned Depth, Tree &Found) const;
  llvm::Error restore(Call &C, const ArrayUse &Table, const Tree &Before) const;

  /// The entries of each table, and the bytes of each row that can be moved.
  llvm::DenseMap<Key, size_t> Sizes;
  /// For each outermost table that may be written, its index and its rows.
  std::vector<std::pair<size_t, Tree>> Tables;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ROWTABLES_H
