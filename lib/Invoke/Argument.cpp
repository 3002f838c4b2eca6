//===- Argument.cpp - One argument against one type -----------------------===//

#include "Invoke/Argument.h"
#include "Invoke/Number.h"
#include "Invoke/NumberText.h"
#include "Invoke/SizedStruct.h"
#include "Memory/Array.h"
#include "Memory/ArrayArg.h"
#include "Signature/DType.h"
#include "Support/Error.h"
#include "Support/Handles.h"

using namespace kjit;
using namespace llvm;

std::string kjit::describe(const kjit_arg &Arg) {
  if (Arg.kind == KJIT_ARG_ARRAY)
    return describe(contentsOf(Arg));
  if (Arg.kind == KJIT_ARG_LIST || Arg.kind == KJIT_ARG_OMITTED)
    return Arg.kind == KJIT_ARG_LIST ? "a list" : "nothing";
  if (Arg.kind == KJIT_ARG_LOCAL || Arg.kind == KJIT_ARG_LOAN)
    return Arg.kind == KJIT_ARG_LOCAL ? "local memory"
                                      : "an object that lends an array";
  if (Arg.kind == KJIT_ARG_POINTER)
    return Arg.value.pointer ? "'" + spell(Arg.type) + " *'" : "a null pointer";
  if (isArray(Arg))
    return "an array of '" + spell(Arg.type) + "'";
  if (isNumber(Arg.type))
    return formatv("the '{0}' {1}", spell(Arg.type),
                   formatNumber(Arg.type, bytesOf(Arg)));
  if (Arg.type.kind == KJIT_TYPE_IMAGE || Arg.type.kind == KJIT_TYPE_SAMPLER)
    return Arg.type.kind == KJIT_TYPE_IMAGE ? "an image" : "a sampler";
  return "a '" + spell(Arg.type) + "' by value";
}

static Error readLoan(kjit_loan &Out, const kjit_arg &Loan) {
  if (Error E = readSized(
          Out, static_cast<const kjit_loan *>(Loan.value.pointer), "kjit_loan"))
    return fail(KJIT_ERROR_ARGUMENT, "{0}", toString(std::move(E)));
  if (!Out.acquire || !Out.release)
    return fail(KJIT_ERROR_ARGUMENT,
                "the kjit_loan is null, or lacks a function");
  return Error::success();
}

kjit_loan kjit::loanOf(const kjit_arg &Loan) {
  kjit_loan Own;
  consumeError(readLoan(Own, Loan));
  return Own;
}

Error kjit::validate(const kjit_arg &Arg) {
  if (Error E = validate(Arg.type))
    return E;
  auto Refuse = [](const char *Reason) {
    return fail(KJIT_ERROR_ARGUMENT, "{0}", Reason);
  };
  if (Arg.kind > KJIT_ARG_LOAN)
    return Refuse("the kjit_arg is of no known kind");
  if (Arg.kind == KJIT_ARG_VALUE && Arg.type.size > sizeof(Arg.value))
    return Refuse("a KJIT_ARG_VALUE holds at most 8 bytes");
  if (Arg.kind == KJIT_ARG_VALUE_AT && !Arg.value.pointer)
    return Refuse("the value's address is null");
  if (Arg.kind == KJIT_ARG_ARRAY && !Arg.value.pointer)
    return Refuse("the kjit_array is null");
  if (kjit_loan Loan; Arg.kind == KJIT_ARG_LOAN)
    return readLoan(Loan, Arg);
  if (Arg.kind == KJIT_ARG_LIST && Arg.count && !Arg.value.pointer)
    return Refuse("the list has rows and a null address");
  if (Arg.kind == KJIT_ARG_OMITTED && Arg.rank)
    return validateShape(kjit_arg_shaped(
        kjit_arg_array(kjit_dtype_of(KJIT_TYPE_CHAR, 1), nullptr, 0), Arg.rank,
        Arg.shape, nullptr));
  return isArray(Arg) ? validateArray(Arg) : Error::success();
}

kjit_arg kjit::contentsOf(const kjit_arg &Arg) {
  return arrayOf(Arg) ? arrayOf(Arg)->asArg() : Arg;
}

Expected<kjit_arg> kjit::flatten(const kjit_arg &Arg) {
  kjit_arg Flat = contentsOf(Arg);
  if (!isArray(Flat))
    return Flat;
  ArgLayout L(Flat);
  if (!L.isContiguous())
    return fail(KJIT_ERROR_ARGUMENT, "got an array that is not contiguous");
  return kjit_arg_of(kjit_arg_kind(Flat.kind), Flat.type, Flat.value.pointer,
                     L.count());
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
  if (T.Kind == KJIT_TYPE_ARRAY)
    return Array.count * Array.type.size == T.Size &&
           sameLayout(T.stripArrays().DType, Array.type);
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
  Expected<kjit_arg> Flat = flatten(Arg);
  if (!Flat)
    return Flat.takeError();
  if (Flat->kind != KJIT_ARG_HOST_ARRAY || !spellsOut(T, *Flat))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}", describe(Arg));
  std::memset(Out, 0, T.Size);
  std::memcpy(Out, Flat->value.pointer, Flat->count * Flat->type.size);
  return Error::success();
}

Error kjit::misaligned(const Type &T, const void *Address) {
  return fail(KJIT_ERROR_ARGUMENT,
              "the address {0} is not aligned to {1} bytes", Address,
              T.Element->Align);
}

Error kjit::checkPointee(const Type &T, const kjit_arg &Arg, bool IsWritten) {
  const Type &Element = T.Element->stripArrays();
  // A std::array can stand for a row.
  bool IsRow = T.Element->Kind == KJIT_TYPE_ARRAY && Arg.type.num_parts &&
               sameLayout(T.Element->DType, Arg.type);
  if (!IsRow && !samePointee(Element.DType, Arg.type))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}{1}", describe(Arg),
                Element.Kind == KJIT_TYPE_STRUCT
                    ? ", not of '" + spell(Element.DType) + "'"
                    : "");
  if (IsWritten && (Arg.type.flags & KJIT_DTYPE_CONST))
    return fail(KJIT_ERROR_ARGUMENT, "got {0}, which is read-only",
                describe(Arg));
  return Error::success();
}

const char *kjit::adviceOnAddresses(const DeviceContext &Device) {
  return Device.hasPointers()
             ? ""
             : "\nnote: a cl_mem passes as an array, from "
               "kjit_opencl_wrap_buffer() or kjit::opencl::array()";
}

Error kjit::checkPointer(const Type &T, const kjit_arg &Arg, bool IsWritten,
                         DeviceContext &Device) {
  if (Arg.kind != KJIT_ARG_POINTER)
    return fail(KJIT_ERROR_ARGUMENT, "got {0}, not {1}", describe(Arg),
                T.isDataPointer() ? "an array or a pointer" : "a function");
  void *Address = Arg.value.pointer;
  if (!Address && T.isReference())
    return fail(KJIT_ERROR_ARGUMENT, "got a null pointer");
  if (!Address && Arg.type.kind == KJIT_TYPE_VOID)
    return Error::success();
  bool IsOutOfReach =
      Address && !Device.isHost() && !Device.isReachable(Address);
  // The type of a cl_mem is not what is wrong with it.
  if (!IsOutOfReach || Device.hasPointers())
    if (Error E = checkPointee(T, Arg, IsWritten))
      return E;
  if (IsOutOfReach)
    return fail(KJIT_ERROR_ARGUMENT,
                "got a pointer to memory that the GPU cannot reach\nnote: to "
                "have host memory copied, pass an array with its length{0}",
                adviceOnAddresses(Device));
  return isAligned(T, Address) ? Error::success() : misaligned(T, Address);
}
