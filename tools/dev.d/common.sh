# shellcheck shell=bash
# Where things are, and how to speak, for tools/dev and its helpers.

helpers=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=${helpers%/tools/dev.d}
build=$root/build

# Standard output belongs to what the command runs.
say() { printf 'tools/dev: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

die_of_usage() {
  say "$*; see tools/dev help"
  exit 2
}

# cached NAME: the value of a variable in CMake's cache, if there is one.
cached() {
  [[ ! -f $build/CMakeCache.txt ]] ||
    sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}
