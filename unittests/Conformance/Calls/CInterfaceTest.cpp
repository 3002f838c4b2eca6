//===- CInterfaceTest.cpp - Calls, as C makes them ------------------------===//

#include "Conformance/Calls/CallTest.h"

using namespace kjit;
using namespace kjit::test;

static Kernel adder() {
  return compileC(R"(
int add(int n, int m, const double a[n][m], double b[n][m]) {
  b[n - 1][m - 1] = a[n - 1][m - 1] + 1;
  return n;
})")
      .kernel("add");
}

TEST(CallsInCTest, ABoundKernelOutlivesWhatItWasMadeFrom) {
  const double A[] = {0, 1, 2, 3, 4, 5};
  kjit_kernel *Bound = nullptr;
  {
    const std::vector<int64_t> Extents = {2, 3};
    const std::string Name = "a";
    const kjit_arg Arg = kjit_arg_named(
        Name.c_str(),
        kjit_arg_shaped(
            kjit_arg_const_array(kjit_dtype_of(KJIT_TYPE_FLOAT, 8), A, 0), 2,
            Extents.data(), nullptr));
    ASSERT_EQ(kjit_kernel_bind(adder().handle(), &Arg, 1, nullptr, &Bound),
              KJIT_OK);
  }
  kjit_result *Made = nullptr;
  ASSERT_EQ(kjit_kernel_run(Bound, nullptr, 0, nullptr, &Made), KJIT_OK);
  kjit_kernel_release(Bound);

  EXPECT_EQ(*static_cast<const int *>(kjit_result_value(Made)), 2);
  ASSERT_EQ(kjit_result_num_outputs(Made), 1u);
  EXPECT_STREQ(kjit_result_output_name(Made, 0), "b");
  EXPECT_EQ(kjit_result_output(Made, 1), nullptr);
  const kjit_arg *B = kjit_array_layout(kjit_result_output(Made, 0));
  EXPECT_EQ(static_cast<const double *>(B->value.pointer)[5], 6);
  kjit_result_release(Made);
}

TEST(CallsInCTest, AnOlderLaunchLacksTheLaterFields) {
  kjit_launch Old;
  std::memset(&Old, 0xff, sizeof Old);
  std::memset(&Old, 0, offsetof(kjit_launch, queue));
  Old.struct_size = offsetof(kjit_launch, queue);
  Old.flags = KJIT_LAUNCH_ALLOCATE_ALL;
  const kjit_arg Sizes[] = {kjit_arg_int(1), kjit_arg_int(2)};
  kjit_plan *Made = nullptr;
  ASSERT_EQ(kjit_kernel_explain(adder().handle(), Sizes, 2, &Old, &Made),
            KJIT_OK);
  const Plan Owner(Made);
  EXPECT_EQ(Owner.find("a").count, 2u);
  ASSERT_EQ(kjit_plan_geometry(Made, &Old), KJIT_OK);
  EXPECT_EQ(Old.flags, KJIT_LAUNCH_ALLOCATE_ALL);
  EXPECT_EQ(Old.num_wait_for, SIZE_MAX);
}

TEST(CallsInCTest, NullHandlesAreErrorsOrEmpty) {
  const Kernel K = adder();
  kjit_result *Made = nullptr;
  kjit_arg Found;
  EXPECT_EQ(kjit_kernel_run(nullptr, nullptr, 0, nullptr, &Made),
            KJIT_ERROR_USAGE);
  EXPECT_EQ(kjit_kernel_run(K.handle(), nullptr, 1, nullptr, &Made),
            KJIT_ERROR_USAGE);
  EXPECT_EQ(kjit_kernel_bind(K.handle(), nullptr, 0, nullptr, nullptr),
            KJIT_ERROR_USAGE);
  EXPECT_EQ(kjit_kernel_explain(K.handle(), nullptr, 0, nullptr, nullptr),
            KJIT_ERROR_USAGE);
  EXPECT_EQ(kjit_plan_find(nullptr, "a", &Found), KJIT_ERROR_USAGE);
  EXPECT_EQ(kjit_result_num_outputs(nullptr), 0u);
  EXPECT_EQ(kjit_result_event(nullptr), nullptr);
  EXPECT_STREQ(kjit_plan_text(nullptr), "");
  EXPECT_REFUSED(K("a"_a = Array()), "kjit_array is null");
  EXPECT_REFUSED(K("a"_a = kjit_arg_list(nullptr, 1)), "null address");
}
