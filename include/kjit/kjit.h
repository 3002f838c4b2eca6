/*===- kjit.h - The kjit C ABI ------------------------------------*- C -*-===*/
/**
 * \file
 * Compiles C, C++ and CUDA kernels in memory and calls them with checked
 * arguments.
 *
 * - A function that can fail returns a kjit_status, and leaves its outputs
 *   untouched when it does. kjit_error_message() then says why.
 * - Sessions, modules and kernels are reference counted. Everything else that
 *   kjit returns is borrowed, and lives as long as the object it came from.
 * - Every function may be called from any thread, on any object, at any time.
 * - The ABI only grows. A struct that starts with `struct_size` may gain
 *   fields: zero it, then set that field to its `sizeof`.
 */
#ifndef KJIT_KJIT_H
#define KJIT_KJIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KJIT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kjit_session kjit_session;
typedef struct kjit_module kjit_module;
typedef struct kjit_kernel kjit_kernel;
typedef struct kjit_param kjit_param;
typedef struct kjit_global kjit_global;
typedef struct kjit_type kjit_type;
typedef struct kjit_field kjit_field;
typedef struct kjit_diagnostics kjit_diagnostics;

/** The library's version, as "MAJOR.MINOR.PATCH". */
KJIT_API const char *kjit_version(void);

/*===- Errors and diagnostics ---------------------------------------------===*/

typedef enum kjit_status {
  KJIT_OK = 0,
  /** A bad option or flag, or a name that the module does not have. */
  KJIT_ERROR_USAGE = 1,
  /** A value or a launch geometry was refused. Nothing has run. */
  KJIT_ERROR_ARGUMENT = 2,
  KJIT_ERROR_COMPILE = 3,
  KJIT_ERROR_LINK = 4,
  /** The device is absent, or it failed, or the kernel faulted on it. */
  KJIT_ERROR_DEVICE = 5
} kjit_status;

/** Why this thread's latest failing call failed. Valid until its next one. */
KJIT_API const char *kjit_error_message(void);

/** The compiler's diagnostics behind kjit_error_message(); often empty. */
KJIT_API const kjit_diagnostics *kjit_error_diagnostics(void);

typedef enum kjit_severity {
  KJIT_SEVERITY_NOTE = 0,
  KJIT_SEVERITY_WARNING = 1,
  KJIT_SEVERITY_ERROR = 2
} kjit_severity;

typedef struct kjit_diagnostic {
  size_t struct_size;
  kjit_severity severity;
  uint32_t line;       /**< From 1; 0 if there is no location. */
  uint32_t column;     /**< From 1; 0 if there is no location. */
  const char *file;    /**< Empty if there is no location. */
  const char *message; /**< The bare sentence. */
  const char *option;  /**< The flag behind a warning, as "-Wshadow", or "". */
  const char *text;    /**< As Clang prints it, with source line and caret. */
} kjit_diagnostic;

KJIT_API size_t kjit_diagnostics_count(const kjit_diagnostics *diagnostics);
KJIT_API kjit_status kjit_diagnostics_get(const kjit_diagnostics *diagnostics,
                                          size_t index, kjit_diagnostic *out);

/*===- The caller's types and values --------------------------------------===*/

typedef enum kjit_type_kind {
  KJIT_TYPE_VOID = 0,
  KJIT_TYPE_BOOL = 1,
  KJIT_TYPE_CHAR = 2, /**< Plain `char`; matches either sign in an array. */
  KJIT_TYPE_INT = 3,
  KJIT_TYPE_UINT = 4,
  KJIT_TYPE_FLOAT = 5,       /**< IEEE 754 binary, of 2, 4, 8 or 16 bytes. */
  KJIT_TYPE_BFLOAT = 6,      /**< bfloat16. */
  KJIT_TYPE_LONG_DOUBLE = 7, /**< x87 extended precision, in 16 bytes. */
  KJIT_TYPE_COMPLEX = 8,     /**< Two of half, float, double or long double. */
  KJIT_TYPE_ENUM = 9, /**< A kjit_dtype gives its integer type instead. */
  KJIT_TYPE_VECTOR = 10,
  KJIT_TYPE_POINTER = 11, /**< C++ references too. */
  KJIT_TYPE_ARRAY = 12,
  KJIT_TYPE_STRUCT = 13,
  KJIT_TYPE_UNION = 14,
  KJIT_TYPE_FUNCTION = 15,
  /** Incomplete, or not copyable as bytes. It passes by pointer only. */
  KJIT_TYPE_OPAQUE = 16
} kjit_type_kind;

/** kjit_dtype::flags */
#define KJIT_DTYPE_CONST 1u    /**< Memory of this type must not be written. */
#define KJIT_DTYPE_ANY_SIGN 2u /**< In memory it matches either sign. */
#define KJIT_DTYPE_VARIADIC 4u /**< The function's parameters end in `...`. */

/** A type as the caller states it, to be checked against the kernel's. */
typedef struct kjit_dtype {
  uint8_t kind; /**< A kjit_type_kind. */
  uint8_t flags;
  uint8_t bits; /**< Width of a bit-field or `_BitInt`; otherwise 0. */
  uint8_t num_parts;
  uint32_t size; /**< In bytes; 0 if unknown. */
  /**
   * What the type is made of. Whatever is left out is not checked.
   * - pointer: the pointee
   * - function: the result, then the parameters
   * - struct, array, vector: its first real scalars, with nesting flattened
   */
  const struct kjit_dtype *parts;
} kjit_dtype;

typedef enum kjit_arg_kind {
  /** A value of at most 8 bytes, held in `value`. */
  KJIT_ARG_VALUE = 0,
  /** A value of any size, at `value.pointer`. */
  KJIT_ARG_VALUE_AT = 1,
  /** `count` elements in host memory. A GPU works on a copy. */
  KJIT_ARG_HOST_ARRAY = 2,
  /** `count` elements in the memory of the kernel's GPU. */
  KJIT_ARG_DEVICE_ARRAY = 3,
  /** An address to pass as it is, if the kernel's device can reach it. */
  KJIT_ARG_POINTER = 4
} kjit_arg_kind;

/** One argument. `kjit/args.h` has a function that makes each common kind. */
typedef struct kjit_arg {
  /** Of the value, of an array's elements, or of a pointer's pointee. */
  kjit_dtype type;
  uint32_t kind;     /**< A kjit_arg_kind. */
  uint32_t reserved; /**< 0. */
  union {
    uint64_t u64;
    int64_t i64;
    double f64;
    float f32;
    void *pointer;
  } value;
  size_t count;
} kjit_arg;

/**
 * Converts `count` values by the rules for arguments: a number must fit, though
 * a float may round; a float never becomes an integer, nor a complex number a
 * real one; other types must match. The buffers need no alignment.
 */
KJIT_API kjit_status kjit_convert(const kjit_dtype *to, void *out,
                                  const kjit_dtype *from, const void *in,
                                  size_t count);

/**
 * Reads a number such as `3`, `-2.5e3`, `0x10`, `true`, `inf` or `1+2i`, in no
 * locale. An integer type takes any spelling of a whole number that fits.
 */
KJIT_API kjit_status kjit_parse_number(const kjit_dtype *type, void *out,
                                       const char *text, size_t length);

/** Room for any number that kjit_format_number() writes, with its NUL. */
#define KJIT_NUMBER_SIZE 128

/** Writes the shortest text that kjit_parse_number() reads back as `value`. */
KJIT_API kjit_status kjit_format_number(const kjit_dtype *type,
                                        const void *value,
                                        char text[KJIT_NUMBER_SIZE]);

/*===- Sessions -----------------------------------------------------------===*/

/** A session keeps what compiles share. Its modules may outlive it. */
KJIT_API kjit_status kjit_session_create(kjit_session **out);
KJIT_API void kjit_session_retain(kjit_session *session);
KJIT_API void kjit_session_release(kjit_session *session);

typedef struct kjit_device_info {
  size_t struct_size;
  const char *name;        /**< The spelling for a compile: "cuda:0". */
  const char *description; /**< "NVIDIA H200" */
  const char *arch;        /**< "znver3", "sm_90" */
} kjit_device_info;

/** Counts the devices present. This starts every driver that is installed. */
KJIT_API size_t kjit_session_num_devices(kjit_session *session);
KJIT_API kjit_status kjit_session_device(kjit_session *session, size_t index,
                                         kjit_device_info *out);

/*===- Compiling ----------------------------------------------------------===*/

typedef struct kjit_source {
  /**
   * Names the text in diagnostics, and may be NULL. A source's extension gives
   * its language, and `#include "..."` starts from its folder. A header is
   * included by this name.
   */
  const char *name;
  const char *text;
  size_t length;
} kjit_source;

typedef struct kjit_symbol {
  const char *name;
  void *address;
} kjit_symbol;

/** How far a compile goes. Only a callable module is linked and loaded. */
typedef enum kjit_output {
  KJIT_OUTPUT_CALLABLE = 0,
  KJIT_OUTPUT_SIGNATURES = 1, /**< Needs no device. */
  KJIT_OUTPUT_IR = 2,         /**< Optimised LLVM IR. */
  KJIT_OUTPUT_ASM = 3,        /**< The device's assembly. */
  KJIT_OUTPUT_PTX = 4         /**< The same, but only for CUDA. */
} kjit_output;

typedef struct kjit_compile_options {
  size_t struct_size;
  /** "cpu" or "cuda[:N]". NULL for the language's own device. */
  const char *device;
  /** "c", "c++" or "cuda". NULL to go by extension, then by device. */
  const char *lang;
  /** A GPU architecture such as "sm_90". NULL for the device's. */
  const char *arch;
  kjit_output output;
  /** Compiler and linker flags, as a C compiler takes them. */
  const char *const *flags;
  size_t num_flags;
  /** Headers in memory. They are found before any on disk. */
  const kjit_source *headers;
  size_t num_headers;
  /**
   * The functions to compile, with what they reach. These may be static or
   * inline, an overload (`f(int)`) or a template instance (`sum<float, 4>`).
   * With none, every `__global__` function, or in C and C++ every non-static
   * function that the sources define.
   */
  const char *const *kernels;
  size_t num_kernels;
  /** Static variables to keep reachable by name. Other names are ignored. */
  const char *const *globals;
  size_t num_globals;
  /** Names for kjit_module_find_constant(). Unknown ones are ignored. */
  const char *const *constants;
  size_t num_constants;
  /** Functions and variables of the host for CPU code to link against. */
  const kjit_symbol *symbols;
  size_t num_symbols;
  /** CPU modules to link against. The new module keeps them alive. */
  kjit_module *const *imports;
  size_t num_imports;
} kjit_compile_options;

/**
 * Compiles `sources` into one module, links it and runs its static
 * constructors. `options` may be NULL.
 */
KJIT_API kjit_status kjit_compile(kjit_session *session,
                                  const kjit_source *sources,
                                  size_t num_sources,
                                  const kjit_compile_options *options,
                                  kjit_module **out);

/*===- Modules ------------------------------------------------------------===*/

KJIT_API void kjit_module_retain(kjit_module *module);
/** The last release, of it or its kernels, runs its destructors. */
KJIT_API void kjit_module_release(kjit_module *module);

/** The device as it was asked for, or as the language implied it. */
KJIT_API const char *kjit_module_device(const kjit_module *module);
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

/*===- Kernels ------------------------------------------------------------===*/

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

/** Extents in x, y and z. Those past `rank` are 1; rank 0 means not given. */
typedef struct kjit_dims {
  size_t rank;
  int64_t extent[3];
} kjit_dims;

/** kjit_launch::flags: wait for the kernel, even with device arrays alone. */
#define KJIT_LAUNCH_WAIT 1u
/**
 * kjit_launch::flags: put margins around a GPU's copies of host arrays, and
 * fail if the kernel writes to one. On the CPU, flags do nothing.
 */
#define KJIT_LAUNCH_GUARD 2u

typedef struct kjit_launch {
  size_t struct_size;
  kjit_dims grid;  /**< Blocks. Give this or `size`. */
  kjit_dims size;  /**< Threads, rounded up to whole blocks. */
  kjit_dims block; /**< Threads a block. By default kjit chooses. */
  size_t shared;   /**< Bytes of dynamic shared memory. */
  uint64_t flags;
} kjit_launch;

/**
 * Checks the arguments, then runs the kernel. A GPU kernel needs `launch`. It
 * is only enqueued, on the legacy default stream, if it gets a device array or
 * a non-null pointer, and no host array; any other call returns with its
 * results. `result` takes the return value and must match `result_type`. Both
 * may be NULL.
 */
KJIT_API kjit_status kjit_kernel_call(const kjit_kernel *kernel,
                                      const kjit_arg *args, size_t num_args,
                                      const kjit_launch *launch,
                                      const kjit_dtype *result_type,
                                      void *result);

/**
 * Gives a CPU kernel's address, if it may be called as the function `type`.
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

typedef enum kjit_direction {
  KJIT_DIRECTION_NONE = 0, /**< Not a pointer to data. */
  KJIT_DIRECTION_IN = 1,
  KJIT_DIRECTION_OUT = 2,
  KJIT_DIRECTION_INOUT = 3
} kjit_direction;

/** "" if it has none. */
KJIT_API const char *kjit_param_name(const kjit_param *param);
/** An array parameter has the pointer type that it decays to. */
KJIT_API const kjit_type *kjit_param_type(const kjit_param *param);
KJIT_API kjit_direction kjit_param_direction(const kjit_param *param);
/** The number of extents it is declared with: 2 for `double a[n][4]`. */
KJIT_API size_t kjit_param_rank(const kjit_param *param);
/** An extent as an expression, "n" or "4"; "" for `[]`; NULL past the rank. */
KJIT_API const char *kjit_param_extent(const kjit_param *param, size_t axis);

/*===- The kernel's types -------------------------------------------------===*/

typedef enum kjit_address_space {
  KJIT_SPACE_GENERIC = 0,
  KJIT_SPACE_GLOBAL = 1,
  KJIT_SPACE_CONSTANT = 2,
  KJIT_SPACE_SHARED = 3
} kjit_address_space;

/** kjit_type_qualifiers() */
#define KJIT_QUALIFIER_CONST 1u
#define KJIT_QUALIFIER_VOLATILE 2u
#define KJIT_QUALIFIER_RESTRICT 4u
#define KJIT_QUALIFIER_REFERENCE 8u /**< The pointer is a C++ reference. */

/**
 * `std::complex` counts as complex, CUDA's `float4` and its kin as vectors, and
 * `__half` and `__nv_bfloat16` as floats.
 */
KJIT_API kjit_type_kind kjit_type_get_kind(const kjit_type *type);
/** With typedefs resolved: "const unsigned long *". */
KJIT_API const char *kjit_type_name(const kjit_type *type);
/** In bytes; 0 if it is not known at compile time. */
KJIT_API size_t kjit_type_size(const kjit_type *type);
KJIT_API size_t kjit_type_align(const kjit_type *type);
KJIT_API uint32_t kjit_type_qualifiers(const kjit_type *type);
KJIT_API kjit_address_space kjit_type_address_space(const kjit_type *type);
/**
 * What a pointer points to; the element of an array, vector or complex number;
 * an enum's integer type; a function's result. Otherwise NULL.
 */
KJIT_API const kjit_type *kjit_type_element(const kjit_type *type);
/** The elements of an array or vector; 0 if not known at compile time. */
KJIT_API size_t kjit_type_count(const kjit_type *type);
/** Describes values of this very type. An enum gives its integer type. */
KJIT_API const kjit_dtype *kjit_type_dtype(const kjit_type *type);

/**
 * Counts the members of a struct or union, with inherited ones first, or the
 * parameters of a function.
 */
KJIT_API size_t kjit_type_num_fields(const kjit_type *type);
/** NULL if `index` is out of range. */
KJIT_API const kjit_field *kjit_type_field(const kjit_type *type, size_t index);

/** "" for an anonymous struct or union. */
KJIT_API const char *kjit_field_name(const kjit_field *field);
KJIT_API const kjit_type *kjit_field_type(const kjit_field *field);
/** From the start of the struct, in bits. */
KJIT_API size_t kjit_field_bit_offset(const kjit_field *field);
/** 0 unless it is a bit-field. */
KJIT_API size_t kjit_field_bit_width(const kjit_field *field);

KJIT_API size_t kjit_type_num_enumerators(const kjit_type *type);
/** NULL if `index` is out of range. */
KJIT_API const char *kjit_type_enumerator_name(const kjit_type *type,
                                               size_t index);
/** To be read as unsigned if the enum's integer type is. */
KJIT_API int64_t kjit_type_enumerator_value(const kjit_type *type,
                                            size_t index);

#ifdef __cplusplus
} /* extern "C" */
#endif

#include "kjit/args.h"

#endif /* KJIT_KJIT_H */
