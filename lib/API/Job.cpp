//===- Job.cpp - Compiles in the background -------------------------------===//

#include "API/Session.h"
#include "Support/GatedLock.h"

#include <unistd.h>

using namespace kjit;
using namespace llvm;

namespace {

/// One compile, which whoever comes first runs.
class Task {
public:
  Task(kjit_session &Session, const kjit_request &Request);

  /// Returns at once if another thread has it.
  void run();
  Expected<Ref<kjit_module>> wait();
  bool isDone() {
    GatedLock Lock(Mutex);
    return IsDone;
  }

private:
  void finish(Expected<Ref<kjit_module>> Result);

  Ref<kjit_session> Session;
  BumpPtrAllocator Texts;
  CompileOptions Options;

  std::mutex Mutex;
  /// Where it has been started. In a forked child it has to start again.
  pid_t Process = 0;
  std::shared_future<void> Finished;
  bool IsDone = false;
  Ref<kjit_module> Module;
  Failure Problem;
};

} // namespace

/// The workers hold the task weakly, so that it goes with its last handle.
struct kjit_job : Counted<kjit_job> {
  std::shared_ptr<Task> Work;
};

Task::Task(kjit_session &Session, const kjit_request &Request)
    : Session(&Session) {
  if (Error E = CompileOptions::read(Request).moveInto(Options)) {
    finish(std::move(E));
    return;
  }
  Options.copyTextsTo(Texts);
  // CUDA's context is the calling thread's. A failure shows again in run().
  Destination &To = Options.To;
  if (To.Device.Kind == DeviceKind::CUDA && !To.Context &&
      To.Output == KJIT_OUTPUT_CALLABLE)
    consumeError(Session.openContext(To.Device).moveInto(To.Context));
}

void Task::finish(Expected<Ref<kjit_module>> Result) {
  GatedLock Lock(Mutex);
  if (Error E = std::move(Result).moveInto(Module))
    Problem = Failure::take(std::move(E), KJIT_ERROR_COMPILE);
  IsDone = true;
}

void Task::run() {
  std::promise<void> Own;
  {
    GatedLock Lock(Mutex);
    if (IsDone || std::exchange(Process, getpid()) == getpid())
      return;
    Finished = Own.get_future().share();
  }
  finish(Session->compile(Options));
  Own.set_value();
}

Expected<Ref<kjit_module>> Task::wait() {
  run();
  if (!isDone())
    std::shared_future(Finished).wait();
  if (Module)
    return Module;
  return make_error<Failure>(Problem);
}

static kjit_job *start(kjit_session &Session, const kjit_request &Request) {
  auto *Job = new kjit_job;
  Job->Retain();
  Job->Work = std::make_shared<Task>(Session, Request);
  Session.Background.submit([Work = std::weak_ptr(Job->Work)] {
    if (std::shared_ptr<Task> Wanted = Work.lock())
      Wanted->run();
  });
  return Job;
}

kjit_status kjit_compile_async(kjit_session *Session,
                               const kjit_source *Sources, size_t NumSources,
                               const kjit_compile_options *Options,
                               kjit_job **Out) {
  KJIT_REQUIRE(Session, Out);
  *Out = start(*Session, {Sources, NumSources, Options});
  return KJIT_OK;
}

kjit_status kjit_compile_batch(kjit_session *Session,
                               const kjit_request *Requests, size_t Count,
                               kjit_job **Out) {
  KJIT_REQUIRE(Session);
  if (Count)
    KJIT_REQUIRE(Requests, Out);
  MutableArrayRef Jobs(Out, Count);
  for (auto [Job, Request] : zip_equal(Jobs, ArrayRef(Requests, Count)))
    Job = start(*Session, Request);
  // This thread takes its share first, and only then waits.
  for (kjit_job *Job : Jobs)
    Job->Work->run();
  for (kjit_job *Job : Jobs)
    consumeError(Job->Work->wait().takeError());
  return KJIT_OK;
}

void kjit_job_retain(kjit_job *Job) {
  if (Job)
    Job->Retain();
}

void kjit_job_release(kjit_job *Job) {
  if (Job)
    Job->Release();
}

bool kjit_job_is_done(kjit_job *Job) { return !Job || Job->Work->isDone(); }

kjit_status kjit_job_wait(kjit_job *Job, kjit_module **Out) {
  KJIT_REQUIRE(Job, Out);
  return handOverModule(Job->Work->wait(), Out);
}
