//===- AccessAnalysis.cpp - What kernels read and write -------------------===//
//
// A kernel is called as any function is, from a graph that holds nothing but
// its parameters. Their source types then say which fields are pointers.
//
//===----------------------------------------------------------------------===//

#include "Transforms/AccessAnalysis.h"
#include "Transforms/Access/CallGraph.h"
#include "Transforms/Access/Callees.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"

using namespace kjit;
using namespace kjit::flow;
using llvm::ArrayRef;
using llvm::SmallVector;

/// In a larger array, pointers are not told from the numbers between them.
static constexpr uint64_t MaxArrayByElements = 1024;
/// A parameter whose types have more members than this is not followed.
static constexpr unsigned MaxMembers = 1 << 14;

/// Whether \p Test holds for a data pointer in \p Types, or behind one.
static bool anyPointer(ArrayRef<const Type *> Types,
                       llvm::function_ref<bool(const Type &)> Test) {
  llvm::SmallSetVector<const Type *, 16> Seen(llvm::from_range, Types);
  for (size_t I = 0; I != Seen.size(); ++I) {
    const Type &T = *Seen[I];
    if (T.isDataPointer() && Test(T))
      return true;
    if (T.isDataPointer() || T.Kind == KJIT_TYPE_ARRAY)
      Seen.insert(T.Element);
    for (const Field &F : T.Fields)
      Seen.insert(F.Ty);
  }
  return false;
}

static bool holdsPointers(const Type &T) {
  return anyPointer(&T, [](const Type &) { return true; });
}

static bool pointsToNonConst(const Signature &Kernel) {
  return anyPointer(
      llvm::to_vector(llvm::map_range(Kernel.Params, std::mem_fn(&Param::Ty))),
      [](const Type &Pointer) {
        return !Pointer.Element->stripArrays().isConst();
      });
}

namespace {

/// Finds the values of the pointers in an object, and of those behind them.
class InnerPointers {
public:
  explicit InnerPointers(Graph &G) : G(G) {}

  void addObject(const Type &T, Ref Address);
  void addPointee(const Type &T, Ref Pointer);

  /// Empty if there are none, or too many.
  ArrayRef<Ref> found() const {
    return Members > MaxMembers ? ArrayRef<Ref>() : Found;
  }

private:
  void addArray(const Type &T, Ref Address);

  Graph &G;
  SmallVector<Ref, 2> Found;
  /// By pointee. Pointers of one type are merged, which ends a list or a tree.
  llvm::SmallDenseMap<const Type *, Ref> First;
  unsigned Members = 0;
};

} // namespace

void InnerPointers::addObject(const Type &T, Ref Address) {
  if (++Members > MaxMembers)
    return;
  if (T.Kind == KJIT_TYPE_ARRAY)
    return addArray(T, Address);
  if (!T.isDataPointer()) {
    for (const Field &F : T.Fields)
      addObject(*F.Ty, Address + F.BitOffset / 8);
    return;
  }
  Ref Pointer = G.field(Address, T.Size);
  if (auto [It, IsNew] = First.try_emplace(T.Element, Pointer); !IsNew)
    return G.merge(It->second, Pointer);
  Found.push_back(Pointer);
  addPointee(*T.Element, Pointer);
}

void InnerPointers::addArray(const Type &T, Ref Address) {
  if (!holdsPointers(T))
    return;
  uint64_t Count = 1;
  // It may be a flexible member, or an old way to write one.
  if (T.Count <= 1 || !T.Size)
    G.step(Address, T.Element->Size ? T.Element->Size : 1);
  else if (T.Size > MaxArrayByElements)
    G.field(Address, T.Size);
  else
    Count = T.Count;
  for (uint64_t I = 0; I != Count; ++I)
    addObject(*T.Element, Address + I * T.Element->Size);
}

void InnerPointers::addPointee(const Type &T, Ref Pointer) {
  if (!holdsPointers(T))
    return;
  G.step(Pointer, T.Size);
  addObject(T, Pointer);
}

/// Calls \p Body with the parameters that lie at \p Slots. False if its
/// arguments are not those that the front end expected.
static bool addKernelCall(Graph &G, CallGraph &Calls,
                          const llvm::Function &Body,
                          ArrayRef<ArgumentOrigin> Origins,
                          ArrayRef<Ref> Slots) {
  if (Body.arg_size() != Origins.size())
    return false;
  SmallVector<Ref> Args;
  for (auto [Arg, Origin] : llvm::zip_equal(Body.args(), Origins)) {
    llvm::Type *T = Arg.getType();
    if (Origin.Param == ArgumentOrigin::Hidden)
      Args.push_back(G.create());
    else if (Origin.Param >= Slots.size())
      return false;
    else if (Origin.Offset == ArgumentOrigin::Indirect)
      Args.push_back(Slots[Origin.Param]);
    else if (Ref Address = Slots[Origin.Param] + Origin.Offset;
             T->isAggregateType())
      Args.push_back(Address);
    else
      Args.push_back(
          G.field(Address, Body.getDataLayout().getTypeStoreSize(T)));
  }
  Calls.addCall(G, Body, Args);
  return true;
}

static Access accessThrough(Graph &G, ArrayRef<Ref> Pointers) {
  Uses All = Pointers.empty() ? Uses::Escape : Uses::None;
  for (Ref Pointer : Pointers)
    All |= G.usesOf(Pointer);
  return {any(All & (Uses::Read | Uses::Escape)),
          any(All & (Uses::Write | Uses::Escape))};
}

static void analyze(Signature &Kernel, const ArgumentMap &Map,
                    CallGraph &Calls) {
  Graph G;
  SmallVector<Ref> Slots;
  while (Slots.size() != Kernel.Params.size())
    Slots.push_back(G.create(Traits::HoldsForeign));
  Bodies Versions = bodiesOf(*Map.Kernel);
  if (Versions.empty() || !all_of(Versions, [&](const llvm::Function *Body) {
        return addKernelCall(G, Calls, *Body, Map.Origins, Slots);
      }))
    return;

  struct Pointers {
    SmallVector<Ref, 1> Direct, Inner;
  };
  SmallVector<Pointers> OfParams;
  for (auto [P, Slot] : llvm::zip_equal(Kernel.Params, Slots)) {
    Pointers &Own = OfParams.emplace_back();
    InnerPointers Inner(G);
    if (P.Ty->isDataPointer()) {
      Own.Direct = {G.field(Slot, P.Ty->Size)};
      Inner.addPointee(*P.Ty->Element, Own.Direct.front());
    } else {
      Inner.addObject(*P.Ty, Slot);
    }
    append_range(Own.Inner, Inner.found());
  }
  G.solve();
  for (auto [P, Own] : llvm::zip_equal(Kernel.Params, OfParams)) {
    P.Direct = accessThrough(G, Own.Direct);
    P.Inner = accessThrough(G, Own.Inner);
  }
}

void kjit::analyzeAccess(llvm::MutableArrayRef<Signature> Kernels,
                         const llvm::StringMap<ArgumentMap> &Maps) {
  CallGraph Calls;
  for (Signature &Kernel : Kernels)
    if (auto It = Maps.find(Kernel.Symbol);
        It != Maps.end() && pointsToNonConst(Kernel))
      analyze(Kernel, It->second, Calls);
}
