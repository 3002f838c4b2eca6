#!/usr/bin/env bash
# plain-build.sh CMAKE DIR: builds with g++, which `cmake -B build` would pick,
# since tools/dev builds with Clang alone. Unoptimised, it takes half the time.
# shellcheck source=unittests/Project/expect.sh
source "$(dirname "$0")/expect.sh"

CC=gcc CXX=g++ "$1" -B "$2" -G Ninja -DCMAKE_BUILD_TYPE=None -DKJIT_WERROR=ON
"$1" --build "$2" --parallel "$(nproc)"
expect_saxpy "$2/bin/kjit-run" examples/saxpy.c
