//===- OptionsTest.cpp - The command line ---------------------------------===//
#include "Options.h"

#include "Failure.h"
#include "gmock/gmock.h"

using namespace kjit::run;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

std::string refusal(llvm::ArrayRef<const char *> Words) {
  try {
    parseOptions(Words);
    return "accepted";
  } catch (const Failure &Failed) {
    return Failed.what();
  }
}

TEST(Options, SortsWords) {
  const Options Opts = parseOptions(
      {"a.c", "-I", "my dir", "-DN=4", "libx.so.1", "--args", "-1", "-.5",
       "-inf", "x.c", "--kernel=f", "2", "b.c", "-lm", "--", "--json", "-v"});
  EXPECT_THAT(Opts.Sources, ElementsAre("a.c", "b.c"));
  EXPECT_THAT(Opts.Compile.flags,
              ElementsAre("-I", "my dir", "-DN=4", "libx.so.1", "-lm"));
  EXPECT_THAT(Opts.Compile.kernels, ElementsAre("f"));
  EXPECT_THAT(Opts.Values,
              ElementsAre("-1", "-.5", "-inf", "x.c", "2", "--json", "-v"));
}

TEST(Options, TellsFilesFromNumbers) {
  const Options Opts = parseOptions({"1.txt", "2mm.c", "3", "--std=c11"});
  EXPECT_THAT(Opts.Sources, ElementsAre("1.txt", "2mm.c"));
  EXPECT_THAT(Opts.Values, ElementsAre("3"));
  EXPECT_THAT(Opts.Compile.flags, ElementsAre("--std=c11"));
}

TEST(Options, ReadsNumbersAndAssignments) {
  const Options Opts = parseOptions({"-", "--size", "1e3,2", "--shared=0x100",
                                     "--seed", "18446744073709551615",
                                     "--expect=s={a=1}", "--atol", "0.5"});
  const kjit_launch &How = *Opts.Geometry.handle();
  EXPECT_EQ(How.size.rank, 2u);
  EXPECT_THAT(llvm::ArrayRef(How.size.extent, 2).vec(), ElementsAre(1000, 2));
  EXPECT_EQ(How.shared, 256u);
  EXPECT_EQ(Opts.Seed, UINT64_MAX);
  EXPECT_EQ(Opts.Expectations.at(0).Name, "s");
  EXPECT_EQ(Opts.Expectations.at(0).Value, "{a=1}");
  EXPECT_EQ(Opts.Allowed.Absolute, 0.5);
}

TEST(Options, ContractsAreForTheNamedKernel) {
  const Options Opts = parseOptions(
      {"a.c", "--contract", "in(x)", "--contract=out(y)", "--kernel", "f"});
  EXPECT_THAT(Opts.Compile.contracts,
              ElementsAre(testing::FieldsAre("f", "in(x)"),
                          testing::FieldsAre("f", "out(y)")));
}

TEST(Options, NamesWhatIsWrong) {
  EXPECT_THAT(refusal({"a.c", "--fill", "zeros:4"}), HasSubstr("no shape"));
  EXPECT_THAT(refusal({"a.c", "--fill", "3"}), HasSubstr("--fill takes"));
  EXPECT_THAT(refusal({}), HasSubstr("no source file"));
  EXPECT_THAT(refusal({"a.c", "--kernal", "f"}), HasSubstr("mean '--kernel'"));
  EXPECT_THAT(refusal({"a.c", "-lang", "c"}), HasSubstr("mean '--lang'"));
  EXPECT_THAT(refusal({"a.c", "--frobnicate"}), HasSubstr("'--frobnicate'"));
  EXPECT_EQ(refusal({"a.c", "--kernel", "--json"}), "--kernel needs a name");
  EXPECT_EQ(refusal({"a.c", "-I"}), "-I needs a value");
  EXPECT_EQ(refusal({"a.c", "--json=1"}), "--json takes no value");
  EXPECT_THAT(refusal({"a.c", "--grid", "1,2,3,4"}), HasSubstr("4 extents"));
  EXPECT_THAT(refusal({"a.c", "--grid", "1,"}), HasSubstr("--grid takes"));
  EXPECT_THAT(refusal({"a.c", "--size", "-1"}), HasSubstr("zero or more"));
  EXPECT_THAT(refusal({"a.c", "--rtol", "nan"}), HasSubstr("zero or more"));
  EXPECT_THAT(refusal({"a.c", "--timeout", "-1"}), HasSubstr("of seconds"));
  EXPECT_THAT(refusal({"a.c", "--save", "y"}), HasSubstr("NAME=FILE"));
  EXPECT_THAT(refusal({"a.c", "--emit", "obj"}), HasSubstr("ir, asm or ptx"));
  EXPECT_THAT(refusal({"a.c", "--describe", "--emit=ir"}),
              HasSubstr("only one"));
  EXPECT_THAT(refusal({"-", "-"}), HasSubstr("only once"));
}

TEST(Options, JSONAfterTheDashesIsAValue) {
  EXPECT_TRUE(asksForJSON({"--wrong", "--json"}));
  EXPECT_FALSE(asksForJSON({"a.c", "--", "--json"}));
}

} // namespace
