//===- LimitTest.cpp - The largest sources --------------------------------===//

#include "Conformance/Dialect.h"
#include "Support/Leaks.h"

#include <numeric>

using namespace kjit;
using namespace kjit::test;

namespace {

TEST(LimitTest, ASourceOfTenMegabytesRuns) {
  std::string Source = "static const double table[] = {";
  for (int I = 0; Source.size() < 10 << 20; ++I)
    Source += std::to_string(I) + ".500000000000000000000000000000,\n";
  Source += "}; double k(int i) { return table[i]; }";
  EXPECT_EQ(compileC(Source).kernel("k").call<double>(250'000), 250'000.5);
}

// Unlike a sum of integers, it stays as long as it is.
TEST(LimitTest, AFormulaOf200000TermsRuns) {
  std::string Source = "double k(double x) { return 0";
  for (int I = 1; I <= 100'000; ++I)
    Source += cat(" + x + ", I);
  EXPECT_EQ(compileC(Source + "; }").kernel("k").call<double>(2),
            5'000'250'000);
}

TEST(LimitTest, AThousandParametersArriveInOrder) {
  std::string Source = "KERNEL void k(GLOBAL int *y", Body;
  std::vector<int> Got(999), Want(999);
  std::iota(Want.begin(), Want.end(), 0);
  std::vector<kjit_arg> Args = {toArg(Got)};
  for (int I : Want) {
    Source += cat(", int a", I);
    Body += cat("y[", I, "] = a", I, ";");
    Args.push_back(toArg(I));
  }
  Source += ") {" + Body + "}";
  for (const Dialect *D :
       {&Dialect::C, &Dialect::CUDAOnCPU, &Dialect::OpenCLOnCPU}) {
    std::fill(Got.begin(), Got.end(), -1);
    D->compile(Source, D->options({"-O1"}))
        .kernel("k")
        .runList(Args.data(), Args.size(),
                 D->hasGrid() ? Launch().grid(1).block(1) : Launch());
    EXPECT_EQ(Got, Want) << *D;
  }
}

TEST(LimitTest, WhatIsPastALimitIsRefusedByName) {
  const AllowLeaks Abandoned;
  // Its pages are never touched.
  constexpr size_t Size = (256 << 20) + 1;
  const std::unique_ptr<char[]> Huge(new char[Size]);
  const kjit_source Source = {"k.c", Huge.get(), Size};
  kjit_module *Out = nullptr;
  EXPECT_EQ(kjit_compile(session().handle(), &Source, 1, nullptr, &Out),
            KJIT_ERROR_USAGE);
  EXPECT_TRUE(contains(kjit_error_message(), "the limit is 256 MiB"));

  std::string Sum = "int f(int x) { return x", Parameters = "void f(int";
  for (int I = 0; I != 1'000'001; ++I)
    Sum += "+x";
  for (int I = 0; I != 65'535; ++I)
    Parameters += ", int";
  EXPECT_ERROR(compileC(Sum), KJIT_ERROR_COMPILE, "a million operators");
  EXPECT_ERROR(compileC(Parameters + ");"), KJIT_ERROR_COMPILE,
               "too many function parameters");
  EXPECT_ERROR(compileC("int x = " + std::string(40'000, '(')),
               KJIT_ERROR_COMPILE, "nested too deeply");
}

/// `A<Levels>` stands for \p Text, 2 to the power of \p Levels times.
std::string doublings(const char *Text, int Levels) {
  std::string Macros = cat("#define A0 ", Text, "\n");
  for (int I = 0; I != Levels; ++I)
    Macros += cat("#define A", I + 1, " A", I, " A", I, "\n");
  return Macros;
}

TEST(LimitTest, MacrosThatKeepDoublingAreRefused) {
  const AllowLeaks Abandoned;
  EXPECT_EQ(runF(compileC(doublings("+ 1", 16) + "int f() { return A16; }")),
            1 << 16);
  for (const char *Text : {";;;;;;;;", ""})
    EXPECT_ERROR(compileC(doublings(Text, 60) + "struct S { A60 };"),
                 KJIT_ERROR_COMPILE, "more than 4 million tokens");

  std::string Nest = "x";
  for (int I = 0; I != 40; ++I)
    Nest = cat("D(", Nest, ")");
  for (const auto &[Twice, Why] : {std::pair("a a", "4 million tokens"),
                                   std::pair("a##a", "4 million tokens"),
                                   std::pair("#a #a", "30,000 backslashes")})
    EXPECT_ERROR(compileC(cat("#define C(a) ", Twice, "\n#define D(a) C(a)\n",
                              "int ", Nest, ";")),
                 KJIT_ERROR_COMPILE, Why);

  std::string Uses = doublings(";;;;;;;;;;;;;;;;", 17) + "struct S {";
  for (int I = 0; I != 16; ++I)
    Uses += " A17";
  EXPECT_ERROR(compileC(Uses + "};"), KJIT_ERROR_COMPILE,
               "more than 30 million tokens");
}

TEST(LimitTest, IncludesThatKeepDoublingAreRefused) {
  const AllowLeaks Abandoned;
  const TempDir Dir;
  Dir.write("twice.h", "#if __INCLUDE_LEVEL__ < 60\n#include <twice.h>\n"
                       "#include <twice.h>\n#endif\n");
  EXPECT_ERROR(compileC("#include <twice.h>", {"-I" + Dir.path()}),
               KJIT_ERROR_COMPILE, "more than 100,000 includes");
}

TEST(LimitTest, AChainOfThousandsOfBranchesRuns) {
  std::string Source = "double k(double x) { double r;";
  for (int I = 0; I != 3'100; ++I)
    Source += cat("if (x < ", I, ".5) r = x * ", I, "; else ");
  const Kernel K = compileC(Source + "r = -1; return r; }").kernel("k");
  for (const double X : {0, 7, 3'099})
    EXPECT_EQ(K.call<double>(X), X * X);
  EXPECT_EQ(K.call<double>(3'100), -1);
}

} // namespace
