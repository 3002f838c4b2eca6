//===- FileSystem.cpp - Texts in memory, laid over the disk ---------------===//

#include "Frontend/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace kjit;
using namespace llvm;

IntrusiveRefCntPtr<vfs::FileSystem> kjit::diskFileSystem() {
  IntrusiveRefCntPtr<vfs::FileSystem> Disk = vfs::getRealFileSystem();
  if (Disk->getCurrentWorkingDirectory())
    return Disk;
  // The host's working directory is gone, and an overlay needs one.
  Disk = vfs::createPhysicalFileSystem();
  cantFail(errorCodeToError(Disk->setCurrentWorkingDirectory("/")));
  return Disk;
}

IntrusiveRefCntPtr<vfs::FileSystem>
kjit::overlayFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> Disk,
                        const SourceFile &Main, ArrayRef<SourceFile> Headers) {
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto Overlay = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(Disk));
  Overlay->pushOverlay(Memory);

  // The copy adds the terminator that Clang's lexer needs.
  auto Add = [&](const Twine &Path, StringRef Text) {
    Memory->addFile(Path, /*ModificationTime=*/0,
                    MemoryBuffer::getMemBufferCopy(Text));
  };
  Add(Main.Name, Main.Text);
  for (const SourceFile &Header : Headers) {
    if (sys::path::is_absolute(Header.Name)) {
      Add(Header.Name, Header.Text);
      continue;
    }
    SmallString<128> OnPath(MemoryHeaderDir);
    sys::path::append(OnPath, Header.Name);
    Add(OnPath, Header.Text);
    // #include "..." looks beside the source first. A link keeps it one file
    // for #pragma once.
    SmallString<128> BesideSource(sys::path::parent_path(Main.Name));
    sys::path::append(BesideSource, Header.Name);
    Memory->addHardLink(BesideSource, OnPath);
  }
  return Overlay;
}
