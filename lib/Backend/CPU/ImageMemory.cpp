//===- ImageMemory.cpp - One module's share of an arena -------------------===//

#include "Backend/CPU/ImageMemory.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/Support/Process.h"

using namespace kjit;
using namespace llvm;
using namespace llvm::jitlink;

/// What undoes an object's finalisation, such as registering its unwind table.
using Cleanups = std::vector<orc::shared::WrapperFunctionCall>;

class ImageMemory::Pending : public InFlightAlloc {
public:
  explicit Pending(LinkGraph &G) : G(G) {}

  SmallVector<std::pair<sys::MemoryBlock, orc::MemProt>, 3> Segments;

private:
  void finalize(OnFinalizedFunction OnFinalized) override {
    for (const auto &[Memory, Protection] : Segments)
      if (std::error_code EC = sys::Memory::protectMappedMemory(
              Memory, toSysMemoryProtectionFlags(Protection)))
        return OnFinalized(errorCodeToError(EC));
    Expected<Cleanups> Undo = orc::shared::runFinalizeActions(G.allocActions());
    if (!Undo)
      return OnFinalized(Undo.takeError());
    OnFinalized(FinalizedAlloc(
        orc::ExecutorAddr::fromPtr(new Cleanups(std::move(*Undo)))));
  }

  void abandon(OnAbandonedFunction OnAbandoned) override {
    OnAbandoned(Error::success());
  }

  LinkGraph &G;
};

static PageArena::Kind kindOf(orc::MemProt Protection) {
  if ((Protection & orc::MemProt::Exec) != orc::MemProt::None)
    return PageArena::Code;
  return (Protection & orc::MemProt::Write) != orc::MemProt::None
             ? PageArena::Variables
             : PageArena::Constants;
}

Expected<std::unique_ptr<JITLinkMemoryManager::InFlightAlloc>>
ImageMemory::place(LinkGraph &G) {
  const Align Page(sys::Process::getPageSizeEstimate());
  auto PagesOf = [&](const BasicLayout::Segment &S) {
    return alignTo(S.ContentSize + S.ZeroFillSize, Page);
  };
  BasicLayout Layout(G);
  std::array<size_t, PageArena::NumKinds> Sizes = {};
  for (const auto &[Group, Segment] : Layout.segments())
    Sizes[kindOf(Group.getMemProt())] +=
        PagesOf(Segment) + std::max(Segment.Alignment, Page).value() -
        Page.value();

  Expected<PageArena::Block> Block =
      Arena->allocate(Sizes, Blocks.empty() ? nullptr : Blocks[0][0].Start);
  if (!Block)
    return Block.takeError();
  Blocks.push_back(*Block);

  auto Result = std::make_unique<Pending>(G);
  for (auto &[Group, Segment] : Layout.segments()) {
    char *&Next = (*Block)[kindOf(Group.getMemProt())].Start;
    Segment.Addr = orc::ExecutorAddr(alignAddr(Next, Segment.Alignment));
    Segment.WorkingMem = Segment.Addr.toPtr<char *>();
    Next = Segment.WorkingMem + PagesOf(Segment);
    Result->Segments.push_back(
        {{Segment.WorkingMem, PagesOf(Segment)}, Group.getMemProt()});
  }
  if (Error E = Layout.apply())
    return E;
  return Result;
}

void ImageMemory::allocate(const JITLinkDylib *, LinkGraph &G,
                           OnAllocatedFunction OnAllocated) {
  OnAllocated(place(G));
}

void ImageMemory::deallocate(std::vector<FinalizedAlloc> Allocs,
                             OnDeallocatedFunction OnDeallocated) {
  Error Result = Error::success();
  for (FinalizedAlloc &Alloc : Allocs) {
    std::unique_ptr<Cleanups> Undo(Alloc.release().toPtr<Cleanups *>());
    Result =
        joinErrors(std::move(Result), orc::shared::runDeallocActions(*Undo));
  }
  OnDeallocated(std::move(Result));
}

bool ImageMemory::hasVariableAt(const void *Address) const {
  return any_of(Blocks, [&](const PageArena::Block &Block) {
    return Block[PageArena::Variables].contains(Address);
  });
}

ImageMemory::~ImageMemory() {
  for (const PageArena::Block &Block : Blocks)
    Arena->deallocate(Block);
}
