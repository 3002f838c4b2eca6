//===- Layouts.h - Between an array's layout and its contract ---*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_LAYOUTS_H
#define KJIT_LIB_INVOKE_LAYOUTS_H

#include "Invoke/Call.h"

namespace kjit {

/// Adds the equations for as much as is known of \p A. If that is its whole
/// layout, it also fills what `shape_of` and `strides_of` name.
llvm::Error stateFacts(Call &C, ArrayUse &A);

/// Finds the layouts that the integers so far determine: of an array that was
/// given flat, of a bare pointer, or of an output. Returns whether it found
/// any.
llvm::Expected<bool> layOutMore(Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_LAYOUTS_H
