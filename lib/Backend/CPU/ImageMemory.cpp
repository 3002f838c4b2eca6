//===- ImageMemory.cpp - One module's share of an arena -------------------===//

#include "Backend/CPU/ImageMemory.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/Support/Process.h"

using namespace kjit;
using namespace llvm;
using namespace llvm::jitlink;

class ImageMemory::Pending : public JITLinkMemoryManager::InFlightAlloc {
public:
  Pending(ImageMemory &Owner, LinkGraph &G) : Owner(Owner), G(G) {}

  SmallVector<std::pair<sys::MemoryBlock, orc::MemProt>, 3> Segments;

private:
  void finalize(OnFinalizedFunction OnFinalized) override {
    for (const auto &[Memory, Protection] : Segments)
      if (Protection != (orc::MemProt::Read | orc::MemProt::Write))
        if (std::error_code EC = sys::Memory::protectMappedMemory(
                Memory, toSysMemoryProtectionFlags(Protection)))
          return OnFinalized(errorCodeToError(EC));
    auto Undo = orc::shared::runFinalizeActions(G.allocActions());
    if (!Undo)
      return OnFinalized(Undo.takeError());
    append_range(Owner.Cleanups, *Undo);
    OnFinalized(JITLinkMemoryManager::FinalizedAlloc(
        orc::ExecutorAddr::fromPtr(&Owner)));
  }

  void abandon(OnAbandonedFunction OnAbandoned) override {
    OnAbandoned(Error::success());
  }

  ImageMemory &Owner;
  LinkGraph &G;
};

class ImageMemory::Manager : public JITLinkMemoryManager {
public:
  explicit Manager(ImageMemory &Owner) : Owner(Owner) {}

private:
  void allocate(const JITLinkDylib *, LinkGraph &G,
                OnAllocatedFunction OnAllocated) override {
    OnAllocated(Owner.place(G));
  }

  void deallocate(std::vector<FinalizedAlloc> Allocs,
                  OnDeallocatedFunction OnDeallocated) override {
    for (FinalizedAlloc &Alloc : Allocs)
      Alloc.release();
    OnDeallocated(Error::success());
  }

  ImageMemory &Owner;
};

std::unique_ptr<JITLinkMemoryManager> ImageMemory::makeManager() {
  return std::make_unique<Manager>(*this);
}

static PageArena::Kind kindOf(orc::MemProt Protection) {
  if ((Protection & orc::MemProt::Exec) != orc::MemProt::None)
    return PageArena::Code;
  return (Protection & orc::MemProt::Write) != orc::MemProt::None
             ? PageArena::Variables
             : PageArena::Constants;
}

Expected<std::unique_ptr<ImageMemory::Pending>>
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

  auto Result = std::make_unique<Pending>(*this, G);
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

bool ImageMemory::hasVariableAt(const void *Address) const {
  return any_of(Blocks, [&](const PageArena::Block &Block) {
    return Block[PageArena::Variables].contains(Address);
  });
}

ImageMemory::~ImageMemory() {
  consumeError(orc::shared::runDeallocActions(Cleanups));
  for (const PageArena::Block &Block : Blocks)
    Arena->deallocate(Block);
}
