/*===- kjit.h - The kjit C ABI ------------------------------------*- C -*-===*/
/**
 * \file
 * Compiles C, C++, CUDA and OpenCL C kernels in memory and calls them with
 * checked arguments.
 *
 * - A function that can fail returns a kjit_status, and leaves its outputs
 *   untouched when it does. kjit_error_message() then says why.
 * - A handle that has a `retain` and a `release` is reference counted. All else
 *   that kjit returns is borrowed, and lives as long as its owner.
 * - Every function may be called from any thread, on any object, at any time.
 * - The ABI only grows. A struct that starts with `struct_size` may gain
 *   fields: zero it, then set that field to its `sizeof`.
 */
#ifndef KJIT_KJIT_H
#define KJIT_KJIT_H

#include "kjit/c/argument.h"
#include "kjit/c/array.h"
#include "kjit/c/artifact.h"
#include "kjit/c/base.h"
#include "kjit/c/bench.h"
#include "kjit/c/cache.h"
#include "kjit/c/call.h"
#include "kjit/c/collective.h"
#include "kjit/c/compare.h"
#include "kjit/c/device.h"
#include "kjit/c/dtype.h"
#include "kjit/c/file.h"
#include "kjit/c/job.h"
#include "kjit/c/kernel.h"
#include "kjit/c/loan.h"
#include "kjit/c/module.h"
#include "kjit/c/opencl.h"
#include "kjit/c/session.h"
#include "kjit/c/tune.h"
#include "kjit/c/type.h"

#endif /* KJIT_KJIT_H */
