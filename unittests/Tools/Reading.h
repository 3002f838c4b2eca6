//===- Reading.h - Values, read as a C++ type and printed -------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_TOOLS_READING_H
#define KJIT_UNITTESTS_TOOLS_READING_H

#include "Failure.h"
#include "Printer.h"
#include "Scratch.h"
#include "ValueReader.h"
#include "kjit/kjit.hpp"

#include <map>

namespace kjit::test {

class Reading : public Scratch {
protected:
  /// The layout of a type, as C++ spells it.
  static run::Layout layoutOf(const std::string &Name) {
    static std::map<std::string, Module> Modules;
    Module &Holder = Modules[Name];
    if (!Holder) {
      CompileOptions How;
      How.lang = "c++";
      How.output = KJIT_OUTPUT_SIGNATURES;
      Holder = Session().compile(R"(
        enum Color { Red, Green = 5, Blue = -2 };
        struct Point { int x; double y; };
        struct Nested { Point p; short v[2]; char name[4]; };
        struct Bits { unsigned a : 3; int : 2; int b : 9; bool c : 1; };
        union Either { char c; int i; float f; };
        struct Tagged { int tag; union { int i; float f; }; };
        struct Span { int n; float *v; };
        struct Odd { int ones; int v[3]; };
        typedef float float4 __attribute__((vector_size(16)));
        typedef int int3 __attribute__((ext_vector_type(3)));
        void f()" + Name + " *) {}",
                                 How);
    }
    return run::Layout(Holder.kernel("f").params()[0].type().element());
  }

  static std::string print(const run::Array &Values) {
    std::string Text;
    llvm::raw_string_ostream OS(Text);
    printPlain(OS, Values);
    return Text;
  }

  static run::Array array(const std::string &Type, llvm::StringRef Text,
                          run::RandomStream Random = {0, 0}) {
    return run::ValueReader({}, Random).readArray(layoutOf(Type), Text);
  }

  /// An array as it prints, or "refused: " and why.
  static std::string many(const std::string &Type, llvm::StringRef Text) {
    return outcome([&] { return array(Type, Text); });
  }

  static std::string one(const std::string &Type, llvm::StringRef Text) {
    return outcome([&] {
      return run::ValueReader({}, {0, 0}).readOne(layoutOf(Type), Text);
    });
  }

  static testing::Matcher<std::string> refused(const std::string &Why) {
    return testing::AllOf(testing::StartsWith("refused: "),
                          testing::HasSubstr(Why));
  }

private:
  static std::string outcome(llvm::function_ref<run::Array()> Read) {
    try {
      return print(Read());
    } catch (const run::BadValue &Bad) {
      return std::string("refused: ") + Bad.what();
    }
  }
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_TOOLS_READING_H
