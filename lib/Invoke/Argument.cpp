//===- Argument.cpp - One argument against one type -----------------------===//

#include "Invoke/Argument.h"
#include "Invoke/Number.h"
#include "Invoke/NumberText.h"
#include "Signature/DType.h"
#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

static bool isArray(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_HOST_ARRAY || Arg.kind == KJIT_ARG_DEVICE_ARRAY;
}

static const void *bytesOf(const kjit_arg &Value) {
  return Value.kind == KJIT_ARG_VALUE ? &Value.value : Value.value.pointer;
}

static std::string describe(const kjit_arg &Arg) {
  if (Arg.kind == KJIT_ARG_POINTER)
    return Arg.value.pointer ? "'" + spell(Arg.type) + " *'" : "a null pointer";
  if (isArray(Arg))
    return "an array of '" + spell(Arg.type) + "'";
  if (isNumber(Arg.type))
    return formatv("the '{0}' {1}", spell(Arg.type),
                   formatNumber(Arg.type, bytesOf(Arg)));
  return "a '" + spell(Arg.type) + "' by value";
}

Error kjit::validate(const kjit_arg &Arg) {
  if (Error E = validate(Arg.type))
    return E;
  auto Refuse = [](const char *Reason) {
    return fail(KJIT_ERROR_ARGUMENT, "{0}", Reason);
  };
  if (Arg.kind > KJIT_ARG_POINTER || Arg.rank)
    return Refuse("the kjit_arg is of no known kind");
  if (Arg.kind == KJIT_ARG_VALUE && Arg.type.size > sizeof(Arg.value))
    return Refuse("a KJIT_ARG_VALUE holds at most 8 bytes");
  if (Arg.kind == KJIT_ARG_VALUE_AT && !Arg.value.pointer)
    return Refuse("the value's address is null");
  if (!isArray(Arg) || !Arg.count)
    return Error::success();
  if (!Arg.value.pointer)
    return Refuse("the array has elements and a null address");
  if (!Arg.type.size)
    return Refuse("the array's elements have no size");
  if (Arg.count > PTRDIFF_MAX / Arg.type.size)
    return Refuse("the array is larger than any memory");
  return Error::success();
}

kjit_arg kjit::unwrapPointer(const kjit_arg &Arg) {
  if (!isValue(Arg) || Arg.type.kind != KJIT_TYPE_POINTER)
    return Arg;
  void *Address;
  std::memcpy(&Address, bytesOf(Arg), sizeof(Address));
  return kjit_arg_of(KJIT_ARG_POINTER,
                     Arg.type.num_parts ? *Arg.type.parts : kjit_dtype{},
                     Address, 0);
}

/// Whether the elements of a host array, as of a std::array, make up a \p T.
static bool spellsOut(const Type &T, const kjit_arg &Array) {
  if (T.Kind == KJIT_TYPE_VECTOR)
    return Array.count == T.Count && sameLayout(T.Element->DType, Array.type);
  ArrayRef<kjit_dtype> Scalars(T.DType.parts, T.DType.num_parts);
  return T.Kind == KJIT_TYPE_STRUCT && !Scalars.empty() &&
         Array.count * Array.type.size == T.Size &&
         all_of(Scalars, [&](const kjit_dtype &Scalar) {
           return sameLayout(Scalar, Array.type);
         });
}

Error kjit::storeValue(const Type &T, const kjit_arg &Arg, void *Out) {
  if (isValue(Arg))
    return convertValue(T.DType, Out, Arg.type, bytesOf(Arg));
  if (Arg.kind != KJIT_ARG_HOST_ARRAY || !spellsOut(T, Arg))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}", describe(Arg));
  std::memset(Out, 0, T.Size);
  std::memcpy(Out, Arg.value.pointer, Arg.count * Arg.type.size);
  return Error::success();
}

Error kjit::checkAlignment(const Type &T, const void *Address) {
  if (reinterpret_cast<uintptr_t>(Address) % T.Element->Align == 0)
    return Error::success();
  return fail(KJIT_ERROR_ARGUMENT,
              "the address {0} is not aligned to {1} bytes", Address,
              T.Element->Align);
}

static Error checkLocation(const kjit_arg &Arg, DeviceContext *Memory) {
  if (!Memory && Arg.kind == KJIT_ARG_DEVICE_ARRAY)
    return fail(KJIT_ERROR_ARGUMENT,
                "got an array on a GPU, and this module is on the CPU");
  if (Memory && Arg.kind == KJIT_ARG_POINTER &&
      !Memory->isReachable(Arg.value.pointer))
    return fail(KJIT_ERROR_ARGUMENT,
                "got a pointer to memory that the GPU cannot reach\nnote: to "
                "have host memory copied, pass an array with its length");
  return Error::success();
}

Error kjit::checkPointer(const Type &T, const kjit_arg &Arg,
                         DeviceContext *Memory) {
  const Type &Element = T.Element->stripArrays();
  if (isValue(Arg))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}, not {1}", describe(Arg),
                T.isDataPointer() ? "an array or a pointer" : "a function");
  bool IsNull = Arg.kind == KJIT_ARG_POINTER && !Arg.value.pointer;
  if (IsNull && T.isReference())
    return fail(KJIT_ERROR_ARGUMENT, "got a null pointer");
  if (IsNull && Arg.type.kind == KJIT_TYPE_VOID)
    return Error::success();

  // A std::array can stand for a row.
  bool IsRow = T.Element->Kind == KJIT_TYPE_ARRAY && Arg.type.num_parts &&
               sameLayout(T.Element->DType, Arg.type);
  if (!IsRow && !samePointee(Element.DType, Arg.type))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}{1}", describe(Arg),
                Element.Kind == KJIT_TYPE_STRUCT
                    ? ", not of '" + spell(Element.DType) + "'"
                    : "");
  if (T.isDataPointer() && !Element.isConst() &&
      (Arg.type.flags & KJIT_DTYPE_CONST))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}, which is read-only",
                describe(Arg));
  if (isArray(Arg) && Element.Size) {
    uint64_t Bytes = Arg.count * Arg.type.size;
    if (Bytes % Element.Size || (T.isReference() && Bytes < T.Element->Size))
      return fail(
          KJIT_ERROR_ARGUMENT,
          "got {0} elements of '{1}', which do not make up a whole '{2}'",
          Arg.count, spell(Arg.type), T.Element->Name);
  }
  if (IsNull)
    return Error::success();
  if (Error E = checkLocation(Arg, Memory))
    return E;
  if (Memory && Arg.kind == KJIT_ARG_HOST_ARRAY)
    return Error::success();
  return checkAlignment(T, Arg.value.pointer);
}
