# shellcheck shell=bash
# The packages that each part of the work needs.

# From Debian 12.
declare -A packages=(
  [library]="cmake ninja-build ccache clang-22 lld-22 llvm-22-dev
             libclang-22-dev libpolly-22-dev libomp-22-dev libclang-rt-22-dev
             zlib1g-dev libzstd-dev"
  [python]="python3-venv python3-dev"
  [tests]="libgtest-dev libgmock-dev gcc g++ pkgconf pocl-opencl-icd
           ocl-icd-opencl-dev libviennacl-dev libpetsc-real-dev openmpi-bin
           libbenchmark-dev gdb linux-perf locales"
  [python-tests]="openmpi-bin libopenmpi-dev git"
  [petsc]="python3-venv python3-petsc4py-real python3-mpi4py"
  [benchmarks]="libbenchmark-dev libffi-dev gcc pocl-opencl-icd
                ocl-icd-opencl-dev"
  [python-benchmarks]="gcc g++ pocl-opencl-icd"
  [format]="clang-format-22 python3-venv"
  [lint]="clang-format-22 clang-tidy-22 shellcheck"
  [fuzz]="libclang-rt-22-dev llvm-22"
  [sanitize]="libclang-rt-22-dev llvm-22"
  [pack]="xz-utils"
)

# From PyPI, at the versions in versions.txt: for build/venv,
# shellcheck disable=SC2034 # venv.sh reads it.
declare -A python_packages=(
  [python]="nanobind numpy"
  [python-tests]="pytest pytest-timeout scikit-build-core cffi kernel_tuner lbmpy
                  loopy ml_dtypes mpi4py numba py-cpuinfo pyopencl pystencils
                  scipy"
  [python-benchmarks]="lbmpy loopy py-cpuinfo pyopencl pystencils"
  [format]="ruff"
  [lint]="ruff mypy"
)
# and for build/venv-petsc.
# shellcheck disable=SC2034 # venv.sh reads it.
petsc_python_packages=(pytest pytest-timeout loopy pyopencl)

# install_packages PART...: installs what those parts lack. Where there is no
# dpkg, that is left to the user, and CMake names what it cannot find.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local part name installed wanted=() missing=()
  for part; do
    for name in ${packages[$part]}; do
      [[ " ${wanted[*]} " == *" $name "* ]] || wanted+=("$name")
    done
  done
  # This fails for a package that dpkg has never heard of.
  installed=$(dpkg-query --show --showformat '<${Package} ${db:Status-Status}>' \
    "${wanted[@]}" 2>/dev/null) || true
  for name in "${wanted[@]}"; do
    [[ $installed == *"<$name installed>"* ]] || missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive
    apt-get --quiet --option DPkg::Lock::Timeout=300)
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null ||
      die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  # One unreachable source fails the update, though we may not need that one.
  "${apt[@]}" update >&2 || say "apt-get update failed; going on"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 ||
    die "cannot install ${missing[*]} (Debian 12 has LLVM 22 in bookworm-security)"
}
