//===- petsc.cpp - An OpenCL kernel on PETSc's vectors --------------------===//
/// \file
/// A Vec hands out its memory between a get and a restore call, which kjit
/// makes around the launch. These are host vectors, so kjit copies them to the
/// device and back. docs/interop.md has the calls for vectors that are there.

#include "petsc_support.h"

#include <kjit/kjit.hpp>

constexpr const char *Source = R"(
#pragma kjit in(a[n]) out(b[n]) size(n)
kernel void twice(global const double *a, global double *b) {
  size_t i = get_global_id(0);
  b[i] = 2 * a[i];
})";

template <> struct kjit::Lender<Vec> {
  static View<PetscScalar> acquire(Vec V, kjit_direction Use) {
    PetscInt Size = 0;
    checkPETSc(VecGetLocalSize(V, &Size));
    PetscScalar *Data = nullptr;
    if (Use == KJIT_DIRECTION_IN)
      checkPETSc(VecGetArrayRead(V, const_cast<const PetscScalar **>(&Data)));
    else if (Use == KJIT_DIRECTION_OUT)
      checkPETSc(VecGetArrayWrite(V, &Data));
    else
      checkPETSc(VecGetArray(V, &Data));
    return {Data, Size};
  }

  static void release(Vec V, kjit_direction Use, View<PetscScalar> &Memory) {
    PetscScalar *Data = Memory.data();
    if (Use == KJIT_DIRECTION_IN)
      checkPETSc(
          VecRestoreArrayRead(V, const_cast<const PetscScalar **>(&Data)));
    else if (Use == KJIT_DIRECTION_OUT)
      checkPETSc(VecRestoreArrayWrite(V, &Data));
    else
      checkPETSc(VecRestoreArray(V, &Data));
  }
};

/// PETSc remembers a norm until a restore tells it that the vector has changed.
static void printNorm(Vec B) {
  PetscReal Norm = 0;
  checkPETSc(VecNorm(B, NORM_INFINITY, &Norm));
  std::printf("max |b| = %g\n", Norm);
}

int main() {
  return withTwoVectors([](Vec A, Vec B) {
    kjit::CompileOptions Options;
    Options.lang = "opencl";
    const kjit::Kernel Twice =
        kjit::Session().compile(Source, Options).kernel("twice");

    printNorm(B);
    Twice(A, B);
    requireMultiples("b", B, 2);
    printNorm(B);

    // It is acquired once, to be read and written.
    Twice(B, B);
    requireMultiples("b", B, 4);
    requireMultiples("a", A, 1);
  });
}
