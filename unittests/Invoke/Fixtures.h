//===- Fixtures.h - Types without Clang -------------------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_INVOKE_FIXTURES_H
#define KJIT_UNITTESTS_INVOKE_FIXTURES_H

#include "Backend/Launcher.h"
#include "Signature/Type.h"
#include "Support/Outcome.h"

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

} // namespace kjit::test

#endif // KJIT_UNITTESTS_INVOKE_FIXTURES_H
