//===- ValueTest.cpp - Literals, generators and comparison ----------------===//
#include "Compare.h"
#include "Reading.h"
#include "Scalar.h"

using namespace kjit::run;
using testing::ElementsAre;

namespace {

using Value = kjit::test::Reading;

TEST_F(Value, Scalars) {
  EXPECT_EQ(one("int", "0x10"), "16");
  EXPECT_EQ(one("int", "-2.5e3"), "-2500");
  EXPECT_EQ(one("bool", "true"), "true");
  EXPECT_EQ(one("char", "'a'"), "97");
  EXPECT_EQ(one("int", "'\\n'"), "10");
  EXPECT_EQ(one("float", "-inf"), "-inf");
  EXPECT_EQ(one("_Float16", "2.5"), "2.5");
  EXPECT_EQ(one("_Complex double", "1+2i"), "1.0+2.0i");
  EXPECT_EQ(one("_Complex float", R"({"im": 2, "re": 1})"), "1.0+2.0i");
  EXPECT_EQ(one("__int128", "-18446744073709551617"), "-18446744073709551617");
  EXPECT_EQ(one("Color", "Blue"), "Blue");
  EXPECT_EQ(one("Color", "5"), "Green");
  EXPECT_EQ(one("Color", "1"), "1");
}

TEST_F(Value, BadScalars) {
  EXPECT_THAT(one("int", "4294967301"), refused("4294967301"));
  EXPECT_THAT(one("int", "2.5"), refused("2.5"));
  EXPECT_THAT(one("unsigned long", "-1"), refused("-1"));
  EXPECT_THAT(one("double", "1+2i"), refused("1+2i"));
  EXPECT_THAT(one("int", ""), refused("empty"));
  EXPECT_THAT(one("int", "1,5"), refused("at character 2"));
  EXPECT_THAT(one("int", "[1]"), refused("not a single number"));
  EXPECT_THAT(one("int", "N"), refused("nor a macro"));
  EXPECT_THAT(one("Color", "Pink"), refused("(Red, Green, Blue)"));
}

TEST_F(Value, Structs) {
  for (const char *Text :
       {"{1, 2.5}", "{y: 2.5, x: 1}", "{1,y=2.5,}", "{ .x = 1, .y = 2.5 }"})
    EXPECT_EQ(one("Point", Text), "{x: 1, y: 2.5}") << Text;
  EXPECT_EQ(one("Nested", R"({{1, 2}, {3, 4}, "ab"})"),
            "{p: {x: 1, y: 2.0}, v: [3, 4], name: [97, 98, 0, 0]}");
  EXPECT_EQ(one("Odd", "{ones: 7, v: iota}"), "{ones: 7, v: [0, 1, 2]}");
  EXPECT_EQ(one("Odd", "{7, ones:3}"), "{ones: 7, v: [1, 1, 1]}");
  EXPECT_EQ(one("Bits", "{7, -256, true}"), "{a: 7, b: -256, c: true}");
  EXPECT_EQ(one("Either", "{f: 1}"), "{c: 0, i: 1065353216, f: 1.0}");
  EXPECT_EQ(one("Tagged", "{tag: 1, f: 2}"), "{tag: 1, i: 1073741824, f: 2.0}");
  EXPECT_EQ(one("Span", "{0, null}"), "{n: 0, v: null}");
}

TEST_F(Value, BadStructs) {
  EXPECT_THAT(one("Point", "{1}"), refused("'y' has no value"));
  EXPECT_THAT(one("Point", "{1, 2, 3}"), refused("3 values for 2 members"));
  EXPECT_THAT(one("Point", "{x: 1, z: 2}"), refused("no member 'z'"));
  EXPECT_THAT(one("Point", "{1, x: 2}"), refused("'x' is given twice"));
  EXPECT_THAT(one("Point", "{y: 1, 2}"), refused("has no name"));
  EXPECT_THAT(one("Point", "1"), refused("write '{x, y}'"));
  EXPECT_THAT(one("Nested", "{{1.5, 2}, zeros, zeros}"), refused("at p.x, "));
  EXPECT_THAT(one("Nested", R"({{1, 2}, zeros, "abcde"})"), refused("longer"));
  EXPECT_THAT(one("Odd", "{7, iota:4}"), refused("4 elements, not 3"));
  EXPECT_THAT(one("Bits", "{8, 0, 0}"), refused("at a, 8"));
  EXPECT_THAT(one("Either", "{i: 1, f: 1}"), refused("a union takes one"));
  EXPECT_THAT(one("Span", "{1, 1}"), refused("at v, '1' is not an array"));
  EXPECT_THAT(one("Span", "{1, [1, x]}"), refused("at v[1], "));
}

TEST_F(Value, PointersLeadToArrays) {
  EXPECT_EQ(one("Span", "{n: 2, v: iota:2}"), "{n: 2, v: [0.0, 1.0]}");
  EXPECT_EQ(many("Span", "full:2:{1, [3]}"),
            "[{n: 1, v: [3.0]}, {n: 1, v: [3.0]}]");
  EXPECT_EQ(many("int *", "[[1,2], iota:1, null, []]"),
            "[[1, 2], [0], null, []]");
  EXPECT_EQ(many("int **", "[iota:2x1, [[7], null]]"),
            "[[[0], [1]], [[7], null]]");
  EXPECT_EQ(many("char *", R"(["ab", "c"])"), R"(["ab", "c"])");
  EXPECT_EQ(many("void *", "i8:[[1], [2, 3]]"), "[[1], [2, 3]]");
  EXPECT_THAT(many("int *", "[1]"), refused("at [0], '1' is not an array"));
  EXPECT_THAT(many("int *", "1"), refused("not a list of arrays"));
}

TEST_F(Value, MayStateTheirType) {
  for (const char *Text : {"float:iota:2", "f32:[0,1]", "float32:iota:2",
                           "iota:2:float", "iota:f32:2"}) {
    EXPECT_EQ(many("void", Text), "[0.0, 1.0]") << Text;
    EXPECT_EQ(array("void", Text).element().Size, 4u) << Text;
  }
  EXPECT_EQ(array("void", "unsigned short:ones:3").bytes().size(), 6u);
  EXPECT_EQ(many("unsigned", "uint32_t:[7]"), "[7]");
  EXPECT_EQ(one("double", "float:0.1"), "0.10000000149011612");
  EXPECT_EQ(one("Span", "{1, float:[2]}"), "{n: 1, v: [2.0]}");
  EXPECT_EQ(many("char", "int:5"), "[105, 110, 116, 58, 53, 0]");
  EXPECT_THAT(many("void", "iota:4"), refused("as in 'float:iota:4'"));
  EXPECT_THAT(many("void", "[1,2]"), refused("as in 'float:[1,2]'"));
  EXPECT_THAT(many("void", "u8:[256]"), refused("256"));
  EXPECT_THAT(many("float", "f64:[1]"), refused("'f64' for one of 'float'"));
  EXPECT_THAT(many("void", "flaot:[1]"), refused("nor a type"));
}

TEST_F(Value, GeneratorsMayDropAKnownShape) {
  auto Two = [](const char *Type, const char *Text) {
    return print(
        ValueReader({}, {0, 0}).readArray(layoutOf(Type), Text, Shape{2}));
  };
  for (const char *Text : {"full:7", "full::7", "random:7:8", "random::7:8"})
    EXPECT_EQ(Two("int", Text), "[7, 7]") << Text;
  EXPECT_EQ(Two("char", "ones"), "[1, 1]");
  EXPECT_THAT(many("int", "full::2:7"), refused("full:SHAPE:VALUE"));
}

TEST_F(Value, Vectors) {
  for (const char *Text : {"[0,1,2,3]", "{w: 3, z: 2, y: 1, x: 0}", "iota:4"})
    EXPECT_EQ(one("float4", Text), "[0.0, 1.0, 2.0, 3.0]") << Text;
  EXPECT_THAT(one("float4", "[1,2,3]"), refused("3 values, not 4"));
  EXPECT_THAT(array("float4", "[[1,2,3,4],[5,6,7,8]]").shape(), ElementsAre(2));
  EXPECT_THAT(array("float4", "[{1,2,3,4}]").shape(), ElementsAre(1));
}

TEST_F(Value, Lists) {
  EXPECT_EQ(many("int", " [ [1,2], [3, 4] ] "), "[[1, 2], [3, 4]]");
  EXPECT_EQ(many("int", "[]"), "[]");
  EXPECT_EQ(many("Point", "[{1, 2}]"), "[{x: 1, y: 2.0}]");
  EXPECT_EQ(many("Point", "{1, 2}"), "{x: 1, y: 2.0}");
  EXPECT_THAT(many("int", "[[1,2],[3]]"), refused("rows differ"));
  EXPECT_THAT(many("int", "[1,[2]]"), refused("at [1], "));
  EXPECT_THAT(many("int", "[1,,2]"), refused("a value should be"));
  EXPECT_THAT(many("int", "[1,2"), refused("ends where"));
  EXPECT_THAT(many("int", "[1 2]"), refused("1 2"));
  EXPECT_THAT(many("int", "3"), refused("is not an array; write"));
  EXPECT_THAT(many("int", "x.npy"), refused("write @x.npy"));
  EXPECT_THAT(many("int", std::string(100000, '[')), refused("nests"));
}

TEST_F(Value, Strings) {
  EXPECT_EQ(many("char", "a,b"), "[97, 44, 98, 0]");
  EXPECT_EQ(many("char", ""), "[0]");
  EXPECT_EQ(many("char", R"("@\x41\n")"), "[64, 65, 10, 0]");
  EXPECT_EQ(many("char", "ones:2"), "[1, 1]");
  EXPECT_EQ(many("unsigned char", R"("a")"), "[97, 0]");
  EXPECT_THAT(many("unsigned char", "7"), refused("not an array"));
}

TEST_F(Value, Generators) {
  EXPECT_EQ(many("int", "iota:2x3"), "[[0, 1, 2], [3, 4, 5]]");
  EXPECT_EQ(many("float", "full:3:-2.5"), "[-2.5, -2.5, -2.5]");
  EXPECT_EQ(many("bool", "ones:2"), "[true, true]");
  EXPECT_EQ(many("_Complex float", "iota:2"), "[0.0+0.0i, 1.0+0.0i]");
  EXPECT_EQ(many("Point", "iota:2"), "[{x: 0, y: 0.0}, {x: 1, y: 1.0}]");
  EXPECT_EQ(many("Point", "full:1:{2, 3}"), "[{x: 2, y: 3.0}]");
  EXPECT_EQ(many("float4", "full:1:2"), "[[2.0, 2.0, 2.0, 2.0]]");
  EXPECT_EQ(many("Color", "full:2:Green"), "[Green, Green]");
  EXPECT_EQ(many("int", "iota:1000"),
            "[0, 1, 2, ..., 997, 998, 999] (shape 1000)");
  // Extents are decimal, so this is no hexadecimal 16.
  EXPECT_THAT(array("int", "zeros:0x10").shape(), ElementsAre(0, 10));
}

TEST_F(Value, BadGenerators) {
  EXPECT_THAT(many("int", "zeros"), refused("zeros:SHAPE"));
  EXPECT_THAT(many("int", "full:4"), refused("full:SHAPE:VALUE"));
  EXPECT_THAT(many("int", "random:4:1"), refused("[:LO:HI]"));
  EXPECT_THAT(many("int", "zeroes:4"), refused("not a generator"));
  EXPECT_THAT(many("int", "zeros:-1"), refused("not a shape"));
  EXPECT_THAT(many("int", "zeros:4x"), refused("not a shape"));
  EXPECT_THAT(many("int", "zeros:99999999999999"), refused("too large"));
  EXPECT_THAT(many("int", "zeros:4294967296x4294967296"), refused("too large"));
  EXPECT_THAT(many("int", "zeros:99999999999999x0"), refused("too large"));
  EXPECT_THAT(many("int", "full:2:2.5"), refused("2.5"));
  EXPECT_THAT(many("unsigned char", "iota:257"), refused("256"));
  EXPECT_THAT(many("unsigned char", "random:1:0:257"), refused("256"));
  EXPECT_THAT(many("float", "random:1:2:2"), refused("is empty"));
  EXPECT_THAT(many("float", "random:1:0:inf"), refused("not finite"));
}

// The numbers come from a separate implementation of the documented algorithm.
TEST_F(Value, RandomNeverChanges) {
  EXPECT_EQ(many("double", "random:3"),
            "[0.8833108082136426, 0.43152799704850997, 0.026433771592597743]");
  EXPECT_EQ(many("float", "random:2"), "[0.8833108, 0.431528]");
  EXPECT_EQ(many("int", "random:3"), "[88, 43, 2]");
  EXPECT_EQ(print(array("long", "random:3:-5:5", {7, 1})), "[-2, 4, 0]");
  EXPECT_EQ(print(array("double", "random:3:-2:3", {7, 1})),
            "[-0.03227155255322223, 2.983480731569009, 0.9204999449063711]");
}

TEST_F(Value, RandomFitsNarrowTypes) {
  const Array Halves = array("_Float16", "random:20000");
  for (size_t I = 0; I != Halves.count(); ++I)
    ASSERT_LT(toReal(Halves.element(), Halves.at(I)), 1);
  EXPECT_EQ(many("Color", "random:3"), "[Blue, Green, Red]");
  EXPECT_EQ(many("Bits", "random:1"), "[{a: 7, b: 43, c: false}]");
}

TEST(Names, AreCollectedFromValues) {
  std::vector<std::string> Names;
  for (const char *Text :
       {"n=N", "full:4x8:ns::E::A", "[1e3, -K, N]", "@a/b.npy"})
    collectNames(Text, Names);
  EXPECT_THAT(Names, ElementsAre("N", "ns::E::A", "K"));

  Names.clear();
  for (const char *Text : {"m[1].v={x: 1.e3, y = 'c', s: \"a\\\"b\"}", "null",
                           "m->v=int32:[true]", "random:A:B:C", "local:D"})
    collectNames(Text, Names);
  EXPECT_THAT(Names, ElementsAre("A", "B", "C", "D"));
}

class Comparison : public kjit::test::Reading {
protected:
  static std::string differ(const std::string &Type, const char *Got,
                            const char *Want, const Tolerance &Allowed = {}) {
    return findDifference("y", array(Type, Got), array(Type, Want), Allowed)
        .value_or("");
  }
};

TEST_F(Comparison, ToleranceDependsOnTheType) {
  EXPECT_EQ(differ("float", "[1.000005]", "[1]"), "");
  EXPECT_EQ(differ("float", "[1.00002]", "[1]"),
            "y[0] is 1.00002, expected 1.0");
  EXPECT_EQ(differ("double", "[1.0000000000005]", "[1]"), "");
  EXPECT_NE(differ("double", "[1.000000000002]", "[1]"), "");
  EXPECT_NE(differ("double", "[1e-300]", "[0]"), "");
  EXPECT_EQ(differ("double", "[1e-300]", "[0]", {std::nullopt, 1e-9}), "");
  EXPECT_NE(differ("long", "[9007199254740993]", "[9007199254740992]", {1, 5}),
            "");
  EXPECT_EQ(differ("_Complex float", "[1+1e-6i]", "[1]"), "");
  EXPECT_NE(differ("_Complex float", "[1+1e-4i]", "[1]"), "");
}

TEST_F(Comparison, ToleranceIsRelativeToWhatIsWanted) {
  EXPECT_EQ(differ("double", "[1]", "[2]", {0.5, 0}), "");
  EXPECT_NE(differ("double", "[2]", "[1]", {0.5, 0}), "");
}

TEST_F(Comparison, NonFiniteValuesMatchOnlyThemselves) {
  EXPECT_EQ(differ("float", "[nan, inf, -0.0]", "[-nan, inf, 0]"), "");
  EXPECT_EQ(differ("float", "[1, 1, nan, -inf]", "[inf, nan, 1, inf]"),
            "y[0] is 1.0, expected inf (4 of 4 elements wrong)");
}

TEST_F(Comparison, FollowsPointers) {
  EXPECT_EQ(differ("Span", "{2, [1, 2]}", "{2, [1, 2.000001]}"), "");
  EXPECT_EQ(differ("Span", "{2, [1, 2]}", "{2, [1, 3]}"),
            "y.v[1] is 2.0, expected 3.0 (1 of 2 elements wrong)");
  EXPECT_EQ(differ("Span", "{1, [1]}", "{1, null}"),
            "y.v is [1.0], expected null");
  EXPECT_EQ(differ("int *", "[[0, 1], [2, 3]]", "iota:2x2"), "");
  EXPECT_EQ(differ("int *", "iota:2x2", "[[0, 1], [2, 3]]"), "");
  EXPECT_EQ(differ("int *", "[[0], [2, 3]]", "[[0], [2]]"),
            "y[1] has 2 elements, expected 1");
  EXPECT_EQ(differ("int *", "[[0], [2, 3]]", "iota:2x2"),
            "y has 2 rows of no one shape, expected shape 2x2");
  EXPECT_EQ(differ("void *", "[i32:[0]]", "[f32:[0]]"),
            "y[0] holds 'i32', expected 'f32'");
}

TEST_F(Comparison, NamesThePlace) {
  EXPECT_EQ(differ("Point", "zeros:2x1", "[[{0, 0}], [{0, 3}]]"),
            "y[1][0].y is 0.0, expected 3.0 (1 of 2 elements wrong)");
  EXPECT_EQ(differ("int", "iota:4", "iota:3"), "y has 4 elements, expected 3");
  EXPECT_EQ(differ("int", "iota:2x3", "iota:3x2"),
            "y has shape 2x3, expected 3x2");
  EXPECT_EQ(differ("int", "iota:2x3", "iota:6"), "");
  EXPECT_EQ(differ("Either", "[{i: 257}]", "[{c: 1}]"), "");
  EXPECT_EQ(differ("Either", "[{i: 257}]", "[{i: 1}]"),
            "y[0].i is 257, expected 1");
}

} // namespace
