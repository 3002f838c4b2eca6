//===- Summary.cpp - A function's flow, as its callers see it -------------===//

#include "Transforms/Access/Summary.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit::flow;
using namespace llvm;

/// The most nodes and edges in a summary, besides a few for each argument.
static constexpr size_t MaxSize = 2048;
static constexpr size_t MaxSizePerArgument = 8;
/// To meet that, objects with more fields than this give them up. Most are
/// arrays that generated code indexes with constants.
static constexpr size_t FewFields = 16;

Ref Ports::call(Graph &G, ArrayRef<Ref> Given) const {
  for (auto [Actual, Formal] : zip_equal(Given, Args))
    G.flow(Actual, Formal);
  return Result;
}

Ref Summary::call(Graph &Caller, ArrayRef<Ref> Given) const {
  unsigned Base = Caller.append(Flow);
  Ports Copy = Ends;
  for (Ref &Arg : Copy.Args)
    Arg.Node += Base;
  if (Copy.Result)
    Copy.Result.Node += Base;
  return Copy.call(Caller, Given);
}

namespace kjit::flow {

/// A caller can add uses only to results and to the fields that it can reach:
/// the sinks. Every other value is replaced by a sink that it flows into.
class Summarizer {
public:
  Summarizer(Graph &G, ArrayRef<Ports> Functions);

  std::optional<Summary> extract(const Ports &Function);

  static void dropWideObjects(Graph &G);

private:
  struct Route {
    unsigned Sink = Ref::Null;
    Link How = Link::Copied;
  };

  void findSinks(ArrayRef<Ports> Functions);
  void routeToSinks();
  bool isLost(unsigned Object) const {
    return any(G.Nodes[Object].Known & Traits::Escaped);
  }

  Graph &G;
  /// For each value.
  std::vector<Route> Routes;
  /// The values that have a route, sinks first.
  SmallVector<unsigned> Routed;
  /// Between sinks, sorted.
  SmallVector<Graph::Edge> Edges;
};

} // namespace kjit::flow

Summarizer::Summarizer(Graph &G, ArrayRef<Ports> Functions)
    : G(G), Routes(G.Nodes.size()) {
  G.solve();
  findSinks(Functions);
  routeToSinks();
}

void Summarizer::findSinks(ArrayRef<Ports> Functions) {
  SmallVector<Ref> Work;
  auto AddSink = [&](unsigned N) {
    unsigned Value = G.valueOf(N);
    if (std::exchange(Routes[Value].Sink, Value) == Value)
      return;
    Routed.push_back(Value);
    Work.push_back({Value});
  };
  for (const Ports &Function : Functions) {
    append_range(Work, Function.Args);
    if (Function.Result)
      AddSink(Function.Result.Node);
  }
  BitVector Seen(G.Nodes.size());
  while (!Work.empty()) {
    unsigned Object = G.pointee(Work.pop_back_val()).Object;
    if (Seen[Object] || isLost(Object))
      continue;
    Seen.set(Object);
    for (const Graph::Field &F : G.Nodes[Object].Fields)
      AddSink(F.Node);
  }
}

void Summarizer::routeToSinks() {
  for (size_t I = 0; I != Routed.size(); ++I) {
    Route Onward = Routes[Routed[I]];
    for (const Graph::Edge &E : G.edgesInto(Routed[I])) {
      if (any(G.Nodes[E.From].OfValue & Uses::Escape))
        continue;
      Link How = std::max(E.How, Onward.How);
      Route &Known = Routes[E.From];
      if (Known.Sink == Ref::Null) {
        Known = {Onward.Sink, How};
        Routed.push_back(E.From);
      } else if (Known.Sink == E.From || Known.Sink != Onward.Sink ||
                 Known.How < How) {
        Edges.push_back({Known.Sink, Onward.Sink, How});
      }
    }
  }
  sort(Edges);
  Edges.erase(unique(Edges), Edges.end());
}

std::optional<Summary> Summarizer::extract(const Ports &Function) {
  Summary Result;
  Graph &Out = Result.Flow;
  SmallDenseMap<unsigned, unsigned, 16> Values, Objects;
  SmallVector<std::pair<unsigned, unsigned>, 16> Work;
  auto CopyOf = [&](unsigned N) {
    auto [It, IsNew] = Values.try_emplace(G.valueOf(N));
    if (IsNew) {
      It->second = Out.create().Node;
      Work.emplace_back(It->first, It->second);
    }
    return It->second;
  };
  auto CopyPointee = [&](unsigned Value, unsigned Copy) {
    auto [Object, Offset] = G.pointee({Value});
    auto [It, IsNew] = Objects.try_emplace(Object);
    if (IsNew) {
      const Graph::Node &Original = G.Nodes[Object];
      SmallVector<Graph::Field, 1> Fields;
      if (!isLost(Object))
        for (const Graph::Field &F : Original.Fields)
          Fields.push_back({F.Begin, F.End, CopyOf(F.Node)});
      It->second = Offset ? Out.create().Node : Copy;
      Graph::Node &Root = Out.Nodes[It->second];
      Root.Stride = Original.Stride;
      Root.Fields = std::move(Fields);
      Root.OfObject = Original.OfObject;
      Root.Known = Original.Known;
    }
    Out.Nodes[Copy].Object = It->second;
    Out.Nodes[Copy].Offset = Offset;
  };

  for (Ref Arg : Function.Args)
    Result.Ends.Args.push_back({CopyOf(Arg.Node)});
  if (Function.Result)
    Result.Ends.Result = {CopyOf(Function.Result.Node)};
  size_t Limit = MaxSize + MaxSizePerArgument * Function.Args.size();
  while (!Work.empty()) {
    auto [Value, Copy] = Work.pop_back_val();
    Out.Nodes[Copy].OfValue = G.Nodes[Value].OfValue;
    CopyPointee(Value, Copy);
    if (auto [Sink, How] = Routes[Value]; Sink != Ref::Null && Sink != Value)
      Out.Edges.push_back({Copy, CopyOf(Sink), How});
    for (const auto *E = lower_bound(Edges, Graph::Edge{Value, 0, {}});
         E != Edges.end() && E->From == Value; ++E)
      Out.Edges.push_back({Copy, CopyOf(E->To), E->How});
    if (Out.Nodes.size() + Out.Edges.size() > Limit)
      return std::nullopt;
  }
  return Result;
}

void Summarizer::dropWideObjects(Graph &G) {
  for (auto [I, N] : enumerate(G.Nodes))
    if (N.Fields.size() > FewFields)
      G.addStride(I, 1);
  G.settle();
}

SmallVector<std::optional<Summary>, 1>
kjit::flow::summarize(Graph &G, ArrayRef<Ports> Functions) {
  SmallVector<std::optional<Summary>, 1> Summaries(Functions.size());
  auto FillIn = [&] {
    Summarizer Reduced(G, Functions);
    for (auto [Function, Slot] : zip_equal(Functions, Summaries))
      if (!Slot)
        Slot = Reduced.extract(Function);
    return all_of(Summaries, [](auto &Slot) { return Slot.has_value(); });
  };
  if (!FillIn()) {
    Summarizer::dropWideObjects(G);
    FillIn();
  }
  return Summaries;
}
