//===- Finder.cpp - The preamble for a source -----------------------------===//
//
// A preamble's key has the macros that its headers mention and no others, but
// only the preamble knows which those are. So a search starts with the names
// that mattered before, and adds to them until it finds or builds a preamble
// that mentions none of the source's remaining macros. The same goes for the
// texts of headers from memory.
//
//===----------------------------------------------------------------------===//

#include "Frontend/Preamble/Finder.h"
#include "Cache/Ledger.h"
#include "Frontend/Preamble/Builder.h"
#include "Support/Bytes.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace kjit;
using namespace llvm;

static bool allowsPreambles(const Invocation &How) {
  const clang::CodeGenOptions &CodeGen = How.Options->getCodeGenOpts();
  const clang::LangOptions &Lang = How.Options->getLangOpts();
  // Full debug information lists what a source does not use, such as the
  // `using` declarations of C++'s headers.
  bool ListsUnused = CodeGen.MacroDebugInfo ||
                     CodeGen.hasMaybeUnusedDebugInfo() ||
                     (Lang.CPlusPlus && CodeGen.hasReducedDebugInfo());
  // Hazards does not know Microsoft's pragmas.
  return !ListsUnused && !Lang.MicrosoftExt && !How.Inputs->isVolatile();
}

static std::vector<std::string> forcedIncludes(const Invocation &How) {
  const clang::PreprocessorOptions &Opts = How.Options->getPreprocessorOpts();
  std::vector<std::string> Paths = Opts.MacroIncludes;
  append_range(Paths, Opts.Includes);
  return Paths;
}

static bool hasRelativePaths(const Invocation &How) {
  auto IsRelative = [](StringRef Path) { return sys::path::is_relative(Path); };
  return any_of(forcedIncludes(How), IsRelative) ||
         any_of(How.Options->getHeaderSearchOpts().UserEntries,
                [&](const auto &Entry) { return IsRelative(Entry.Path); });
}

/// For the preamble of one prefix.
class PreambleFinder::Search {
public:
  Search(PreambleFinder &Owner, const Invocation &How, const UnitHooks &Hooks,
         ArrayRef<LeadingDirective> Prefix)
      : Owner(Owner), Store(Owner.Store), Input(Owner.Input), How(How),
        Hooks(Hooks), Prefix(Prefix), FamilyKey(familyKey()) {}

  /// Null if there is none yet.
  std::shared_ptr<const Preamble> run();

  Digest family() const { return FamilyKey; }
  /// What the result of run() stands in for.
  ArrayRef<LeadingDirective> chosen() const { return Chosen; }

private:
  bool looksNearby() const;
  Digest familyKey() const;
  void choose();
  bool learnMacros(const Preamble &P);
  bool learnHeaders(const Preamble &P);
  bool wasWanted();
  std::shared_ptr<const Preamble> build();

  PreambleFinder &Owner;
  PreambleStore &Store;
  const UnitInput &Input;
  const Invocation &How;
  const UnitHooks &Hooks;
  ArrayRef<LeadingDirective> Prefix;
  Digest FamilyKey, Key;
  std::set<std::string, std::less<>> Relevant;
  std::vector<LeadingDirective> Chosen;
  /// Of the directives that are not chosen.
  std::vector<StringRef> OtherNames;
};

static void addDirective(ByteWriter &Out, const LeadingDirective &D) {
  Out.number(D.Is);
  Out.text(D.Text);
}

bool PreambleFinder::Search::looksNearby() const {
  return !Input.Wanted.Headers.empty() ||
         any_of(Prefix, std::mem_fn(&LeadingDirective::LooksNearby));
}

Digest PreambleFinder::Search::familyKey() const {
  ByteWriter Out;
  Out.text(buildID());
  Out.number(How.Identity.Low);
  Out.number(How.Identity.High);
  Out.number(Input.Wanted.Headers.size());
  for (const SourceFile &Header : Input.Wanted.Headers) {
    Out.text(Header.Name);
    // __has_embed can tell.
    Out.number(Header.Text.empty());
  }

  // Clang saves the absolute path of each header.
  StringRef Folder = sys::path::parent_path(Input.Source.Name);
  SmallString<256> WorkingDir;
  if (hasRelativePaths(How) ||
      (looksNearby() && !sys::path::is_absolute(Folder)))
    if (sys::fs::current_path(WorkingDir))
      WorkingDir = "?";
  Out.text(WorkingDir);
  Out.text(looksNearby() ? Folder : "");

  for (const LeadingDirective &D : Prefix)
    if (D.Names.empty())
      addDirective(Out, D);
  return Digest::of(Out.Bytes);
}

/// How a header from memory is listed among macros.
static std::string relevanceOf(const SourceFile &Header) {
  return ("/" + Header.Name).str();
}

void PreambleFinder::Search::choose() {
  Chosen.clear();
  OtherNames.clear();
  ByteWriter Out;
  Out.number(FamilyKey.Low);
  Out.number(FamilyKey.High);
  for (const LeadingDirective &D : Prefix)
    if (D.Names.empty() || any_of(D.Names, [&](StringRef Name) {
          return Relevant.contains(Name);
        }))
      addDirective(Out, Chosen.emplace_back(D));
    else
      append_range(OtherNames, D.Names);
  for (const SourceFile &Header : Input.Wanted.Headers)
    Out.text(Relevant.contains(relevanceOf(Header)) ? Header.Text : "");
  Key = Digest::of(Out.Bytes);
}

/// Whether \p P mentions more of the source's macros than it was given.
bool PreambleFinder::Search::learnMacros(const Preamble &P) {
  size_t Before = Relevant.size();
  for (StringRef Name : OtherNames)
    if (P.mentions(Name))
      Relevant.emplace(Name);
  if (Relevant.size() == Before)
    return false;
  choose();
  return true;
}

/// Whether \p P has read a header from memory whose text the key lacked.
bool PreambleFinder::Search::learnHeaders(const Preamble &P) {
  bool Learnt = false;
  for (const SourceFile &Header : Input.Wanted.Headers)
    if (P.mayInclude(Header.Name))
      Learnt |= Relevant.insert(relevanceOf(Header)).second;
  if (Learnt)
    choose();
  return Learnt;
}

/// Notes that it is wanted now.
bool PreambleFinder::Search::wasWanted() {
  bool Was = false;
  Store.updateFamily(FamilyKey, [&](PreambleStore::Family &Known) {
    Known.Relevant.insert(Relevant.begin(), Relevant.end());
    Was = is_contained(Known.Wanted, Key);
    if (!Was)
      Known.Wanted.push_back(Key);
  });
  return Was;
}

std::shared_ptr<const Preamble> PreambleFinder::Search::build() {
  Digest FirstKey = Key;
  std::shared_ptr<Preamble> P;
  do
    P = buildPreamble(How, Input, Hooks, {Chosen, OtherNames, looksNearby()});
  while (learnMacros(*P));
  learnHeaders(*P);
  // A header with __DATE__ is not tried again, since refusing is always safe.
  if (P->isRefused() && P->Inputs.isVolatile()) {
    P->Inputs = Dependencies();
    P->ErrorID = 0;
  }
  if (!P->Inputs.isVolatile())
    Store.store(Key, P);
  // Once it is out of date, it has to be wanted twice again.
  Store.updateFamily(FamilyKey, [&](PreambleStore::Family &Known) {
    Known.Relevant.insert(Relevant.begin(), Relevant.end());
    erase(Known.Wanted, FirstKey);
  });
  Owner.HasBuilt |= !P->isRefused();
  return P;
}

std::shared_ptr<const Preamble> PreambleFinder::Search::run() {
  Relevant = Store.family(FamilyKey).Relevant;
  choose();
  while (std::shared_ptr<const Preamble> P = Store.lookup(Key))
    if (!learnMacros(*P) && !learnHeaders(*P))
      return P;
  if (!wasWanted() || !Store.startBuilding(FamilyKey))
    return nullptr;
  std::shared_ptr<const Preamble> P = build();
  Store.stopBuilding(FamilyKey);
  return P;
}

std::unique_ptr<PreambleUse>
PreambleFinder::find(const Invocation &How, UnitHooks &Hooks,
                     function_ref<bool(const Preamble &)> GivesUp) {
  if (!IsOn || !allowsPreambles(How))
    return nullptr;
  Stopwatch::Scope Timed(Input.Notes.Time, Phase::Preamble);
  std::optional<std::vector<LeadingDirective>> Whole = scanPrefix(
      Input.UserFlags.Macros, Input.Source.Text, How.Options->getLangOpts());
  if (!Whole)
    return nullptr;

  ArrayRef<LeadingDirective> Prefix = *Whole;
  while (countIncludes(Prefix) || !forcedIncludes(How).empty()) {
    Search S(*this, How, Hooks, Prefix);
    auto [Answer, IsNew] = Answers.try_emplace(S.family());
    auto &[P, Chosen] = Answer->second;
    if (IsNew) {
      P = S.run();
      Chosen = S.chosen();
    }
    if (!P) {
      // The source's own headers may be new each time, unlike those before
      // them.
      unsigned Shared = countIncludes(
          Prefix.take_until(std::mem_fn(&LeadingDirective::LooksNearby)));
      if (Shared == countIncludes(Prefix))
        break;
      Prefix = shorten(Prefix, Shared);
      continue;
    }
    // A header that includes the source would have got it from the disk.
    if (P->mayInclude(Input.Source.Name))
      break;
    if (!P->isRefused()) {
      if (!Hooks.accepts(*P))
        break;
      auto Use = std::make_unique<PreambleUse>(PreambleUse{P, {}});
      for (const LeadingDirective &D : Chosen)
        if (!D.isFlag())
          Use->Covered.push_back(D.Text);
      HasInfluenced = HasFound = true;
      return Use;
    }
    if (GivesUp && GivesUp(*P)) {
      HasInfluenced = true;
      Input.Notes.Inputs.merge(P->Inputs);
      break;
    }
    if (!P->SoundIncludes)
      break;
    Prefix = shorten(Prefix, *P->SoundIncludes);
  }
  return nullptr;
}

/// Whether it shows where a preamble's directives were put.
static bool betraysPreamble(const Diagnostic &D) {
  return any_of(ArrayRef<StringRef>{PreambleFileName, "<command line>"},
                [&](StringRef Name) {
                  return StringRef(D.Text).contains(Name) ||
                         StringRef(D.Position.File).contains(Name);
                });
}

Expected<Unit> PreambleFinder::run(function_ref<Expected<Unit>()> Compile) {
  Expected<Unit> Result = Compile();
  kjit_preamble_use &Reported = Input.Notes.Preamble;
  if (HasBuilt)
    Reported = KJIT_PREAMBLE_BUILT;
  if (!Result || !HasInfluenced)
    return Result;
  if (!Result->IR || any_of(Result->Diagnostics, betraysPreamble)) {
    IsOn = false;
    return Compile();
  }
  if (Reported == KJIT_PREAMBLE_NONE && HasFound)
    Reported = KJIT_PREAMBLE_REUSED;
  return Result;
}
