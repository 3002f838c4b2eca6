//===- Argument.cpp - A VALUE, ready for the library ----------------------===//
#include "Argument.h"

#include "Failure.h"

using namespace llvm;

namespace kjit::run {

static kjit_arg findFunction(StringRef Name, const ValueReader &Reader) {
  const std::optional<kjit_arg> Found = Reader.findConstant(Name);
  if (!Found || Found->kind != KJIT_ARG_POINTER)
    throw BadValue(
        quote(Name) +
        " is neither null nor a CPU function that the source declares");
  return *Found;
}

Argument::Argument(Type Declared, StringRef Text, ValueReader &Reader) {
  auto UseAsArray = [&] {
    Value = kjit_arg_array(Data->element().DType, Data->at(0), Data->count());
  };

  if (Declared.kind() == KJIT_TYPE_ARRAY) {
    const Layout Whole(Declared);
    Shape Extents;
    const Layout &Element = Whole.innermost(Extents);
    Data = Reader.readArray(Element, Text, Extents);
    UseAsArray();
    return;
  }
  if (Declared.kind() != KJIT_TYPE_POINTER) {
    Data = Reader.readOne(Layout(Declared), Text);
    Value = kjit_arg_value(Data->element().DType, Data->at(0));
    return;
  }

  const Layout Pointee(Declared.element());
  Shape Extents;
  const Layout &Element = Pointee.innermost(Extents);
  if (Text == "null" && !Declared.isReference()) {
    Value = kjit_arg_null();
  } else if (Element.Kind == KJIT_TYPE_FUNCTION) {
    Value = findFunction(Text, Reader);
  } else if (Element.Kind == KJIT_TYPE_OPAQUE) {
    throw BadValue("'" + Element.TypeName +
                   "' has no layout that kjit knows, and cannot be made from " +
                   quote(Text));
  } else if (Declared.isReference()) {
    const Array One = Reader.readOne(Pointee, Text);
    Data.emplace(Element, Extents);
    llvm::copy(One.bytes(), Data->at(0));
    UseAsArray();
  } else if (Element.Kind == KJIT_TYPE_POINTER) {
    throw BadValue("a pointer to pointers takes only null, not " + quote(Text));
  } else {
    Data = Reader.readArray(Element, Text);
    UseAsArray();
  }
}

} // namespace kjit::run
