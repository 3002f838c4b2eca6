//===- kjit.hpp - The kjit C++ API ------------------------------*- C++ -*-===//
/// \file
/// An inline C++17 wrapper of kjit.h, which adds ownership, exceptions, and
/// argument types deduced from C++ types.
///
/// \code
///   kjit::Session jit;
///   kjit::Kernel saxpy = jit.compile(source).kernel("saxpy");
///   saxpy(n, 2.0f, x, y);
/// \endcode
#ifndef KJIT_KJIT_HPP
#define KJIT_KJIT_HPP

#include "kjit/cpp/argument.hpp"
#include "kjit/cpp/array.hpp"
#include "kjit/cpp/bench.hpp"
#include "kjit/cpp/cache.hpp"
#include "kjit/cpp/collective.hpp"
#include "kjit/cpp/device.hpp"
#include "kjit/cpp/dtype.hpp"
#include "kjit/cpp/error.hpp"
#include "kjit/cpp/file.hpp"
#include "kjit/cpp/job.hpp"
#include "kjit/cpp/kernel.hpp"
#include "kjit/cpp/launch.hpp"
#include "kjit/cpp/loan.hpp"
#include "kjit/cpp/module.hpp"
#include "kjit/cpp/opencl.hpp"
#include "kjit/cpp/options.hpp"
#include "kjit/cpp/report.hpp"
#include "kjit/cpp/result.hpp"
#include "kjit/cpp/session.hpp"
#include "kjit/cpp/tune.hpp"
#include "kjit/cpp/tuning.hpp"
#include "kjit/cpp/type.hpp"
#include "kjit/cpp/view.hpp"
#include "kjit/kjit.h"

#endif // KJIT_KJIT_HPP
