//===- Answer.h - An answer, as plain text or as JSON -----------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_ANSWER_H
#define KJIT_TOOLS_KJIT_RUN_ANSWER_H

#include "Console.h"
#include "Printer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace kjit::run {

/// Writes a JSON object. Unlike json::OStream it puts the spaces that make one
/// line readable, and takes text that is not UTF-8.
class JSONObject {
public:
  explicit JSONObject(llvm::raw_ostream &OS, llvm::StringRef End = "}")
      : OS(OS), End(End) {
    OS << '{';
  }
  ~JSONObject() { OS << End; }

  llvm::raw_ostream &next() { return OS << Comma; }
  /// Starts a member, for the caller to write its value.
  llvm::raw_ostream &key(llvm::StringRef Key) {
    printJSONString(next(), Key);
    return OS << ": ";
  }
  void text(llvm::StringRef Key, llvm::StringRef Value) {
    printJSONString(key(Key), Value);
  }

  template <class Range, class Print>
  void list(llvm::StringRef Key, const Range &Items, Print PrintItem) {
    key(Key) << '[';
    llvm::interleaveComma(Items, OS, PrintItem);
    OS << ']';
  }

private:
  llvm::raw_ostream &OS;
  llvm::StringRef End;
  llvm::ListSeparator Comma;
};

/// Answers in whichever form is asked for.
inline void
answer(Console &Out, llvm::function_ref<void(llvm::raw_ostream &)> Plain,
       llvm::function_ref<void(llvm::raw_ostream &, JSONObject &)> JSON) {
  if (!Out.isJSON())
    return Out.answer(Plain);
  Out.answer([&](llvm::raw_ostream &OS) {
    JSONObject Top(OS, "}\n");
    JSON(OS, Top);
  });
}

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_ANSWER_H
