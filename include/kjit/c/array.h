/*===- array.h - Typed memory on any device -----------------------*- C -*-===*/
#ifndef KJIT_C_ARRAY_H
#define KJIT_C_ARRAY_H

#include "kjit/c/argument.h"

KJIT_BEGIN_C

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/**
 * Allocates zeros from the pool of `device`; NULL is the host. `strides` are in
 * bytes, or NULL for C order. Release it.
 */
KJIT_API kjit_status kjit_array_create(kjit_device *device,
                                       const kjit_dtype *type, size_t rank,
                                       const int64_t *shape,
                                       const int64_t *strides,
                                       kjit_array **out);

/**
 * Borrows the host array, or the array on `device`, that `memory` describes.
 * If this succeeds, `release(owner)` is called once, on any thread, when the
 * array is released and the work on it is done. `release` may be NULL.
 */
KJIT_API kjit_status kjit_array_wrap(kjit_device *device,
                                     const kjit_arg *memory,
                                     void (*release)(void *owner), void *owner,
                                     kjit_array **out);

KJIT_API void kjit_array_retain(kjit_array *array);
/** Does not wait: its memory stays until the work on it is done. */
KJIT_API void kjit_array_release(kjit_array *array);

/**
 * Describes it as a host or device array that has `count` and `strides` too.
 * With rank 0 it holds one element.
 */
KJIT_API const kjit_arg *kjit_array_layout(const kjit_array *array);
/** Borrowed. */
KJIT_API kjit_device *kjit_array_device(const kjit_array *array);
/** Waits for the work that kjit has enqueued on it. */
KJIT_API kjit_status kjit_array_wait(kjit_array *array);

KJIT_END_C

#endif /* KJIT_C_ARRAY_H */
