//===- BuildLog.cpp - A device's log, in the user's terms -----------------===//

#include "Backend/OpenCL/BuildLog.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

/// "k.cl:3" for line \p Wanted of \p Unit, or nothing if no `#line` precedes
/// it.
static std::string positionOf(size_t Wanted, StringRef Unit) {
  StringRef File;
  size_t Line = 0;
  for (; Wanted > 1 && !Unit.empty(); --Wanted) {
    StringRef Text;
    std::tie(Text, Unit) = Unit.split('\n');
    if (!Text.consume_front("#line ") || Text.consumeInteger(10, Line))
      ++Line;
    else if (Text.contains('"'))
      File = Text.split('"').second.rsplit('"').first;
  }
  return File.empty() ? "" : File.str() + ":" + utostr(Line);
}

std::string opencl::restorePositions(StringRef Log, StringRef Unit) {
  SmallVector<std::string> Lines;
  for (StringRef Line : split(Log, '\n')) {
    StringRef Rest = Line;
    size_t Number = 0;
    std::string Position;
    if (Rest.consume_front("<kernel>:") && !Rest.consumeInteger(10, Number))
      Position = positionOf(Number, Unit);
    Lines.push_back(Position.empty() ? Line.str() : Position + Rest.str());
  }
  return join(Lines, "\n");
}
