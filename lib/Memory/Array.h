//===- Array.h - Typed memory on any device ---------------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_ARRAY_H
#define KJIT_LIB_MEMORY_ARRAY_H

#include "Backend/DeviceContext.h"
#include "Memory/Layout.h"
#include "Signature/DType.h"
#include "kjit/c/argument.h"

namespace kjit {

/// What a kjit_array is. All but its elements is immutable.
class Array : public Counted<Array> {
public:
  /// Lays elements over \p Memory, with element 0 at \p Data. \p Element and
  /// \p L are copied, and must be valid.
  Array(Ref<Buffer> Memory, void *Data, const kjit_dtype &Element,
        const Layout &L);
  Array(const Array &) = delete;

  /// Takes memory from the pool of \p Q's context, and zeroes it on \p Q.
  static llvm::Expected<Ref<Array>> zeros(Queue &Q, const kjit_dtype &Element,
                                          const Layout &L);

  /// See kjit_array_layout().
  const kjit_arg &asArg() const { return Arg; }
  Layout layout() const { return {Extents, Strides, Arg.type.size}; }
  Buffer &buffer() const { return *Memory; }

private:
  Ref<Buffer> Memory;
  OwnedDType Element;
  Shape Extents, Strides;
  kjit_arg Arg;
};

} // namespace kjit

#endif // KJIT_LIB_MEMORY_ARRAY_H
