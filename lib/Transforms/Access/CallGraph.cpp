//===- CallGraph.cpp - Summaries, from the leaves up ----------------------===//

#include "Transforms/Access/CallGraph.h"
#include "Transforms/Access/Builder.h"

using namespace kjit::flow;
using namespace llvm;

Ref CallGraph::addCall(Graph &G, const Function &Callee, ArrayRef<Ref> Args) {
  visit(Callee);
  if (const std::optional<Summary> &Known = Summaries.at(&Callee))
    return Known->call(G, Args);
  for (Ref Arg : Args)
    G.use(Arg, Uses::Escape);
  return G.unknown();
}

/// Tarjan's algorithm. Gives the first position in Open that \p F leads to.
unsigned CallGraph::visit(const Function &F) {
  if (Summaries.contains(&F))
    return UINT_MAX;
  auto [It, IsNew] = Positions.try_emplace(&F, Open.size());
  unsigned Position = It->second, First = Position;
  if (!IsNew)
    return Position;
  Open.push_back(&F);
  for (const Function *Callee : calleesOf(F))
    First = std::min(First, visit(*Callee));
  if (First == Position) {
    summarizeCycle(ArrayRef(Open).drop_front(Position));
    Open.truncate(Position);
  }
  return First;
}

void CallGraph::summarizeCycle(ArrayRef<const Function *> Cycle) {
  Graph G;
  SmallVector<Ports, 1> Ends;
  // With a result for each, every summary would hold the whole cycle's.
  SmallDenseMap<Type *, Ref> Results;
  for (const Function *F : Cycle) {
    Ports &Own = Ends.emplace_back();
    while (Own.Args.size() != F->arg_size())
      Own.Args.push_back(G.create());
    if (!F->getReturnType()->isVoidTy())
      Own.Result =
          Results.try_emplace(F->getReturnType(), G.create()).first->second;
  }

  unsigned Start = Positions.at(Cycle.front());
  auto AddCall = [&](const Function &Callee, ArrayRef<Ref> Args) {
    if (Summaries.contains(&Callee))
      return addCall(G, Callee, Args);
    return Ends[Positions.at(&Callee) - Start].call(G, Args);
  };
  for (auto [F, Own] : zip_equal(Cycle, Ends))
    addBody(G, *F, Own, AddCall);
  for (auto &&[F, Found] : zip_equal(Cycle, summarize(G, Ends)))
    Summaries[F] = std::move(Found);
}
