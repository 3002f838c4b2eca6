//===- InputWatcher.cpp - What one parse depends on -----------------------===//

#include "Frontend/InputWatcher.h"
#include "Frontend/FileSystem.h"
#include "Support/Assembly.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace kjit;

class InputWatcher::Callbacks : public PPCallbacks {
public:
  Callbacks(InputWatcher &Watcher, const FileManager &Files)
      : Watcher(Watcher), Files(Files) {}

private:
  void InclusionDirective(SourceLocation, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    Watcher.HasSearched = true;
  }

  void HasInclude(SourceLocation, StringRef, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    Watcher.HasSearched = true;
  }

  void HasEmbed(SourceLocation, StringRef, bool,
                OptionalFileEntryRef) override {
    Watcher.HasSearched = true;
  }

  /// Any other way to a file, such as #embed, is an error if it finds none.
  void EndOfMainFile() override {
    Watcher.HasSearched |= Files.getNumUniqueRealFiles() > 1;
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override {
    if (Macro.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                           Name.getIdentifierInfo()->getName()))
      Watcher.Seen.markVolatile();
  }

  InputWatcher &Watcher;
  const FileManager &Files;
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> InputWatcher::disk() {
  return Seen.recording(diskFileSystem());
}

void InputWatcher::attach(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<Callbacks>(*this, PP.getFileManager()));
}

void InputWatcher::inspect(const llvm::Module &IR) {
  for (StringRef Assembly : assemblyOf(IR))
    if (Assembly.contains_insensitive(".incbin") ||
        Assembly.contains_insensitive(".include"))
      Seen.markVolatile();
}

void InputWatcher::addTo(Dependencies &Inputs,
                         const Dependencies &OfDriver) const {
  if (OfPreamble)
    Inputs.merge(*OfPreamble);
  if (HasSearched || OfPreamble) {
    Inputs.merge(OfDriver);
    Inputs.merge(Seen);
  } else if (OfDriver.isVolatile() || Seen.isVolatile()) {
    Inputs.markVolatile();
  }
}
