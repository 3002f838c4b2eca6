//===- Geometry.cpp - From a kjit_launch to a grid of blocks --------------===//

#include "Invoke/Geometry.h"
#include "Invoke/Inference.h"
#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

static constexpr char AxisNames[] = "xyz";
static constexpr uint32_t WarpSize = 32;

static uint64_t extentOf(const kjit_dims &Dims, unsigned Axis) {
  return Axis < Dims.rank ? Dims.extent[Axis] : 1;
}

/// Out of line, so that checking a launch needs no frame for its messages.
template <typename... Ts>
[[gnu::noinline, gnu::cold]] static Error refuse(const char *Format,
                                                 Ts... Values) {
  return fail(KJIT_ERROR_ARGUMENT, Format, Values...);
}

[[gnu::noinline, gnu::cold]] static Error
refuseDims(const kjit_dims &Dims, const char *Name, int64_t Least) {
  if (Dims.rank > 3)
    return refuse("the {0} has {1} dimensions; the limit is 3", Name,
                  Dims.rank);
  const int64_t *Lowest =
      std::min_element(Dims.extent, Dims.extent + Dims.rank);
  return refuse("the {0} is {1} in {2}; it must be at least {3}", Name, *Lowest,
                AxisNames[Lowest - Dims.extent], Least);
}

/// The least extent of \p Dims, or -1 if it has too many.
static int64_t lowestOf(const kjit_dims &Dims) {
  if (Dims.rank > 3)
    return -1;
  return std::min<int64_t>({int64_t(extentOf(Dims, 0)),
                            int64_t(extentOf(Dims, 1)),
                            int64_t(extentOf(Dims, 2))});
}

/// Spreads the preferred number of threads over the axes: a warp along x, whose
/// neighbours share memory transactions, then y and z, and what is left to x.
/// No extent exceeds the size, so a size that fits one block runs exactly.
[[gnu::noinline]] static kjit_dims chooseBlock(const kjit_dims &Size,
                                               const LaunchLimits &Limits) {
  if (!Size.rank)
    return {1, {Limits.PreferredThreads}};
  kjit_dims Block = {3, {1, 1, 1}};
  auto Grow = [&](unsigned Axis, uint64_t Threads) {
    Block.extent[Axis] = 1;
    uint64_t Room =
        Threads / (Block.extent[0] * Block.extent[1] * Block.extent[2]);
    Block.extent[Axis] =
        std::max<uint64_t>(1, std::min<uint64_t>({extentOf(Size, Axis), Room,
                                                  Limits.MaxBlock[Axis]}));
  };
  // The grid is short in y and z, so a large size needs a block tall enough.
  for (unsigned Axis : {1, 2})
    Grow(Axis, std::min<uint64_t>(
                   Limits.PreferredThreads,
                   Block.extent[1] *
                       divideCeil(extentOf(Size, Axis), Limits.MaxGrid[Axis])));
  Grow(0, std::min<uint64_t>(Limits.PreferredThreads,
                             WarpSize * Block.extent[1] * Block.extent[2]));
  for (unsigned Axis : {1, 2, 0})
    Grow(Axis, Limits.PreferredThreads);
  if (Block.extent[0] > WarpSize &&
      uint64_t(Block.extent[0]) < extentOf(Size, 0))
    Block.extent[0] = alignDown(Block.extent[0], WarpSize);
  return Block;
}

/// Fills in an empty \p Block, and refuses another.
[[gnu::noinline]] static Error takeRequiredBlock(kjit_dims &Block,
                                                 const Extents &Required) {
  const kjit_dims Own = {Required[2] > 1   ? 3u
                         : Required[1] > 1 ? 2u
                                           : 1u,
                         {Required[0], Required[1], Required[2]}};
  if (!Block.rank)
    Block = Own;
  for (unsigned Axis = 0; Axis != 3; ++Axis)
    if (extentOf(Block, Axis) != Required[Axis])
      return refuse(
          "the block is {0}, but the kernel's reqd_work_group_size is {1}",
          formatTuple({Block.extent, Block.rank}), formatTuple(Own.extent));
  return Error::success();
}

/// OpenCL counts all the threads in a size_t.
static Error checkCountable(const Geometry &G) {
  if (SaturatingMultiply(SaturatingMultiply(G.Threads[0], G.Threads[1]),
                         G.Threads[2]) <= INT64_MAX)
    return Error::success();
  return refuse("{0} by {1} by {2} threads exceed the limit of 2^63 - 1",
                G.Threads[0], G.Threads[1], G.Threads[2]);
}

Error kjit::resolveGeometry(const kjit_launch &Launch,
                            const LaunchLimits &Limits, Geometry &G) {
  if (!Launch.grid.rank == !Launch.size.rank)
    return refuse("a GPU kernel needs either a size, in threads, or a grid, in "
                  "blocks, but got {0}",
                  Launch.grid.rank ? "both" : "neither");
  const kjit_dims &Whole = Launch.grid.rank ? Launch.grid : Launch.size;
  int64_t Lowest = lowestOf(Whole);
  if (Lowest < 0)
    return refuseDims(Whole, Launch.grid.rank ? "grid" : "size", 0);
  // A block that follows from an empty size may be empty too.
  if (!Lowest) {
    G = {{0, 0, 0}};
    return Error::success();
  }
  if (lowestOf(Launch.block) < 1)
    return refuseDims(Launch.block, "block", 1);
  if (Launch.shared > Limits.MaxSharedBytes)
    return refuse(
        "{0} bytes of dynamic shared memory exceed this kernel's limit "
        "of {1}",
        Launch.shared, Limits.MaxSharedBytes);

  G = {};
  G.SharedBytes = Launch.shared;
  kjit_dims Block = Launch.block;
  if (Limits.RequiredBlock[0]) {
    if (Error E = takeRequiredBlock(Block, Limits.RequiredBlock))
      return E;
  } else if (!Block.rank && Launch.size.rank && Limits.ChoosesBlock) {
    G.Rank = Whole.rank;
    G.HasBlock = false;
    std::copy_n(Whole.extent, Whole.rank, G.Threads.begin());
    return checkCountable(G);
  } else if (!Block.rank) {
    Block = chooseBlock(Launch.size, Limits);
  }
  G.Rank = std::max(Whole.rank, Block.rank);
  for (unsigned Axis = 0; Axis != G.Rank; ++Axis) {
    uint64_t Threads = extentOf(Block, Axis);
    if (Threads > Limits.MaxBlock[Axis])
      return refuse(
          "the block has {0} threads in {1}; the device's limit is {2}",
          Threads, AxisNames[Axis], Limits.MaxBlock[Axis]);
    uint64_t Blocks = Launch.grid.rank
                          ? extentOf(Launch.grid, Axis)
                          : divideCeil(extentOf(Launch.size, Axis), Threads);
    if (Blocks > Limits.MaxGrid[Axis])
      return refuse("the grid has {0} blocks in {1}; the device's limit is {2}",
                    Blocks, AxisNames[Axis], Limits.MaxGrid[Axis]);
    G.Block[Axis] = Threads;
    G.Grid[Axis] = Blocks;
    G.Threads[Axis] = Blocks * Threads;
  }
  if (uint64_t Threads = uint64_t(G.Block[0]) * G.Block[1] * G.Block[2];
      Threads > Limits.MaxThreads)
    return refuse("the block has {0} threads; this kernel's limit is {1}",
                  Threads, Limits.MaxThreads);
  return Limits.ChoosesBlock ? checkCountable(G) : Error::success();
}

const Term *kjit::completeGeometry(kjit_launch &Launch, const Rules &Contract,
                                   Valuation Integers) {
  const Term *Failed = nullptr;
  auto Take = [&](kjit_dims &Dims, const std::vector<Term> &Terms) {
    for (const Term &T : Terms) {
      Evaluation Extent = T.evaluate(Integers);
      if (!Extent.isKnown() && !Failed)
        Failed = &T;
      Dims.extent[Dims.rank++] = Extent.Value;
    }
  };
  if (!Launch.grid.rank && !Launch.size.rank) {
    Take(Launch.grid, Contract.Grid);
    Take(Launch.size, Contract.Size);
  }
  if (!Launch.block.rank)
    Take(Launch.block, Contract.Block);
  if (Failed)
    return Failed;
  if (!Contract.Shared || Launch.shared ||
      (Launch.flags & KJIT_LAUNCH_SETS_SHARED))
    return nullptr;
  Evaluation Bytes = Contract.Shared->evaluate(Integers);
  Launch.shared = Bytes.Value;
  return Bytes.isKnown() && Bytes.Value >= 0 ? nullptr : &*Contract.Shared;
}

Error kjit::refuseTerm(const Call &C, const Term &T, const Twine &What,
                       StringRef Unit) {
  Expected<std::optional<int64_t>> Value = C.Integers.evaluate(T);
  if (!Value)
    return C.K.refuse(Value.takeError());
  if (*Value)
    return C.K.refuse(formatv("{0}then {1}, {2}, is {3} {4}",
                              C.Integers.premises(T), What, T.str(), **Value,
                              Unit));
  SmallVector<unsigned> Unknown;
  C.Integers.findUnknown(T, Unknown);
  return askFor(C, Unknown);
}

Error kjit::chooseGeometry(Call &C) {
  kjit_launch Launch = C.How;
  if (const Term *Failed = completeGeometry(Launch, C.K, C.Integers.values()))
    return refuseTerm(C, *Failed, "its shared memory", "bytes");
  if (Error E = resolveGeometry(Launch, C.Start->limits(), C.Launch))
    return C.K.refuse(std::move(E));
  return Error::success();
}
