//===- petsc_support.h - What the two PETSc examples share ------*- C++ -*-===//
#ifndef KJIT_EXAMPLES_PETSC_SUPPORT_H
#define KJIT_EXAMPLES_PETSC_SUPPORT_H

#include <petscvec.h>

#include <cstdio>
#include <stdexcept>
#include <string>

inline void checkPETSc(PetscErrorCode Code) {
  if (!Code)
    return;
  const char *Text = nullptr;
  PetscErrorMessage(Code, &Text, nullptr);
  throw std::runtime_error(std::string("PETSc: ") + (Text ? Text : "failed"));
}

/// Prints the ends of \p V, and throws unless it is `Step * (1, 2, 3, ...)`.
inline void requireMultiples(const char *Name, Vec V, double Step) {
  PetscInt Size = 0;
  checkPETSc(VecGetSize(V, &Size));
  for (PetscInt I = 0; I != Size; ++I) {
    PetscScalar Value = 0;
    checkPETSc(VecGetValues(V, 1, &I, &Value));
    if (Value != Step * (I + 1))
      throw std::runtime_error(Name + ("[" + std::to_string(I)) + "] is " +
                               std::to_string(Value));
  }
  std::printf("%s = %g, %g, ..., %g\n", Name, Step, 2 * Step, Size * Step);
}

/// Calls \p Body with the vectors `1, 2, ..., 1000` and `0, 0, ..., 0`, and
/// gives an exit status.
template <class F> int withTwoVectors(F Body) try {
  constexpr PetscInt Size = 1000;
  Vec A = nullptr, B = nullptr;
  checkPETSc(PetscInitializeNoArguments());
  checkPETSc(VecCreateSeq(PETSC_COMM_SELF, Size, &A));
  checkPETSc(VecDuplicate(A, &B));
  for (PetscInt I = 0; I != Size; ++I)
    checkPETSc(VecSetValue(A, I, I + 1, INSERT_VALUES));
  checkPETSc(VecAssemblyBegin(A));
  checkPETSc(VecAssemblyEnd(A));

  Body(A, B);

  checkPETSc(VecDestroy(&A));
  checkPETSc(VecDestroy(&B));
  checkPETSc(PetscFinalize());
  return 0;
} catch (const std::exception &E) {
  std::fprintf(stderr, "%s\n", E.what());
  return 1;
}

#endif // KJIT_EXAMPLES_PETSC_SUPPORT_H
