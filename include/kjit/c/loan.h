/*===- loan.h - Memory that must be acquired and released ---------*- C -*-===*/
#ifndef KJIT_C_LOAN_H
#define KJIT_C_LOAN_H

#include "kjit/c/argument.h"
#include "kjit/c/type.h"

KJIT_BEGIN_C

/** One use of an object's memory, from `acquire` to `release`. */
typedef struct kjit_lease {
  size_t struct_size;

  /* kjit sets these. */
  void *object;
  /**
   * What the kernel does with the memory. It is OUT only where a contract
   * promises that every element is written, so the old ones are not needed.
   */
  kjit_direction direction;
  /** For `release`: false if the call failed before its kernel, or had none. */
  bool was_used;

  /* `acquire` sets these, which start as zeros. */
  /** A host array, a device array or a kjit_arg_handle(). */
  kjit_arg memory;
  /**
   * Where the object's own work goes; NULL for the queue of the memory's
   * device. The kernel follows the work on it, and by `release` its later work
   * follows the kernel. Borrowed.
   */
  kjit_queue *queue;
  void *state; /**< For `release`. */
} kjit_lease;

/**
 * An object that hands out its memory between two calls, as a PETSc vector
 * does. Each returns NULL, or else why it failed, in a text that stays valid
 * until it is next called on that thread.
 *
 * A call acquires an object once, even if it is passed twice. What has been
 * acquired is always released before the call returns, the last first, and is
 * not among a result's outputs. kjit_kernel_explain() acquires for reading;
 * kjit_kernel_bind() copies this struct and acquires nothing.
 */
typedef struct kjit_loan {
  size_t struct_size;
  void *object;
  const char *(*acquire)(kjit_lease *lease);
  const char *(*release)(kjit_lease *lease);
} kjit_loan;

/**
 * If the argument's `type` is set to that of `*loan->object`, a CPU kernel that
 * takes a pointer to such an object gets `loan->object`, and nothing is
 * acquired. If that type is const, a parameter that is written refuses it.
 */
static inline kjit_arg kjit_arg_loan(const kjit_loan *loan) {
  return kjit_arg_of(KJIT_ARG_LOAN, kjit_dtype_of(KJIT_TYPE_VOID, 0), loan, 0);
}

KJIT_END_C

#endif /* KJIT_C_LOAN_H */
