//===- system_headers.h - What nvcc includes unasked ------------*- C++ -*-===//
#ifndef __KJIT_CUDA_SYSTEM_HEADERS_H
#define __KJIT_CUDA_SYSTEM_HEADERS_H

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <initializer_list>
#include <limits>
#include <math.h>
#include <new>
#include <type_traits>
#include <utility>

#endif // __KJIT_CUDA_SYSTEM_HEADERS_H
