//===- ListReader.h - The lists in a caller's options -----------*- C++ -*-===//
#ifndef KJIT_LIB_API_LISTREADER_H
#define KJIT_LIB_API_LISTREADER_H

#include "Support/Error.h"
#include "kjit/kjit.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

namespace kjit {

/// Views lists of the caller's, and remembers the first with a hole in it.
class ListReader {
public:
  /// Gives nothing of a list that has a hole.
  template <typename T>
  llvm::ArrayRef<T> operator()(const T *Items, size_t Count, const char *Name) {
    if (!Count)
      return {};
    if (Items && llvm::none_of(llvm::ArrayRef(Items, Count),
                               [](const T &Item) { return isMissing(Item); }))
      return {Items, Count};
    Broken = Broken ? Broken : Name;
    return {};
  }

  llvm::Error takeError() const {
    if (!Broken)
      return llvm::Error::success();
    return fail(KJIT_ERROR_USAGE, "the list '{0}' has a null pointer", Broken);
  }

private:
  static bool isMissing(const void *Pointer) { return !Pointer; }
  static bool isMissing(const kjit_source &S) { return S.length && !S.text; }
  static bool isMissing(const kjit_symbol &S) { return !S.name || !S.address; }
  static bool isMissing(const kjit_contract &C) { return !C.text; }
  // Their readers can say more of what is wrong with these.
  static bool isMissing(const kjit_arg &) { return false; }
  static bool isMissing(const kjit_tune_param &) { return false; }

  const char *Broken = nullptr;
};

} // namespace kjit

#endif // KJIT_LIB_API_LISTREADER_H
