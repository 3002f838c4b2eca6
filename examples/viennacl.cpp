//===- viennacl.cpp - An OpenCL kernel on ViennaCL's vectors --------------===//
/// \file
/// The kernel runs in ViennaCL's context, on its queue and in its buffers.

#include <kjit/kjit.hpp>

#include <viennacl/vector.hpp>
#include <viennacl/vector_proxy.hpp>

#include <cstdio>
#include <numeric>

constexpr const char *Source = R"(
#pragma kjit in(a[n]) out(b[n]) size(n)
kernel void twice(global const double *a, global double *b) {
  size_t i = get_global_id(0);
  b[i] = 2 * a[i];
})";

/// Lets a vector, or a range or slice of one, be an argument.
template <class Vector>
struct kjit::Lender<Vector, std::enable_if_t<std::is_base_of_v<
                                viennacl::vector_base<double>, Vector>>> {
  static Array acquire(const Vector &V, kjit_direction) {
    // An empty vector has no buffer to ask.
    const viennacl::ocl::context &Context =
        V.size() ? V.handle().opencl_handle().context()
                 : viennacl::ocl::current_context();
    const Device On = opencl::device(Context.handle().get(),
                                     Context.get_queue().handle().get());
    // size() leaves out the padding at the end of the buffer.
    return opencl::array<double>(On, V.handle().opencl_handle().get(), V.size(),
                                 V.stride(), V.start());
  }
  static void release(const Vector &, kjit_direction, const Array &) {}
};

static void require(bool Holds, const char *Claim) {
  if (!Holds)
    throw std::runtime_error(std::string("it is not so that ") + Claim);
  std::puts(Claim);
}

/// With its padding.
static std::vector<double> wholeBuffer(const viennacl::vector<double> &V) {
  std::vector<double> Values(V.internal_size());
  viennacl::backend::memory_read(V.handle(), 0, Values.size() * sizeof(double),
                                 Values.data());
  return Values;
}

/// Stops ViennaCL's queue while it lives. Nothing can then be read from its
/// vectors, so a call that copied one to the host would never return.
class StoppedQueue {
public:
  StoppedQueue() {
    viennacl::ocl::context &Context = viennacl::ocl::current_context();
    Gate = clCreateUserEvent(Context.handle().get(), nullptr);
    VIENNACL_ERR_CHECK(clEnqueueBarrierWithWaitList(
        Context.get_queue().handle().get(), 1, &Gate, nullptr));
  }
  ~StoppedQueue() {
    clSetUserEventStatus(Gate, CL_COMPLETE);
    clReleaseEvent(Gate);
  }

private:
  cl_event Gate;
};

int main() try {
  kjit::CompileOptions Options;
  Options.lang = "opencl";
  const kjit::Kernel Twice =
      kjit::Session().compile(Source, Options).kernel("twice");

  constexpr size_t Size = 1000;
  std::vector<double> Values(Size);
  std::iota(Values.begin(), Values.end(), 1);
  viennacl::vector<double> A(Size), B(Size);
  viennacl::fast_copy(Values, A);
  require(B.internal_size() > Size, "the buffers are padded");

  {
    const StoppedQueue Stopped;
    const kjit::Result Call = Twice.run(A, B);
    require(!Call.event().isDone(),
            "the kernel waits on ViennaCL's queue, and nothing was copied");
  }
  std::vector<double> Wanted(B.internal_size());
  for (size_t I = 0; I != Size; ++I)
    Wanted[I] = 2 * Values[I];
  require(wholeBuffer(B) == Wanted, "b = 2 * a");

  Twice(viennacl::project(A, viennacl::range(1, 4)),
        viennacl::project(B, viennacl::range(7, 10)));
  for (size_t I = 0; I != 3; ++I)
    Wanted[7 + I] = 2 * Values[1 + I];
  require(wholeBuffer(B) == Wanted, "b[7:10] = 2 * a[1:4]");
  return 0;
} catch (const std::exception &E) {
  std::fprintf(stderr, "%s\n", E.what());
  return 1;
}
