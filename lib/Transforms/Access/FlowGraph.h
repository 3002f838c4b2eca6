//===- FlowGraph.h - Where values go, and what is done there ----*- C++ -*-===//
//
// A node stands for the values that an instruction or a piece of memory may
// hold. Any value may be an address: pointers travel as integers and as bytes.
//
// Values flow along directed edges and uses travel back along them, so reading
// through `c ? a : b` and writing through `a` leaves `b` unwritten. What the
// two ends of an edge point to is unified into one object with fields, which
// keeps the work near linear. The order of instructions plays no part.
//
//===----------------------------------------------------------------------===//

#ifndef KJIT_LIB_TRANSFORMS_ACCESS_FLOWGRAPH_H
#define KJIT_LIB_TRANSFORMS_ACCESS_FLOWGRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace kjit::flow {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What is done with a value.
enum class Uses : uint8_t {
  None = 0,
  Read = 1,
  Write = 2,
  /// It is added to some other pointer.
  Index = 4,
  /// It is lost from sight, with all that can be reached through it.
  Escape = 8,
  LLVM_MARK_AS_BITMASK_ENUM(Escape)
};

/// What is known of an object.
enum class Traits : uint8_t {
  None = 0,
  /// Unknown code may reach it, so whatever it holds escapes.
  Escaped = 1,
  /// It is the kernel's caller's, so whatever is stored in it escapes.
  Foreign = 2,
  /// The pointers in it lead to foreign objects.
  HoldsForeign = 4,
  /// Pointers into it are subtracted, so each can stand in for the others.
  Subtracted = 8,
  LLVM_MARK_AS_BITMASK_ENUM(Subtracted)
};

/// How one value comes from another. Each passes back more than the one before.
enum class Link : uint8_t {
  Copied,
  /// By arithmetic. If the result is used as a pointer, the operand escapes.
  Computed,
  /// From a pointer, as an integer. Even its use as an index is an escape.
  Exposed
};

/// A node's values, plus some bytes. A null one is no address at all.
struct Ref {
  static constexpr unsigned Null = ~0u;

  unsigned Node = Null;
  int64_t Offset = 0;

  explicit operator bool() const { return Node != Null; }
  Ref operator+(int64_t Bytes) const { return {Node, Offset + Bytes}; }
};

/// Every operation takes a null Ref.
class Graph {
public:
  /// A value that points to a new object.
  Ref create(Traits Pointee = Traits::None);
  Ref unknown() { return create(Traits::Escaped); }

  void use(Ref Value, Uses How);
  void flow(Ref From, Ref To, Link How = Link::Copied);
  /// Makes the two one value.
  void merge(Ref A, Ref B);
  void subtract(Ref A, Ref B);

  /// What the \p Size bytes at \p Address hold. From now on they are one field.
  Ref field(Ref Address, uint64_t Size);
  /// All that the object at \p Address holds, from now on as one field.
  Ref contents(Ref Address);
  /// \p Address may also be any multiple of \p Stride bytes away.
  void step(Ref Address, uint64_t Stride);

  /// Adds a copy of \p Other, and gives the number of its first node.
  unsigned append(const Graph &Other);

  /// Carries each use back to every value that it may apply to.
  void solve();
  /// After solve().
  Uses usesOf(Ref Value);

private:
  friend class Summarizer;

  struct Field {
    int64_t Begin, End;
    unsigned Node;
  };

  /// A value and the object that it first points to. Each is in a union-find
  /// forest of its own, and only a root's other members count.
  struct Node {
    unsigned Value;
    unsigned Object;
    /// Where this object starts in Object.
    int64_t Offset = 0;
    /// Unless it is 0, offsets are taken modulo this.
    int64_t Stride = 0;
    /// Sorted and disjoint.
    llvm::SmallVector<Field, 1> Fields = {};
    Uses OfValue = Uses::None;
    /// Through any pointer into it, if it is Subtracted.
    Uses OfObject = Uses::None;
    Traits Known = Traits::None;
  };

  struct Edge {
    unsigned From, To;
    Link How;

    auto operator<=>(const Edge &) const = default;
  };

  struct Place {
    unsigned Object;
    int64_t Offset;
  };

  unsigned valueOf(unsigned N);
  Place pointee(Ref Address);
  unsigned addField(unsigned Object, int64_t Begin, int64_t Size, unsigned N);
  void addStride(unsigned Object, uint64_t Stride);
  void unify(Ref A, Ref B);
  void settle();

  void indexEdges();
  llvm::ArrayRef<Edge> edgesInto(unsigned Value) const;
  void escapeWhatIsStoredOutside();

  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
  /// Once Edges is sorted by target, where each target's begin.
  std::vector<unsigned> FirstEdge;
  /// Values that have come to share a field, and have yet to be merged.
  std::vector<std::pair<unsigned, unsigned>> Unsettled;
};

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_FLOWGRAPH_H
