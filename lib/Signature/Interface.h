//===- Interface.h - What a module offers its callers -----------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_INTERFACE_H
#define KJIT_LIB_SIGNATURE_INTERFACE_H

#include "Signature/Contract.h"
#include "Signature/Type.h"
#include "Support/Diagnostic.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// The spellings by which a function or variable is found.
struct SourceName {
  /// With namespaces and template arguments: "blas::sum<float, 4>".
  std::string Qualified;
  /// A function's parameter types, as "(int, float *)": with typedefs resolved,
  /// then as written. Empty for a variable or a template.
  std::vector<std::string> Overloads;
  /// How a request spelled it, if that is different: "sum<real, N>".
  std::vector<std::string> Aliases;

  /// How well \p Query names this; 0 is not at all. Spaces do not count. The
  /// parameter types, the namespaces and the template arguments may each be
  /// left out, the last two at a lower rank.
  unsigned rank(llvm::StringRef Query) const;

  /// Splits "f<int>(int *)" into the name and the parameter types, if any.
  static std::pair<llvm::StringRef, llvm::StringRef>
  splitOverload(llvm::StringRef Query);
};

/// What a kernel's code may do to some memory.
struct Access {
  bool MayRead = true;
  bool MayWrite = true;
};

struct Param {
  std::string Name;
  const Type *Ty = nullptr;
  /// To what it points to, if it is a pointer.
  Access Direct;
  /// To all that is reached through the pointers inside it or its pointee.
  Access Inner;
  /// The value that the code is specialised for, or nothing.
  std::vector<char> Fixed = {};
};

struct Signature {
  SourceName Name;
  /// "void saxpy(int n, float a, const float *x, float *y)"
  std::string Text;
  SourcePosition Position;
  const Type *Result = nullptr;
  std::vector<Param> Params;
  bool IsVariadic = false;
  /// False if `ms_abi` or an old-style definition changes how it is called.
  bool HasDefaultConvention = true;
  /// See kjit_kernel_is_solitary().
  bool IsSolitary = false;
  /// Its name in the image.
  std::string Symbol;
  /// On the CPU, a `void(void *Kernel, void **Args, void *Result)` that calls
  /// it. Empty if a parameter or the result cannot be copied as bytes.
  std::string ThunkSymbol;
  /// Of its declarators, its pragmas and the compile's text, in one.
  Contract Terms;

  /// A parameter's name; "arg2" for a second one that has none.
  std::string paramName(size_t Index) const;
  std::optional<size_t> findParam(llvm::StringRef Name) const;
};

struct Variable {
  SourceName Name;
  const Type *Ty = nullptr;
  /// Empty for a thread-local variable, which has no one address.
  std::string Symbol;
};

/// The value of a macro, an enumerator or the like.
struct Constant {
  std::string Name;
  const Type *Ty = nullptr;
  /// A number's representation.
  std::vector<char> Bytes;
  /// For a function, a variable in the image that points to it.
  std::string PointerSymbol;
};

struct Interface {
  TypeTable Types;
  std::vector<Signature> Kernels;
  std::vector<Variable> Variables;
  std::vector<Constant> Constants;
  /// The functions and templates that the sources define but that are not
  /// kernels. They only serve to explain a failed search.
  std::vector<SourceName> OtherFunctions;

  /// Adds what another source of the module offers.
  void merge(Interface Other);

  /// Each gives an index, or an error that lists what there is.
  llvm::Expected<size_t> findKernel(llvm::StringRef Query) const;
  llvm::Expected<size_t> findVariable(llvm::StringRef Query) const;

  /// Fails unless \p Query names at least one kernel.
  llvm::Error checkDefines(llvm::StringRef Query) const;
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_INTERFACE_H
