//===- Targets.h - What a value may point to --------------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OFFLOAD_PLACEMENT_TARGETS_H
#define KJIT_LIB_TRANSFORMS_OFFLOAD_PLACEMENT_TARGETS_H

#include "llvm/ADT/SmallVector.h"

namespace kjit::offload {

/// In place of a number of bytes that is not known.
inline constexpr int64_t Unbounded = int64_t(1) << 40;

/// First, and every offset that is a multiple of Stride away from it.
class Offsets {
public:
  Offsets(int64_t First = 0, int64_t Stride = 0);
  static Offsets any() { return {0, 1}; }

  bool isExact() const { return Stride == 0; }
  int64_t first() const { return First; }
  Offsets operator+(Offsets Other) const;
  Offsets operator-(Offsets Other) const;
  /// The fewest that include both.
  Offsets operator|(Offsets Other) const;
  bool operator==(const Offsets &) const = default;

  /// Whether \p Size bytes here may share one with \p OtherSize at \p Other.
  bool overlaps(int64_t Size, Offsets Other, int64_t OtherSize) const;

private:
  int64_t First, Stride;
};

struct Object;

struct Target {
  Object *In;
  Offsets At = {};
};

/// Has at most one Target in each object. It can only grow, and not for ever.
class Targets {
public:
  Targets() = default;
  Targets(Object &Start) : Sorted{{&Start}} {}
  /// Of an integer from the caller of an entry, which may be an address. It
  /// gets no object until it is used as one, so sums of many such stay cheap.
  static Targets givenNumber();

  /// Each gives whether it added anything.
  bool add(Target New);
  bool add(const Targets &More);
  Targets operator+(Offsets Step) const;

  const Target *begin() const { return Sorted.begin(); }
  const Target *end() const { return Sorted.end(); }
  bool empty() const { return Sorted.empty() && !HasNumber; }
  /// Gives whether it had a givenNumber().
  bool dropGivenNumber() { return std::exchange(HasNumber, false); }

private:
  llvm::SmallVector<Target, 1> Sorted;
  bool HasNumber = false;
};

} // namespace kjit::offload

#endif // KJIT_LIB_TRANSFORMS_OFFLOAD_PLACEMENT_TARGETS_H
