/*===- opencl.h - The caller's OpenCL objects ---------------------*- C -*-===*/
#ifndef KJIT_C_OPENCL_H
#define KJIT_C_OPENCL_H

#include "kjit/c/argument.h"

KJIT_BEGIN_C

/*
 * OpenCL memory has no address. The one in an array's kjit_arg stands for a
 * buffer and an offset, and means something to kjit alone.
 */

/**
 * Makes a device of the caller's `cl_context` and `cl_command_queue`, and
 * retains both. Work on its arrays goes to that queue. `context` may be NULL
 * for the queue's; with a NULL `queue`, kjit makes one for the context's first
 * device. Release it.
 */
KJIT_API kjit_status kjit_opencl_wrap_device(void *context, void *queue,
                                             kjit_device **out);

/**
 * Makes an array of a part of the caller's `cl_mem`, and retains that. `like`
 * gives the type, and a count or a shape and strides; its kind and address are
 * not used. The element whose indices are 0 is `offset` bytes into the buffer.
 * A CL_MEM_READ_ONLY buffer gives a read-only array. Release it.
 */
KJIT_API kjit_status kjit_opencl_wrap_buffer(kjit_device *device, void *buffer,
                                             size_t offset,
                                             const kjit_arg *like,
                                             kjit_array **out);

/**
 * Gives the `cl_mem` of an array on an OpenCL device, valid while the array is
 * held, and the offset in bytes of the element whose indices are 0. The buffer
 * may be longer than the array, and NULL if that is empty.
 */
KJIT_API kjit_status kjit_opencl_buffer(const kjit_array *array, void **buffer,
                                        size_t *offset);

/** The caller's `cl_mem` for an image parameter. It is not retained. */
static inline kjit_arg kjit_arg_image(void *image) {
  return kjit_arg_small(kjit_dtype_of(KJIT_TYPE_IMAGE, sizeof image), &image);
}

/** The caller's `cl_sampler`. It is not retained. */
static inline kjit_arg kjit_arg_sampler(void *sampler) {
  return kjit_arg_small(kjit_dtype_of(KJIT_TYPE_SAMPLER, sizeof sampler),
                        &sampler);
}

KJIT_END_C

#endif /* KJIT_C_OPENCL_H */
