# shellcheck shell=bash disable=SC2154 # common.sh is sourced first.
# Brings build/ up to date.

# shellcheck source=tools/dev.d/packages.sh
source "$helpers/packages.sh"

# CMake cannot change these in a tree that it has configured.
tree_is_ours() {
  [[ $(cached CMAKE_HOME_DIRECTORY) -ef $root &&
    $(cached CMAKE_GENERATOR) == Ninja &&
    $(cached CMAKE_C_COMPILER) == *clang-22 &&
    $(cached CMAKE_CXX_COMPILER) == *clang++-22 ]]
}

# configure PART...: every command uses the same flags, and parts are only ever
# turned on, so that going from one command to another rebuilds nothing.
configure() {
  local part setting arguments=()
  local settings=(CMAKE_BUILD_TYPE=Release CMAKE_CXX_COMPILER_LAUNCHER=ccache
    KJIT_WERROR=ON)
  for part; do
    case $part in
    tests) settings+=(KJIT_BUILD_TESTS=ON KJIT_REQUIRE_EXAMPLES=ON) ;;
    benchmarks) settings+=(KJIT_BUILD_BENCHMARKS=ON) ;;
    esac
  done

  if [[ -f $build/build.ninja ]] && tree_is_ours; then
    for setting in "${settings[@]}"; do
      [[ $(cached "${setting%%=*}") == "${setting#*=}" ]] ||
        arguments+=("-D$setting")
    done
    ((${#arguments[@]} > 0)) || return 0
  else
    [[ ! -f $build/CMakeCache.txt ]] ||
      say "configuring build/ afresh, for Ninja and Clang 22"
    # The file comes back only if CMake succeeds.
    rm -f "$build/build.ninja"
    arguments=(--fresh -G Ninja -DCMAKE_C_COMPILER=clang-22
      -DCMAKE_CXX_COMPILER=clang++-22 "${settings[@]/#/-D}")
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${arguments[@]}"
}

# prepare PART... -- TARGET...: installs and configures the library and those
# parts, and builds the targets. It leaves standard input and output alone, and
# is silent if there is nothing to do.
prepare() {
  local parts=(library)
  while [[ $1 != -- ]]; do
    parts+=("$1")
    shift
  done
  shift

  mkdir -p "$build"
  {
    # Several commands may start at once, but only one may build.
    flock 9
    install_packages "${parts[@]}"
    configure "${parts[@]}"
    cmake --build "$build" --target "$@" |
      sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d'
  } </dev/null >&2 9>"$build/.lock"
}
