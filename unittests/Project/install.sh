#!/usr/bin/env bash
# install.sh CMAKE GENERATOR BUILD: installs kjit, moves the installation, and
# uses it as other projects would, with the system's own compilers.
# shellcheck source=unittests/Project/expect.sh
source "$(dirname "$0")/expect.sh"
cmake=$1 generator=$2 build=$3
prefix=$scratch/moved

DESTDIR='' "$cmake" --install "$build" --component kjit \
  --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$prefix"

# The build tree is still there, so success alone would not show that the
# installation does without it.
expect 0 "*libkjit.so* => $prefix/*" ldd "$prefix/bin/kjit-run"
expect 0 "*libkjit.so* => $prefix/*" ldd "$(find "$prefix" -name kjit-worker -executable)"
expect 1 '' grep -rIlF -e "$build" -e "$scratch/first" "$prefix"
expect 3 "*$prefix/*/stddef.h*" "$prefix/bin/kjit-run" - --lang c \
  <<<$'typedef char size_t;\n#include <stddef.h>'
expect 0 "*libkjit.so* => $prefix/*" ldd "$prefix/bin/kjit-tune"
expect_tuning "$prefix/bin/kjit-tune"

# Clang's headers, libomp and compiler-rt's builtins.
expect 0 '*= 6' "$prefix/bin/kjit-run" - --lang c -fopenmp --args 18 <<'END'
#include <omp.h>
long share(__int128 total) {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads += omp_get_thread_num() >= 0;
  return total / threads;
}
END

"$cmake" -S examples -B "$scratch/examples" -G "$generator" \
  -DCMAKE_PREFIX_PATH="$prefix"
"$cmake" --build "$scratch/examples"
"$(dirname "$0")/examples.sh" "$prefix/bin/kjit-run" "$scratch/examples"

# build_alone LANGUAGE FILE: builds an example in a project of one language.
# Up to Clang 15 and g++ 10, C++14 is the default.
build_alone() {
  local project=$scratch/$1
  mkdir "$project"
  cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.16)
project(host $1)
set(CMAKE_CXX_STANDARD 14)
find_package(kjit REQUIRED)
add_executable(host "$PWD/examples/$2")
target_link_libraries(host kjit::kjit)
END
  "$cmake" -S "$project" -B "$project" -G "$generator" -DCMAKE_PREFIX_PATH="$prefix"
  "$cmake" --build "$project"
}
build_alone C polynomial.c
build_alone CXX expression.cpp

PKG_CONFIG_LIBDIR=$(find "$prefix" -name pkgconfig)
export PKG_CONFIG_LIBDIR
read -ra flags < <(pkg-config --cflags --libs kjit)
cc -std=c99 -pedantic -Wall -Wextra -Werror examples/polynomial.c "${flags[@]}" \
  -o "$scratch/polynomial"
expect 0 '*p(10) = 321' "$scratch/polynomial"
