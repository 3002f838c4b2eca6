//===- ImageTest.cpp - The caller's images and samplers -------------------===//

#include "Conformance/OpenCL/OpenCLHarness.h"

using namespace kjit;
using namespace kjit::test;
using opencl::image;
using opencl::sampler;

namespace {

constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;

/// Two pixels wide and, if it has a height, two high. The red of each is ten
/// times its index.
RawBuffer makeImage(const Caller &C, cl_mem_object_type Kind,
                    cl_mem_flags Access) {
  const cl_image_format Format = {CL_RGBA, CL_FLOAT};
  cl_image_desc Sizes{};
  Sizes.image_type = Kind;
  Sizes.image_width = 2;
  Sizes.image_height = Kind == CL_MEM_OBJECT_IMAGE1D ? 0 : 2;
  Sizes.image_depth = Kind == CL_MEM_OBJECT_IMAGE3D ? 2 : 0;
  Floats Pixels(32);
  for (size_t I = 0; I != 8; ++I)
    Pixels[4 * I] = 10.0F * I;
  return create<RawBuffer>(clCreateImage, C.Context.get(),
                           Access | CL_MEM_COPY_HOST_PTR, &Format, &Sizes,
                           Pixels.data());
}

RawSampler makeSampler(const Caller &C, cl_filter_mode Filter) {
  return create<RawSampler>(clCreateSampler, C.Context.get(), CL_FALSE,
                            CL_ADDRESS_CLAMP_TO_EDGE, Filter);
}

class ImageTest : public testing::Test {
protected:
  void SetUp() override {
    if (!deviceInfo<cl_bool>(CL_DEVICE_IMAGE_SUPPORT))
      GTEST_SKIP() << "the device has no images";
    C.emplace();
    Source = makeImage(*C, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY);
    Nearest = makeSampler(*C, CL_FILTER_NEAREST);
  }

  static Kernel kernel(const std::string &Name) {
    static const Module M = load(R"(
#pragma kjit out(*red) size(1)
kernel void pick(read_only image2d_t from, sampler_t how, float x, float y,
                 global float *red) {
  *red = read_imagef(from, how, (float2)(x, y)).x;
}

#pragma kjit out(*red) size(1)
kernel void corner(image3d_t from, global float *red) {
  *red = read_imagef(from, (int4)(1, 1, 1, 0)).x;
}

#pragma kjit size(2, 2)
kernel void flip(read_only image2d_t from, write_only image2d_t to) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at.yx, read_imagef(from, at));
})");
    return M.kernel(Name);
  }

  static float redOf(const Result &R) { return R["red"].toVector<float>()[0]; }

  std::optional<Caller> C;
  RawBuffer Source;
  RawSampler Nearest;
};

TEST_F(ImageTest, TheSignatureSaysWhatTheyAre) {
  const Kernel K = kernel("pick");
  EXPECT_EQ(K.param("from").type().kind(), KJIT_TYPE_IMAGE);
  EXPECT_EQ(K.param("from").type().name(), "read_only image2d_t");
  EXPECT_EQ(K.param("how").type().kind(), KJIT_TYPE_SAMPLER);
  EXPECT_EQ(kernel("flip").param("to").type().name(), "write_only image2d_t");
}

TEST_F(ImageTest, TheyBringTheKernelToTheirContext) {
  const Kernel K = kernel("pick");
  const RawSampler Linear = makeSampler(*C, CL_FILTER_LINEAR);
  EXPECT_EQ(redOf(K.run(image(Source), sampler(Nearest), 0.5, 1.5)), 20);
  EXPECT_EQ(redOf(K.run(image(Source), sampler(Linear), 1, 1)), 15);
  EXPECT_EQ(redOf(K.bind(image(Source), sampler(Nearest)).run(1.5, 1.5)), 30);

  const RawBuffer Cube =
      makeImage(*C, CL_MEM_OBJECT_IMAGE3D, CL_MEM_READ_WRITE);
  EXPECT_EQ(redOf(kernel("corner").run(image(Cube))), 70);
}

TEST_F(ImageTest, TheyPassBesideAView) {
  const Array Reds = Array::zeros<float>(3, C->device());
  kernel("pick")(image(Source), sampler(Nearest), 1.5, 0.5,
                 Reds.slice(0, 1, 2));
  EXPECT_THAT(Reds.toVector<float>(), ElementsAre(0, 10, 0));
}

TEST_F(ImageTest, AnImageIsWritten) {
  const auto RedsOf = [&](cl_mem Image) {
    const size_t Origin[] = {0, 0, 0}, Region[] = {2, 2, 1};
    Floats Pixels(16);
    checkCL(clEnqueueReadImage(C->Commands, Image, CL_TRUE, Origin, Region, 0,
                               0, Pixels.data(), 0, nullptr, nullptr));
    return Floats{Pixels[0], Pixels[4], Pixels[8], Pixels[12]};
  };
  // With no queue, the caller has nothing to order its own work with.
  for (const Launch &How : {Launch().queue(C->device().queue()), Launch()}) {
    const RawBuffer To =
        makeImage(*C, CL_MEM_OBJECT_IMAGE2D, CL_MEM_WRITE_ONLY);
    kernel("flip").launch(How, image(Source), image(To));
    EXPECT_THAT(RedsOf(To), ElementsAre(0, 20, 10, 30));
  }
}

TEST_F(ImageTest, AnotherKindIsRefused) {
  const Kernel K = kernel("pick");
  const RawBuffer Cube = makeImage(*C, CL_MEM_OBJECT_IMAGE3D, CL_MEM_READ_ONLY),
                  Line = makeImage(*C, CL_MEM_OBJECT_IMAGE1D, CL_MEM_READ_ONLY),
                  Plain = C->buffer(Floats(16));
  Floats Host(16);
  for (const kjit_arg &Wrong : {image(Cube), image(Line), image(Plain),
                                image(nullptr), sampler(Nearest), toArg(Host),
                                toArg(0L), toArg(nullptr), toArg(Source.get())})
    EXPECT_ERROR(K.run(Wrong, sampler(Nearest), 0, 0), Bad, "('from')",
                 "image2d_t");
  for (const kjit_arg &Wrong : {image(Source), sampler(nullptr), toArg(0x12L)})
    EXPECT_ERROR(K.run(image(Source), Wrong, 0, 0), Bad, "('how')",
                 "sampler_t");
  EXPECT_ERROR(K.run(image(Source), sampler(Nearest), image(Source), 0), Bad,
               "('x')");
  EXPECT_ERROR(K.run(image(Source), sampler(Nearest), 0, 0, image(Source)), Bad,
               "('red')");
  EXPECT_ERROR(opencl::array<float>(C->device(), Source, 4), Bad, "image");
}

TEST_F(ImageTest, AnotherAccessIsRefused) {
  const RawBuffer Sink =
      makeImage(*C, CL_MEM_OBJECT_IMAGE2D, CL_MEM_WRITE_ONLY);
  EXPECT_ERROR(kernel("flip")(image(Source), image(Source)), Bad, "('to')",
               "read");
  EXPECT_ERROR(kernel("flip")(image(Sink), image(Sink)), Bad, "('from')",
               "write");
}

TEST_F(ImageTest, AnotherContextIsRefused) {
  const Kernel K = kernel("pick");
  const Caller Other;
  const RawSampler Foreign = makeSampler(Other, CL_FILTER_NEAREST);
  const Array Red = Array::zeros<float>({}, Other.device());
  EXPECT_ERROR(K.run(image(Source), sampler(Foreign), 0, 0), Bad, "'how'",
               "context");
  EXPECT_ERROR(K(image(Source), sampler(Foreign), 0, 0, Red), Bad, "'from'",
               "context");
  EXPECT_ERROR(K.run(Launch().queue(Other.device().queue()), image(Source),
                     sampler(Foreign), 0, 0),
               Bad, "'from'", "context");
}

} // namespace
