/*===- job.h - Compiles in the background -------------------------*- C -*-===*/
#ifndef KJIT_C_JOB_H
#define KJIT_C_JOB_H

#include "kjit/c/session.h"

KJIT_BEGIN_C

/** Reference counted. */
typedef struct kjit_job kjit_job;

/**
 * Starts kjit_compile() on a thread of the session's, where the module's
 * constructors run too. It copies all that it is given, and takes this thread's
 * CUDA context. Whatever goes wrong is reported by kjit_job_wait(). Release it.
 */
KJIT_API kjit_status kjit_compile_async(kjit_session *session,
                                        const kjit_source *sources,
                                        size_t num_sources,
                                        const kjit_compile_options *options,
                                        kjit_job **out);

/** The arguments of one kjit_compile(). */
typedef struct kjit_request {
  const kjit_source *sources;
  size_t num_sources;
  const kjit_compile_options *options;
} kjit_request;

/**
 * Compiles each request to a module of its own, on all the session's threads,
 * and returns when all are done. `out` gets a job for each. Release them.
 */
KJIT_API kjit_status kjit_compile_batch(kjit_session *session,
                                        const kjit_request *requests,
                                        size_t count, kjit_job **out);

KJIT_API void kjit_job_retain(kjit_job *job);
/** Does not wait. A job that has not started is dropped. */
KJIT_API void kjit_job_release(kjit_job *job);
KJIT_API bool kjit_job_is_done(kjit_job *job);
/**
 * Waits, then gives the module or fails as the compile has, each time that it
 * is called. A job that has not started runs on this thread. Release the
 * module.
 */
KJIT_API kjit_status kjit_job_wait(kjit_job *job, kjit_module **out);

KJIT_END_C

#endif /* KJIT_C_JOB_H */
