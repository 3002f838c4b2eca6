//===- FlowGraph.cpp - Where values go, and what is done there ------------===//

#include "Transforms/Access/FlowGraph.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace kjit::flow;
using namespace llvm;

/// An object with more fields than this is taken as a single one.
static constexpr size_t MaxFields = 256;
/// So is one with offsets this large, whose sums could overflow.
static constexpr uint64_t MaxExtent = uint64_t(1) << 40;

//===----------------------------------------------------------------------===//
// Objects
//===----------------------------------------------------------------------===//

unsigned Graph::valueOf(unsigned N) {
  while (Nodes[N].Value != N)
    N = Nodes[N].Value = Nodes[Nodes[N].Value].Value;
  return N;
}

Graph::Place Graph::pointee(Ref Address) {
  Place At{Address.Node, Address.Offset};
  while (Nodes[At.Object].Object != At.Object) {
    Node &Child = Nodes[At.Object];
    const Node &Parent = Nodes[Child.Object];
    Child.Offset += Parent.Offset;
    Child.Object = Parent.Object;
    At = {Child.Object, At.Offset + Child.Offset};
  }
  return At;
}

/// Makes one field of the range and all that it overlaps, and gives its node.
/// That is to be merged with \p N, unless \p N is null.
unsigned Graph::addField(unsigned Object, int64_t Begin, int64_t Size,
                         unsigned N) {
  if (Nodes[Object].Fields.size() > MaxFields)
    addStride(Object, 1);
  if (int64_t Stride = Nodes[Object].Stride) {
    Begin = (Begin % Stride + Stride) % Stride;
    if (Begin + Size > Stride) {
      addStride(Object, 1);
      Begin = 0;
      Size = 1;
    }
  }
  int64_t End = Begin + Size;
  auto &Fields = Nodes[Object].Fields;
  Field *First =
      partition_point(Fields, [&](const Field &F) { return F.End <= Begin; });
  if (First == Fields.end() || First->Begin >= End) {
    Fields.insert(First,
                  {Begin, End, N == Ref::Null ? unsigned(Nodes.size()) : N});
    return N == Ref::Null ? create().Node : N;
  }

  if (N != Ref::Null)
    Unsettled.emplace_back(First->Node, N);
  Field *Last = First + 1;
  for (; Last != Fields.end() && Last->Begin < End; ++Last)
    Unsettled.emplace_back(First->Node, Last->Node);
  *First = {std::min(Begin, First->Begin), std::max(End, Last[-1].End),
            First->Node};
  Fields.erase(First + 1, Last);
  return First->Node;
}

void Graph::addStride(unsigned Object, uint64_t Stride) {
  Node &N = Nodes[Object];
  int64_t Common = Stride > MaxExtent ? 1 : std::gcd(N.Stride, int64_t(Stride));
  if (std::exchange(N.Stride, Common) != Common)
    for (const Field &F : std::exchange(N.Fields, {}))
      addField(Object, F.Begin, F.End - F.Begin, F.Node);
}

/// Makes the places that the two point to the same.
void Graph::unify(Ref A, Ref B) {
  Place Kept = pointee(A), Gone = pointee(B);
  if (Nodes[Kept.Object].Fields.size() < Nodes[Gone.Object].Fields.size())
    std::swap(Kept, Gone);
  int64_t Shift = Kept.Offset - Gone.Offset;
  if (Kept.Object == Gone.Object)
    return addStride(Kept.Object, std::abs(Shift));
  if (uint64_t(std::abs(Shift)) > MaxExtent) {
    addStride(Kept.Object, 1);
    Shift = 0;
  }

  Node &Child = Nodes[Gone.Object];
  Child.Object = Kept.Object;
  Child.Offset = Shift;
  Nodes[Kept.Object].Known |= Child.Known;
  Nodes[Kept.Object].OfObject |= Child.OfObject;
  addStride(Kept.Object, Child.Stride);
  for (const Field &F : Child.Fields)
    addField(Kept.Object, F.Begin + Shift, F.End - F.Begin, F.Node);
  Child.Fields.clear();
}

void Graph::settle() {
  while (!Unsettled.empty()) {
    unsigned Kept = valueOf(Unsettled.back().first);
    unsigned Gone = valueOf(Unsettled.back().second);
    Unsettled.pop_back();
    Nodes[Gone].Value = Kept;
    Nodes[Kept].OfValue |= Nodes[Gone].OfValue;
    unify({Kept}, {Gone});
  }
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

Ref Graph::create(Traits Pointee) {
  unsigned N = Nodes.size();
  Nodes.push_back({.Value = N, .Object = N, .Known = Pointee});
  return {N};
}

void Graph::use(Ref Value, Uses How) {
  if (Value)
    Nodes[valueOf(Value.Node)].OfValue |= How;
}

void Graph::flow(Ref From, Ref To, Link How) {
  if (!From || !To)
    return;
  Edges.push_back({From.Node, To.Node, How});
  if (How == Link::Copied) {
    unify(From, To);
    settle();
  }
}

void Graph::merge(Ref A, Ref B) {
  if (!A || !B)
    return;
  Unsettled.emplace_back(A.Node, B.Node);
  settle();
}

void Graph::subtract(Ref A, Ref B) {
  if (!A || !B)
    return use(A ? A : B, Uses::Escape);
  unify(A, B);
  settle();
  Nodes[pointee(A).Object].Known |= Traits::Subtracted;
}

Ref Graph::field(Ref Address, uint64_t Size) {
  if (!Address)
    return unknown();
  Place At = pointee(Address);
  if (Size > MaxExtent || uint64_t(std::abs(At.Offset)) > MaxExtent) {
    addStride(At.Object, 1);
    Size = 1;
  }
  unsigned N =
      addField(At.Object, At.Offset, std::max<int64_t>(Size, 1), Ref::Null);
  settle();
  return {N};
}

Ref Graph::contents(Ref Address) {
  step(Address, 1);
  return field(Address, 1);
}

void Graph::step(Ref Address, uint64_t Stride) {
  if (!Address)
    return;
  addStride(pointee(Address).Object, Stride);
  settle();
}

unsigned Graph::append(const Graph &Other) {
  unsigned Base = Nodes.size();
  append_range(Nodes, Other.Nodes);
  for (Node &N : drop_begin(Nodes, Base)) {
    N.Value += Base;
    N.Object += Base;
    for (Field &F : N.Fields)
      F.Node += Base;
  }
  for (const Edge &E : Other.Edges)
    Edges.push_back({E.From + Base, E.To + Base, E.How});
  return Base;
}

//===----------------------------------------------------------------------===//
// Solving
//===----------------------------------------------------------------------===//

/// Sorts the edges by target, by counting.
void Graph::indexEdges() {
  FirstEdge.assign(Nodes.size() + 1, 0);
  for (Edge &E : Edges) {
    E = {valueOf(E.From), valueOf(E.To), E.How};
    ++FirstEdge[E.To];
  }
  std::partial_sum(FirstEdge.begin(), FirstEdge.end(), FirstEdge.begin());
  std::vector<Edge> Sorted(Edges.size());
  for (const Edge &E : reverse(Edges))
    Sorted[--FirstEdge[E.To]] = E;
  Edges = std::move(Sorted);
}

ArrayRef<Graph::Edge> Graph::edgesInto(unsigned Value) const {
  return {Edges.data() + FirstEdge[Value], Edges.data() + FirstEdge[Value + 1]};
}

/// A load gives the field's own node, so an edge into a field is a store.
void Graph::escapeWhatIsStoredOutside() {
  SmallVector<unsigned> Work;
  for (auto [I, N] : enumerate(Nodes))
    if (any(N.Known & (Traits::Foreign | Traits::HoldsForeign)))
      Work.push_back(I);
  while (!Work.empty()) {
    const Node &Holder = Nodes[Work.pop_back_val()];
    for (const Field &F : Holder.Fields) {
      if (any(Holder.Known & Traits::Foreign))
        for (const Edge &E : edgesInto(valueOf(F.Node)))
          Nodes[E.From].OfValue |= Uses::Escape;
      unsigned Next = pointee({F.Node}).Object;
      if (!any(Nodes[Next].Known & Traits::Foreign))
        Work.push_back(Next);
      Nodes[Next].Known |= Traits::Foreign;
    }
  }
}

/// The uses of an edge's source that follow from those of its target.
static Uses passBack(Uses OfTarget, Link How) {
  Uses Harmless = How == Link::Computed ? Uses::Index : Uses::None;
  if (How == Link::Copied || !any(OfTarget & ~Harmless))
    return OfTarget;
  return Uses::Escape;
}

void Graph::solve() {
  indexEdges();
  escapeWhatIsStoredOutside();

  SmallVector<unsigned> Work;
  auto Add = [&](unsigned Value, Uses More) {
    if (any(More & ~Nodes[Value].OfValue))
      Work.push_back(Value);
    Nodes[Value].OfValue |= More;
  };
  auto EscapeFields = [&](const Node &Object) {
    for (const Field &F : Object.Fields)
      Add(valueOf(F.Node), Uses::Escape);
  };
  for (auto [I, N] : enumerate(Nodes)) {
    if (N.Value == I && any(N.OfValue))
      Work.push_back(I);
    if (any(N.Known & Traits::Escaped))
      EscapeFields(N);
  }
  while (!Work.empty()) {
    unsigned Value = Work.pop_back_val();
    Uses Found = Nodes[Value].OfValue;
    for (const Edge &E : edgesInto(Value))
      Add(E.From, passBack(Found, E.How));
    Node &Object = Nodes[pointee({Value}).Object];
    if (any(Object.Known & Traits::Subtracted))
      Object.OfObject |= Found;
    if (any(Found & Uses::Escape) && !any(Object.Known & Traits::Escaped)) {
      Object.Known |= Traits::Escaped;
      EscapeFields(Object);
    }
  }
}

Uses Graph::usesOf(Ref Value) {
  if (!Value)
    return Uses::None;
  const Node &Object = Nodes[pointee(Value).Object];
  Traits Lost = Traits::Subtracted | Traits::Escaped;
  if ((Object.Known & Lost) == Lost)
    return Uses::Escape;
  return Nodes[valueOf(Value.Node)].OfValue | Object.OfObject;
}
