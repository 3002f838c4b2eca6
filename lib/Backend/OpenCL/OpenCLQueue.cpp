//===- OpenCLQueue.cpp - A cl_command_queue as a Queue --------------------===//

#include "Backend/OpenCL/OpenCLQueue.h"
#include "Backend/OpenCL/Addresses.h"
#include "Backend/OpenCL/OpenCLEvent.h"
#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemAlloc.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

/// Up to this size, copying what is to be written costs less than waiting.
static constexpr size_t SmallWrite = 64 << 10;

namespace {

class OpenCLQueue : public Queue {
public:
  OpenCLQueue(Context &In, Ref<Commands> Over, bool IsDefault)
      : Queue(In, Over.get(), IsDefault), In(In), On(std::move(Over)) {}
  ~OpenCLQueue() override { On->close(); }

private:
  void *native() const override { return On->handle(); }

  Error write(void *To, const void *From, Rows Bytes) override;
  Error read(void *To, const void *From, Rows Bytes) override;
  Error copy(void *To, const void *From, Rows Bytes) override;
  Error zero(void *To, size_t Bytes) override;

  Error waitFor(Event &Before) override;
  Expected<Ref<Event>> record(function_ref<Error()> Work) override;
  Error finish(const Twine &What) override;

  Status writeCopy(Location To, const void *From, size_t Bytes);
  /// Waits for a copy with the host, of which some rows may be under way even
  /// if it has failed.
  Status await(Status Enqueued);
  Error conclude(Status Result, const char *What) const {
    return check(Result, "cannot " + Twine(What) + " '" + In.name() + "'");
  }

  Context &In;
  Ref<Commands> On;
};

/// Where a rectangle starts in a buffer.
struct Corner {
  Corner(size_t Offset, size_t Pitch) : At{Offset % Pitch, Offset / Pitch, 0} {}
  operator const size_t *() const { return At; }

  size_t At[3];
};

} // namespace

static constexpr size_t Zeros[3] = {};

/// Copies with \p Rectangle, which takes the extents, or else with \p Run,
/// which takes the offsets of the target and the source and a size.
template <typename RectangleFn, typename RunFn>
static Status copyRows(Rows Bytes, RectangleFn Rectangle, RunFn Run) {
  if (Bytes.isContiguous())
    return Run(0, 0, Bytes.Width * Bytes.Count);
  const size_t Region[] = {Bytes.Width, Bytes.Count, 1};
  Status Result = Rectangle(Region);
  // Within one buffer the pitches must be equal, and platforms differ on rows
  // that interleave or that start late in a pitch.
  if (Result != Status::InvalidValue && Result != Status::CopyOverlap)
    return Result;
  Result = Status::Success;
  for (size_t Row = 0; Row != Bytes.Count && Result == Status::Success; ++Row)
    Result = Run(Row * Bytes.ToPitch, Row * Bytes.FromPitch, Bytes.Width);
  return Result;
}

Status OpenCLQueue::await(Status Enqueued) {
  Status Waited = On->finish();
  In.sweep();
  return Enqueued == Status::Success ? Waited : Enqueued;
}

Status OpenCLQueue::writeCopy(Location To, const void *From, size_t Bytes) {
  void *Copy = std::memcpy(safe_malloc(Bytes), From, Bytes);
  CLEvent Written = nullptr;
  Status Result = On->enqueue([&](CLQueue Q) {
    return CL.clEnqueueWriteBuffer(Q, To.Buffer, false, To.Offset, Bytes, Copy,
                                   0, nullptr, &Written);
  });
  Owned<CLEvent> Held(Written);
  auto Free = [](CLEvent, int32_t, void *Memory) { std::free(Memory); };
  if (Held &&
      CL.clSetEventCallback(Written, Complete, Free, Copy) == Status::Success)
    return Result;
  Result = await(Result);
  std::free(Copy);
  return Result;
}

Error OpenCLQueue::write(void *To, const void *From, Rows Bytes) {
  if (Bytes.isEmpty())
    return Error::success();
  Location At = locate(To, In.handle());
  size_t Total = Bytes.Width * Bytes.Count;
  if (Bytes.isContiguous() && Total <= SmallWrite)
    return conclude(writeCopy(At, From, Total), "copy to");
  Status Result = On->enqueue([&](CLQueue Q) {
    return copyRows(
        Bytes,
        [&](const size_t *Region) {
          return CL.clEnqueueWriteBufferRect(
              Q, At.Buffer, false, Corner(At.Offset, Bytes.ToPitch), Zeros,
              Region, Bytes.ToPitch, 0, Bytes.FromPitch, 0, From, 0, nullptr,
              nullptr);
        },
        [&](size_t Target, size_t Source, size_t Size) {
          return CL.clEnqueueWriteBuffer(
              Q, At.Buffer, false, At.Offset + Target, Size,
              static_cast<const char *>(From) + Source, 0, nullptr, nullptr);
        });
  });
  return conclude(await(Result), "copy to");
}

Error OpenCLQueue::read(void *To, const void *From, Rows Bytes) {
  if (Bytes.isEmpty())
    return Error::success();
  Location At = locate(From, In.handle());
  Status Result = On->enqueue([&](CLQueue Q) {
    return copyRows(
        Bytes,
        [&](const size_t *Region) {
          return CL.clEnqueueReadBufferRect(
              Q, At.Buffer, true, Corner(At.Offset, Bytes.FromPitch), Zeros,
              Region, Bytes.FromPitch, 0, Bytes.ToPitch, 0, To, 0, nullptr,
              nullptr);
        },
        [&](size_t Target, size_t Source, size_t Size) {
          // Only a read that blocks tells if the work before it has failed.
          return CL.clEnqueueReadBuffer(
              Q, At.Buffer, /*Blocks=*/!Target, At.Offset + Source, Size,
              static_cast<char *>(To) + Target, 0, nullptr, nullptr);
        });
  });
  return conclude(await(Result), "copy from");
}

Error OpenCLQueue::copy(void *To, const void *From, Rows Bytes) {
  if (Bytes.isEmpty())
    return Error::success();
  Location Into = locate(To, In.handle()), OutOf = locate(From, In.handle());
  Status Result = On->enqueue([&](CLQueue Q) {
    return copyRows(
        Bytes,
        [&](const size_t *Region) {
          return CL.clEnqueueCopyBufferRect(
              Q, OutOf.Buffer, Into.Buffer,
              Corner(OutOf.Offset, Bytes.FromPitch),
              Corner(Into.Offset, Bytes.ToPitch), Region, Bytes.FromPitch, 0,
              Bytes.ToPitch, 0, 0, nullptr, nullptr);
        },
        [&](size_t Target, size_t Source, size_t Size) {
          return CL.clEnqueueCopyBuffer(
              Q, OutOf.Buffer, Into.Buffer, OutOf.Offset + Source,
              Into.Offset + Target, Size, 0, nullptr, nullptr);
        });
  });
  return conclude(Result, "copy on");
}

Error OpenCLQueue::zero(void *To, size_t Bytes) {
  if (!Bytes)
    return Error::success();
  Location At = locate(To, In.handle());
  // The pattern must divide both, and a wide one is faster.
  size_t Width = MinAlign(At.Offset | Bytes, 16);
  Status Result = On->enqueue([&](CLQueue Q) {
    return CL.clEnqueueFillBuffer(Q, At.Buffer, Zeros, Width, At.Offset, Bytes,
                                  0, nullptr, nullptr);
  });
  return conclude(Result, "zero memory on");
}

Error OpenCLQueue::waitFor(Event &Before) {
  if (!Before.context().isSameAs(In))
    return Before.wait();
  return conclude(On->waitFor(static_cast<CLEvent>(Before.native())),
                  "wait for an event on");
}

Expected<Ref<Event>> OpenCLQueue::record(function_ref<Error()> Work) {
  assert(!Work && "only a kernel is timed here, and by its own event");
  (void)Work;
  return recordEvent(*this, /*IsKernel=*/false, [&](CLEvent *Out) {
    Status Result = On->enqueue([&](CLQueue Q) {
      return CL.clEnqueueMarkerWithWaitList(Q, 0, nullptr, Out);
    });
    return conclude(Result, "record an event on");
  });
}

Error OpenCLQueue::finish(const Twine &What) {
  Status Result = On->finish();
  In.collect();
  if (Result == Status::Success || Result == Status::Disabled)
    return check(Result, What);
  return fail(
      KJIT_ERROR_DEVICE,
      "{0}: {1}; this is how a fault in a kernel shows, and the context "
      "may stay unusable",
      What, describe(Result));
}

std::unique_ptr<Queue> opencl::makeQueue(Context &In, Owned<CLQueue> Handle,
                                         bool IsDefault) {
  return std::make_unique<OpenCLQueue>(
      In, makeIntrusiveRefCnt<Commands>(std::move(Handle)), IsDefault);
}
