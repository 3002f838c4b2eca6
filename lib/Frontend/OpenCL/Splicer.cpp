//===- Splicer.cpp - A source and its headers as one text -----------------===//

#include "Frontend/OpenCL/Splicer.h"
#include "Frontend/DiagnosticCollector.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace kjit;

//===----------------------------------------------------------------------===//
// What Clang has read
//===----------------------------------------------------------------------===//

class Splicer::Watcher : public PPCallbacks {
public:
  Watcher(Splicer &Owner, StringRef Builtins)
      : Owner(Owner), Builtins(Builtins) {}

private:
  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    LastInclude = Hash;
    Owner.Included[Hash] = {};
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID From,
                        SourceLocation) override {
    if (Reason != LexedFileChangeReason::EnterFile || LastInclude.isInvalid())
      return;
    Owner.Included[std::exchange(LastInclude, {})] = File;
    if (From == Owner.PP.getPredefinesFileID() &&
        Owner.PP.getSourceManager().getNonBuiltinFilenameForID(File) !=
            Builtins)
      Owner.Forced.push_back(File);
  }

  void HasInclude(SourceLocation, StringRef, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    AskedForFile = true;
  }

  void If(SourceLocation Loc, SourceRange, ConditionValueKind Value) override {
    if (std::exchange(AskedForFile, false))
      Owner.Decided[Loc] = Value == CVK_True;
  }

  void Elif(SourceLocation Loc, SourceRange Range, ConditionValueKind Value,
            SourceLocation) override {
    If(Loc, Range, Value);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    Owner.Skipped[Range.getBegin()] = Range.getEnd();
  }

  void PragmaDirective(SourceLocation, PragmaIntroducerKind Kind) override {
    Owner.HasPragmaOperators |= Kind != PIK_HashPragma;
  }

  Splicer &Owner;
  StringRef Builtins;
  SourceLocation LastInclude;
  bool AskedForFile = false;
};

Splicer::Splicer(Preprocessor &PP, StringRef Builtins) : PP(PP) {
  PP.addPPCallbacks(std::make_unique<Watcher>(*this, Builtins));
}

const std::vector<Directive> &Splicer::directivesOf(FileID File) {
  auto [It, IsNew] = Scanned.try_emplace(File);
  if (IsNew)
    It->second = scanDirectives(PP, File);
  return It->second;
}

bool Splicer::isBuiltin(SourceLocation Loc) const {
  // Files have their locations in the order in which they are entered, but the
  // main file comes first, and those of a preamble last.
  const SourceManager &SM = PP.getSourceManager();
  return SM.isLoadedSourceLocation(Loc) ||
         (Loc < SM.getLocForStartOfFile(Forced.front()) &&
          !SM.isWrittenInMainFile(Loc) && !SM.isWrittenInScratchSpace(Loc));
}

SmallVector<FileID> Splicer::usersFiles() const {
  const SourceManager &SM = PP.getSourceManager();
  SmallVector<FileID> Files = {SM.getMainFileID()};
  for (FileID File : llvm::make_second_range(Included))
    if (File.isValid() && !isBuiltin(SM.getLocForStartOfFile(File)))
      Files.push_back(File);
  return Files;
}

bool Splicer::isSkipped(const Directive &Branch, const Directive &Next) const {
  auto Later = Skipped.upper_bound(Branch.Begin);
  return Later != Skipped.begin() && Next.Begin < std::prev(Later)->second;
}

bool Splicer::tests(llvm::function_ref<bool(StringRef)> IsOpen) {
  const SourceManager &SM = PP.getSourceManager();
  llvm::SmallSetVector<IdentifierInfo *, 16> Names;
  for (FileID File : usersFiles())
    for (const Directive &D : directivesOf(File))
      if (D.opensConditional() || D.continuesConditional())
        for (StringRef Word : llvm::drop_begin(D.Words))
          Names.insert(PP.getIdentifierInfo(Word));

  for (size_t I = 0; I != Names.size(); ++I) {
    bool IsUsersOwn = false;
    for (const MacroDirective *Step =
             PP.getLocalMacroDirectiveHistory(Names[I]);
         Step; Step = Step->getPrevious()) {
      if (isBuiltin(Step->getLocation()))
        continue;
      IsUsersOwn |= SM.getFileID(Step->getLocation()) == Forced.front();
      const auto *Definition = dyn_cast<DefMacroDirective>(Step);
      if (!Definition)
        continue;
      // Any other may be a default for where the device does not define it.
      const MacroInfo &Macro = *Definition->getInfo();
      IsUsersOwn |= Macro.tokens_empty() || Macro.isUsedForHeaderGuard();
      for (const Token &Tok : Macro.tokens())
        if (Tok.is(tok::identifier))
          Names.insert(Tok.getIdentifierInfo());
    }
    if (!IsUsersOwn && IsOpen(Names[I]->getName()))
      return true;
  }
  return false;
}

std::optional<StringRef> Splicer::repeatable(SourceLocation Begin,
                                             SourceLocation End) {
  const SourceManager &SM = PP.getSourceManager();
  if (!Begin.isFileID() || !End.isFileID() ||
      !SM.isWrittenInSameFile(Begin, End))
    return std::nullopt;
  int Depth = 0;
  for (const Directive &D : directivesOf(SM.getFileID(Begin))) {
    if (D.Begin < Begin || End < D.Begin)
      continue;
    Depth += D.opensConditional();
    bool IsConditional = D.opensConditional() || D.continuesConditional() ||
                         D.closesConditional();
    if (IsConditional ? !Depth || replacement(D)
                      : D.word(0) != "pragma" || D.word(1).ends_with("_macro"))
      return std::nullopt;
    Depth -= D.closesConditional();
  }
  if (Depth)
    return std::nullopt;
  return Lexer::getSourceText(CharSourceRange::getCharRange(Begin, End), SM,
                              PP.getLangOpts());
}

//===----------------------------------------------------------------------===//
// What the device reads
//===----------------------------------------------------------------------===//

std::string Splicer::lineMarker(SourceLocation Loc) const {
  SourcePosition Where = positionOf(PP.getSourceManager(), Loc);
  std::string Text = llvm::formatv("#line {0} \"", Where.Line);
  llvm::raw_string_ostream OS(Text);
  // Two question marks could start a trigraph.
  for (const char &C : Where.File)
    (C == '?' ? OS << '\\' : OS).write_escaped({&C, 1});
  return Text + "\"\n";
}

void Splicer::insertAfter(SourceLocation Loc, StringRef Lines) {
  const SourceManager &SM = PP.getSourceManager();
  insertBefore(PP.getLocForEndOfToken(SM.getExpansionRange(Loc).getEnd()),
               Lines);
}

std::string Splicer::onlyIfInStep(const std::string &Lines) {
  MarksOtherBranches = true;
  return "#ifndef KJIT_OTHER_BRANCH\n" + Lines + "#endif\n";
}

/// Defines a macro on each way through the conditionals that is not Clang's.
void Splicer::markOtherBranches(FileID File) {
  const std::string Mark = "#define KJIT_OTHER_BRANCH\n";
  // For each open conditional: Clang has taken a branch, and there is no #else.
  SmallVector<bool> MayBeMissed;
  for (const Directive &D : directivesOf(File)) {
    if (D.closesConditional() && MayBeMissed.pop_back_val())
      insertBefore(D.Begin, "#else\n" + Mark);
    if (D.opensConditional())
      MayBeMissed.push_back(false);
    else if (!D.continuesConditional())
      continue;
    // At least an #endif follows.
    bool IsTaken = !isSkipped(D, *std::next(&D));
    if (!IsTaken)
      insertBefore(D.End, Mark);
    MayBeMissed.back() = (MayBeMissed.back() || IsTaken) && D.word(0) != "else";
  }
}

static bool isPragma(const Directive &D, StringRef Name) {
  return D.word(0) == "pragma" && D.word(1) == Name;
}

bool Splicer::isOnce(FileID File) {
  OptionalFileEntryRef Entry = PP.getSourceManager().getFileEntryRefForID(File);
  return PP.getHeaderSearchInfo().getFileInfo(*Entry).isPragmaOnce ||
         llvm::any_of(directivesOf(File),
                      [](const Directive &D) { return isPragma(D, "once"); });
}

/// The macro that stands for the `#pragma once` of \p File.
std::string Splicer::guardOf(FileID File) {
  const FileEntry *Entry = PP.getSourceManager().getFileEntryForID(File);
  return llvm::formatv(
      "KJIT_ONCE_{0}",
      GuardNumbers.try_emplace(Entry, GuardNumbers.size()).first->second);
}

/// For an include whose file Clang has not entered.
std::string Splicer::spliceSkipped(const Directive &Include) {
  std::string Unread = Included.contains(Include.Begin)
                           ? ""
                           : "#error kjit has not read this header, since "
                             "Clang does not take this branch";
  StringRef Name = Include.word(1);
  bool IsAngled = Name.starts_with("<");
  if (!TakesOtherBranches || Allowance < 0 || Include.word(0) != "include" ||
      Name.size() < 3 || !(IsAngled || Name.starts_with("\"")))
    return Unread;

  SourceManager &SM = PP.getSourceManager();
  OptionalFileEntryRef From = SM.getFileEntryRefForID(Open.back());
  OptionalFileEntryRef Entry = PP.getHeaderSearchInfo().LookupFile(
      Name.drop_front().drop_back(), Include.Begin, IsAngled,
      /*FromDir=*/nullptr, /*CurDir=*/nullptr, {{From, From->getDir()}},
      /*SearchPath=*/nullptr, /*RelativePath=*/nullptr,
      /*RequestingModule=*/nullptr, /*SuggestedModule=*/nullptr,
      /*IsMapped=*/nullptr, /*IsFrameworkFound=*/nullptr);
  if (!Entry)
    return Unread;
  if (llvm::any_of(Open,
                   [&](FileID F) { return SM.getFileEntryForID(F) == *Entry; }))
    return "";
  Allowance -= Entry->getSize();
  return spliceFile(SM.createFileID(*Entry, Include.Begin, SrcMgr::C_User));
}

/// Nothing if \p D stays as it is.
std::optional<std::string> Splicer::replacement(const Directive &D) {
  if (D.isInclude()) {
    FileID File = Included.lookup(D.Begin);
    return File.isValid() ? spliceFile(File) : spliceSkipped(D);
  }
  if (isPragma(D, "once"))
    return "#define " + guardOf(Open.back());
  if (isPragma(D, "kjit") ||
      (D.word(0) == "pragma" && D.word(2) == "system_header"))
    return "";
  if (auto It = Decided.lower_bound(D.Begin);
      It != Decided.end() && It->first < D.End)
    return llvm::formatv("#{0} {1}", D.word(0), int(It->second));
  return std::nullopt;
}

std::string Splicer::spliceFile(FileID File) {
  const SourceManager &SM = PP.getSourceManager();
  Open.push_back(File);
  SourceLocation Done = SM.getLocForStartOfFile(File);
  std::string Text = lineMarker(Done);
  if (SM.getBufferData(File).starts_with("\xEF\xBB\xBF"))
    Done = Done.getLocWithOffset(3);

  auto CopyUpTo = [&](SourceLocation End) {
    Text.append(SM.getCharacterData(Done), SM.getCharacterData(End));
    Done = End;
  };
  auto Insertion = Insertions.lower_bound(Done);
  auto AdvanceTo = [&](SourceLocation End) {
    for (; Insertion != Insertions.end() && Insertion->first <= End;
         ++Insertion) {
      CopyUpTo(Insertion->first);
      Text += "\n" + Insertion->second + lineMarker(Done);
    }
    CopyUpTo(End);
  };

  for (const Directive &D : directivesOf(File)) {
    AdvanceTo(D.Begin);
    if (std::optional<std::string> Instead = replacement(D)) {
      Text += *Instead;
      Done = D.End;
      // A marker in a branch that is skipped would not count.
      if (!StringRef(*Instead).contains('\n'))
        Text.append(SM.getSpellingLineNumber(D.End) -
                        SM.getSpellingLineNumber(D.Begin),
                    '\n');
      else
        Text += lineMarker(Done);
    } else if (TakesOtherBranches &&
               (D.continuesConditional() || D.closesConditional())) {
      AdvanceTo(D.End);
      Text += "\n" + lineMarker(Done);
    }
  }
  AdvanceTo(SM.getLocForEndOfFile(File));
  Open.pop_back();

  // A last backslash takes one of these.
  Text += "\n\n";
  if (!isOnce(File))
    return Text;
  return "#ifndef " + guardOf(File) + "\n" + Text + "#endif\n";
}

/// Devices take a NUL for the end. To Clang it is a space, but for in a
/// literal.
static void replaceNULs(std::string &Text, const LangOptions &Lang) {
  std::string Result;
  const char *Done = Text.data();
  Lexer Raw({}, Lang, Done, Done, Done + Text.size());
  auto CopyUpTo = [&](const char *End, StringRef ForNUL) {
    for (; Done != End; ++Done)
      Result += *Done ? StringRef(Done, 1) : ForNUL;
  };
  Token Tok;
  do {
    Raw.LexFromRawLexer(Tok);
    if (!Tok.isLiteral())
      continue;
    CopyUpTo(Tok.getLiteralData(), " ");
    CopyUpTo(Done + Tok.getLength(), "\\000");
  } while (Tok.isNot(tok::eof));
  CopyUpTo(Text.data() + Text.size(), " ");
  Text = std::move(Result);
}

std::string Splicer::splice(bool OtherBranches) {
  TakesOtherBranches = OtherBranches;
  if (MarksOtherBranches)
    for (FileID File : usersFiles())
      markOtherBranches(File);
  std::string Text;
  // A macro may make `_Pragma("kjit ...")`, which cannot then be cut out.
  if (HasPragmaOperators)
    Text = "#ifdef __clang__\n"
           "#pragma clang diagnostic ignored \"-Wunknown-pragmas\"\n"
           "#endif\n";
  for (FileID File : Forced)
    Text += spliceFile(File);
  Text += spliceFile(PP.getSourceManager().getMainFileID());
  if (StringRef(Text).contains('\0'))
    replaceNULs(Text, PP.getLangOpts());
  return Text;
}
