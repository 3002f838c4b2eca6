#!/usr/bin/env bash
# examples-opencl.sh KJIT_RUN FOLDER EXAMPLE: runs an example that needs an
# OpenCL device. The programs were built in FOLDER.
# shellcheck source=unittests/Project/expect.sh
source "$(dirname "$0")/expect.sh"
kjit_run=$1 example=$3 program=$2/$3

# Open MPI is to run as this one process, with no daemon and no network, and
# hwloc is not to look for X servers.
export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self \
  OMPI_MCA_osc=sm OMPI_MCA_if=^posix_ipv4,linux_ipv6 HWLOC_COMPONENTS=-gl \
  TMPDIR=$scratch

devices=$("$kjit_run" --devices)
grep -q '^opencl:' <<<"$devices" ||
  skip "kjit-run --devices lists no OpenCL device"
[[ $example == saxpy.cl || -x $program ]] ||
  skip "CMake did not find the libraries of examples/$example.cpp"

case $example in
saxpy.cl) expect_saxpy "$kjit_run" examples/saxpy.cl --size 4 ;;
viennacl)
  expect 0 "the buffers are padded
the kernel waits on ViennaCL's queue, and nothing was copied
b = 2 \* a
b\[7:10\] = 2 \* a\[1:4\]" "$program"
  ;;
petsc)
  expect 0 'max |b| = 0
b = 2, 4, ..., 2000
max |b| = 2000
b = 4, 8, ..., 4000
a = 1, 2, ..., 1000' "$program"
  ;;
petsc_handles)
  read -ra flags < <(pkg-config --cflags --libs PETSc mpi OpenCL)
  expect 0 'b = 2, 4, ..., 2000' "$program" "${flags[@]}" \
    -Wl,-rpath,"$(pkg-config --variable=libdir PETSc)"
  ;;
*) fail "there is no example '$example'" ;;
esac
