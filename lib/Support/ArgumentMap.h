//===- ArgumentMap.h - Which parameter an IR argument carries ---*- C++ -*-===//
//
// A calling convention splits some parameters, drops others and adds arguments
// of its own. Only the front end knows how. It notes that in the IR, where the
// note follows the kernel through renaming and linking.
//
//===----------------------------------------------------------------------===//

#ifndef KJIT_LIB_SUPPORT_ARGUMENTMAP_H
#define KJIT_LIB_SUPPORT_ARGUMENTMAP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace kjit {

struct ArgumentOrigin {
  /// As Param: the convention adds this argument, as for a result in memory.
  static constexpr unsigned Hidden = ~0u;
  /// As Offset: the argument is the address of a copy of the parameter.
  static constexpr unsigned Indirect = ~0u;

  unsigned Param = Hidden;
  /// Where the argument's bytes start in the parameter.
  unsigned Offset = Indirect;
};

struct ArgumentMap {
  const llvm::GlobalValue *Kernel = nullptr;
  /// One for each of its arguments.
  llvm::SmallVector<ArgumentOrigin> Origins;
};

void noteArgumentMap(llvm::GlobalValue &Kernel,
                     llvm::ArrayRef<ArgumentOrigin> Origins);

/// Removes the notes from \p M, and gives them by the kernel's symbol.
llvm::StringMap<ArgumentMap> takeArgumentMaps(llvm::Module &M);

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_ARGUMENTMAP_H
