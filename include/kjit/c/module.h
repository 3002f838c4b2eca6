/*===- module.h - Modules and their globals -----------------------*- C -*-===*/
#ifndef KJIT_C_MODULE_H
#define KJIT_C_MODULE_H

#include "kjit/c/argument.h"

KJIT_BEGIN_C

KJIT_API void kjit_module_retain(kjit_module *module);
/** The last release, of it or its kernels, runs its destructors. */
KJIT_API void kjit_module_release(kjit_module *module);

/** The device as it was asked for, or as the language implied it. */
KJIT_API const char *kjit_module_device_name(const kjit_module *module);
/** Whether it was compiled with KJIT_COMPILE_CHECK. */
KJIT_API bool kjit_module_is_checked(const kjit_module *module);

/** The warnings of the compile, with their notes. */
KJIT_API const kjit_diagnostics *
kjit_module_diagnostics(const kjit_module *module);
/** The IR or assembly that the compile asked for; otherwise "". */
KJIT_API const char *kjit_module_text(const kjit_module *module);

KJIT_API size_t kjit_module_num_kernels(const kjit_module *module);
/** Gives a kernel, in source order. Release it. */
KJIT_API kjit_status kjit_module_kernel(kjit_module *module, size_t index,
                                        kjit_kernel **out);
/**
 * Finds a kernel by its source name. The namespace and the parameter types, as
 * in `ns::f(int)`, are needed only to tell kernels apart. Release it.
 */
KJIT_API kjit_status kjit_module_find_kernel(kjit_module *module,
                                             const char *name,
                                             kjit_kernel **out);

KJIT_API size_t kjit_module_num_globals(const kjit_module *module);
/** NULL if `index` is out of range. */
KJIT_API const kjit_global *kjit_module_global(const kjit_module *module,
                                               size_t index);
KJIT_API kjit_status kjit_module_find_global(const kjit_module *module,
                                             const char *name,
                                             const kjit_global **out);

/**
 * Gives the value of a macro, enumerator or constant that the compile's
 * `constants` named, as a KJIT_ARG_VALUE_AT. On the CPU, the name of a function
 * gives a KJIT_ARG_POINTER to it.
 */
KJIT_API kjit_status kjit_module_find_constant(const kjit_module *module,
                                               const char *name, kjit_arg *out);

/*===- Globals ------------------------------------------------------------===*/

KJIT_API const char *kjit_global_name(const kjit_global *global);
KJIT_API const kjit_type *kjit_global_type(const kjit_global *global);
/** Its address in the memory of the module's device; NULL if not loaded. */
KJIT_API void *kjit_global_address(const kjit_global *global);
/** Sets it, checked like an argument. An array sets its first elements. */
KJIT_API kjit_status kjit_global_write(const kjit_global *global,
                                       const kjit_arg *value);
/** Reads its first `count` elements. What is not an array has one. */
KJIT_API kjit_status kjit_global_read(const kjit_global *global,
                                      const kjit_dtype *type, void *out,
                                      size_t count);

KJIT_END_C

#endif /* KJIT_C_MODULE_H */
