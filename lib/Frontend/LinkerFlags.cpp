//===- LinkerFlags.cpp - The words meant for a linker ---------------------===//

#include "Frontend/LinkerFlags.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

/// These shape an output file, or ask for what the JIT does anyway.
static constexpr StringLiteral Ignored[] = {"-as-needed",
                                            "-no-as-needed",
                                            "-start-group",
                                            "-end-group",
                                            "-enable-new-dtags",
                                            "-disable-new-dtags",
                                            "-no-undefined",
                                            "-gc-sections",
                                            "-export-dynamic",
                                            "-Bsymbolic",
                                            "-Bsymbolic-functions",
                                            "-sort-common",
                                            "-O1",
                                            "-O2"};

/// Every module links against these, or against kjit's own in their place.
static constexpr StringLiteral Implicit[] = {
    "c",   "m",     "dl",     "rt",   "pthread", "util", "stdc++",
    "gcc", "gcc_s", "atomic", "mvec", "omp",     "gomp"};

static bool isLinkable(StringRef Path) {
  return Path.ends_with(".o") || Path.ends_with(".a") ||
         Path.ends_with(".so") || Path.contains(".so.");
}

Expected<LinkOptions> kjit::parseLinkerFlags(ArrayRef<std::string> Words) {
  LinkOptions Link;
  bool StaticOnly = false;
  while (!Words.empty()) {
    StringRef Original = Words.consume_front();
    // ld takes a long option after one dash or two.
    StringRef Word = Original.drop_front(Original.starts_with("--"));

    StringRef Value;
    auto Takes = [&](StringRef Option) {
      Value = Word;
      bool IsShort = Option.size() == 2;
      if ((IsShort && Word != Original) || !Value.consume_front(Option))
        return false;
      if (!Value.empty())
        return IsShort || Value.consume_front("=");
      Value = Words.empty() ? StringRef() : Words.consume_front();
      return true;
    };

    if (!Word.starts_with("-")) {
      if (!isLinkable(Word))
        return fail(KJIT_ERROR_USAGE,
                    "'{0}' is neither a flag nor a .o, .a or .so file", Word);
      Link.Inputs.push_back({Word.str(), /*IsPath=*/true, false});
      continue;
    }
    if (Word == "-Bstatic" || Word == "-Bdynamic") {
      StaticOnly = Word == "-Bstatic";
      continue;
    }
    if (is_contained(Ignored, Word))
      continue;

    if (Takes("-L") || Takes("-library-path"))
      Link.SearchDirs.push_back(Value.str());
    else if (Takes("-l") || Takes("-library"))
      Link.Inputs.push_back({Value.str(), /*IsPath=*/false, StaticOnly});
    else if (Takes("-rpath") || Takes("-rpath-link") || Takes("-R"))
      for (StringRef Dir : split(Value, ':'))
        Link.RPaths.push_back(Dir.str());
    else if (!Takes("-z") && !Takes("-soname"))
      return fail(KJIT_ERROR_USAGE,
                  "the linker flag '{0}' is refused: it does not apply to a "
                  "link in memory",
                  Original);
    if (Value.empty())
      return fail(KJIT_ERROR_USAGE, "the linker flag '{0}' needs a value",
                  Original);
  }
  erase_if(Link.Inputs, [](const LinkOptions::Input &Input) {
    return is_contained(Implicit, Input.Name);
  });
  return Link;
}
