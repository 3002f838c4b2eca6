//===- BoundArguments.cpp - What a kernel remembers for its calls ---------===//

#include "Invoke/BoundArguments.h"
#include "Invoke/Argument.h"
#include "Support/Handles.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/StringSaver.h"

using namespace kjit;
using namespace llvm;

BoundArguments::BoundArguments(const Call &C)
    : Args(C.Args.size()), NumParams(C.K.numParams()), Launch(C.How),
      BoundQueue(unwrap(C.How.queue)) {
  for (auto [I, Given] : enumerate(C.Args)) {
    if (!Given.Arg || Given.Arg->kind == KJIT_ARG_OMITTED)
      continue;
    const Operand &O = C.K.Operands[I];
    kjit_arg Arg = *Given.Arg;
    // A value is kept as it has been converted.
    if (O.Ty && O.Ty->Kind != KJIT_TYPE_POINTER)
      Arg = valueArg(*O.Ty, C.Slots[I]);
    Args[I] = {keep(Arg, I < NumParams ? "" : O.Name), /*IsBound=*/true};
  }
  StringMap<size_t> Kept;
  for (const auto &[Where, Given] : C.Parts) {
    auto [Entry, IsNew] =
        Kept.try_emplace(Path::keyOf(Where.Name), Parts.size());
    if (IsNew)
      Parts.emplace_back(Where, Supplied{});
    if (IsNew || Given.Arg->kind != KJIT_ARG_OMITTED)
      Parts[Entry->second].second = {keep(*Given.Arg, Where.Name),
                                     /*IsBound=*/true};
  }
}

const kjit_arg *BoundArguments::keep(kjit_arg Arg, StringRef Name) {
  own(Arg);
  Arg.name = Name.empty() ? nullptr : StringSaver(Storage).save(Name).data();
  return new (Storage) kjit_arg(Arg);
}

/// Makes \p Arg refer to copies of all but the elements of arrays.
void BoundArguments::own(kjit_arg &Arg) {
  if (Arg.kind == KJIT_ARG_ARRAY) {
    Arrays.emplace_back(arrayOf(Arg));
    return;
  }
  if (Arg.kind == KJIT_ARG_LIST) {
    MutableArrayRef<kjit_arg> Rows = rowsOf(Arg).copy(Storage);
    for (kjit_arg &Row : Rows)
      own(Row);
    Arg.value.pointer = Rows.data();
    return;
  }
  Arg.type = *Types.emplace_back(Arg.type);
  if (Arg.kind == KJIT_ARG_LOAN)
    Arg.value.pointer = new (Storage) kjit_loan(loanOf(Arg));
  if (Arg.kind == KJIT_ARG_VALUE_AT)
    Arg.value.pointer = std::memcpy(Storage.Allocate(Arg.type.size, 16),
                                    Arg.value.pointer, Arg.type.size);
  if (isArray(Arg))
    for (const int64_t **List : {&Arg.shape, &Arg.strides})
      if (*List && Arg.rank)
        *List = ArrayRef(*List, Arg.rank).copy(Storage).data();
}

void BoundArguments::supply(Call &C) const {
  copy(Args, C.Args.begin());
  if (!Parts.empty())
    append_range(C.Parts, Parts);
}

std::vector<kjit_arg> BoundArguments::asList() const {
  std::vector<kjit_arg> List;
  for (auto [I, Given] : enumerate(Args))
    if (Given.Arg || I < NumParams)
      List.push_back(Given.Arg ? *Given.Arg : kjit_arg_omitted());
  for (const auto &[Where, Given] : Parts)
    List.push_back(*Given.Arg);
  return List;
}

kjit_launch BoundArguments::launchWith(const kjit_launch &Own) const {
  constexpr uint64_t Placement =
      KJIT_LAUNCH_HOST_OUTPUTS | KJIT_LAUNCH_DEVICE_OUTPUTS;
  kjit_launch Both = Own;
  if (!Own.grid.rank && !Own.size.rank) {
    Both.grid = Launch.grid;
    Both.size = Launch.size;
  }
  if (!Own.block.rank)
    Both.block = Launch.block;
  if (!Own.shared && !(Own.flags & KJIT_LAUNCH_SETS_SHARED))
    Both.shared = Launch.shared;
  Both.flags |= Launch.flags & ~(Own.flags & Placement ? Placement : 0);
  if (!Own.queue)
    Both.queue = Launch.queue;
  if (!Own.allocator) {
    Both.allocator = Launch.allocator;
    Both.allocator_state = Launch.allocator_state;
  }
  return Both;
}
