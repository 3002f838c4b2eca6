//===- petsc_handles.cpp - C++ that calls PETSc and ViennaCL --------------===//
/// \file
/// kjit compiles a function that takes Vec handles and uses both libraries
/// itself. The program's arguments are the flags of that compile:
///
///     $ petsc_handles $(pkg-config --cflags --libs PETSc mpi OpenCL)
///           -Wl,-rpath,$(pkg-config --variable=libdir PETSc)
///     b = 2, 4, ..., 2000

#include "petsc_support.h"

#include <kjit/kjit.hpp>

constexpr const char *Source = R"(
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <petscvec.h>
#include <viennacl/vector.hpp>

PetscErrorCode twice(Vec a, Vec b) {
  PetscInt n;
  const PetscScalar *in;
  PetscScalar *out;
  PetscCall(VecGetLocalSize(a, &n));
  viennacl::vector<PetscScalar> x(n), y(n);

  PetscCall(VecGetArrayRead(a, &in));
  viennacl::fast_copy(in, in + n, x.begin());
  PetscCall(VecRestoreArrayRead(a, &in));

  y = 2.0 * x;

  PetscCall(VecGetArrayWrite(b, &out));
  viennacl::fast_copy(y.begin(), y.end(), out);
  return VecRestoreArrayWrite(b, &out);
})";

int main(int Argc, char **Argv) {
  return withTwoVectors([&](Vec A, Vec B) {
    kjit::CompileOptions Options;
    Options.lang = "c++";
    Options.flags.assign(Argv + 1, Argv + Argc);
    const kjit::Kernel Twice =
        kjit::Session().compile(Source, Options).kernel("twice");

    checkPETSc(Twice(A, B));
    requireMultiples("b", B, 2);
  });
}
