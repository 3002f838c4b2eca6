/*===- kernel.h - Kernels, their parameters and their contracts ---*- C -*-===*/
#ifndef KJIT_C_KERNEL_H
#define KJIT_C_KERNEL_H

#include "kjit/c/argument.h"
#include "kjit/c/type.h"

KJIT_BEGIN_C

/** A kernel keeps its module alive. */
KJIT_API void kjit_kernel_retain(kjit_kernel *kernel);
KJIT_API void kjit_kernel_release(kjit_kernel *kernel);

/** As in the source: "saxpy", "blas::sum<float, 4>". */
KJIT_API const char *kjit_kernel_name(const kjit_kernel *kernel);
/** "void saxpy(int n, float a, const float *x, float *y)" */
KJIT_API const char *kjit_kernel_signature(const kjit_kernel *kernel);
KJIT_API const kjit_type *kjit_kernel_return_type(const kjit_kernel *kernel);
KJIT_API size_t kjit_kernel_num_params(const kjit_kernel *kernel);
/** NULL if `index` is out of range. */
KJIT_API const kjit_param *kjit_kernel_param(const kjit_kernel *kernel,
                                             size_t index);
/**
 * Finds a parameter, or a part of one: "x", "m.v". For a part that the contract
 * does not name, `*out` is NULL.
 */
KJIT_API kjit_status kjit_kernel_find_param(const kjit_kernel *kernel,
                                            const char *name,
                                            const kjit_param **out);
/** Gives the type of a parameter, or of any part of one. */
KJIT_API kjit_status kjit_kernel_find_type(const kjit_kernel *kernel,
                                           const char *name,
                                           const kjit_type **out);

/** All that is stated of the kernel, wherever that was, as one contract. */
KJIT_API const char *kjit_kernel_contract(const kjit_kernel *kernel);
/**
 * Gives the same kernel under a contract whose clauses override those it has.
 * Macros are not known any more. Release it.
 */
KJIT_API kjit_status kjit_kernel_with_contract(const kjit_kernel *kernel,
                                               const char *text,
                                               kjit_kernel **out);

/**
 * Compiles the kernel again for the values that `args` give to some of its
 * scalar parameters, without starting Clang. Later calls may leave those out,
 * and another value for one is refused. The result has a module of its own,
 * which shares the variables of the first. Release it.
 */
KJIT_API kjit_status kjit_kernel_specialize(const kjit_kernel *kernel,
                                            const kjit_arg *args,
                                            size_t num_args, kjit_kernel **out);
/**
 * Whether a call is known to get by without any other thread: it runs on the
 * caller's, calls no code outside its module but pure functions, and reads
 * nothing that is volatile or atomic. A binding may then keep a lock during it.
 */
KJIT_API bool kjit_kernel_is_solitary(const kjit_kernel *kernel);

/** Borrowed. */
KJIT_API kjit_module *kjit_kernel_module(const kjit_kernel *kernel);

/**
 * Gives the address of a kernel in C or C++ on the CPU, if it may be called as
 * the function `type`.
 * NULL skips that check. The address is valid while the kernel is held.
 */
KJIT_API kjit_status kjit_kernel_address(const kjit_kernel *kernel,
                                         const kjit_dtype *type, void **out);

/**
 * Fails with KJIT_ERROR_ARGUMENT in kjit's own words, for a binding that finds
 * a fault before it has a kjit_arg. `reason` completes "parameter 1 ('n') is
 * 'int', but ...". With an index past the parameters it stands alone.
 */
KJIT_API kjit_status kjit_kernel_refuse(const kjit_kernel *kernel, size_t index,
                                        const char *reason);

/*===- Parameters ---------------------------------------------------------===*/

/** "" if it has none. */
KJIT_API const char *kjit_param_name(const kjit_param *param);
/** An array parameter has the pointer type that it decays to. */
KJIT_API const kjit_type *kjit_param_type(const kjit_param *param);
/** As it is stated, or else as the kernel's code shows. */
KJIT_API kjit_direction kjit_param_direction(const kjit_param *param);

/** kjit_param_flags(): the contract or `const` gives its direction. */
#define KJIT_PARAM_STATED 1u
/** It has a shape, which may have rank 0. */
#define KJIT_PARAM_SHAPED 2u
/** Its first extent is a minimum, as in `float v[static 4]`. */
#define KJIT_PARAM_MINIMUM 4u
/** If it is left out, kjit tries to solve it from the arrays, or fills it. */
#define KJIT_PARAM_INFERRED 8u
/** If it is left out, kjit allocates it. */
#define KJIT_PARAM_ALLOCATED 16u
/** It may be null, and is if it is left out. */
#define KJIT_PARAM_OPTIONAL 32u
/** It is an integer of a stride, and of no shape. */
#define KJIT_PARAM_STRIDE 64u
/** It points to OpenCL local memory, and takes a KJIT_ARG_LOCAL. */
#define KJIT_PARAM_LOCAL 128u
/** The kernel is specialised for one value of it. */
#define KJIT_PARAM_FIXED 256u

KJIT_API uint32_t kjit_param_flags(const kjit_param *param);
/** The number of its extents: 2 for `double a[n][4]`. */
KJIT_API size_t kjit_param_rank(const kjit_param *param);
/** An extent as an expression, "n + 2"; "_" for any; NULL past the rank. */
KJIT_API const char *kjit_param_extent(const kjit_param *param, size_t axis);
/** A stride in elements, likewise. NULL if the contract gives none. */
KJIT_API const char *kjit_param_stride(const kjit_param *param, size_t axis);

KJIT_END_C

#endif /* KJIT_C_KERNEL_H */
