//===- Preamble.cpp - Headers, precompiled --------------------------------===//

#include "Frontend/Preamble/Preamble.h"
#include "Support/Bytes.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace kjit;
using namespace llvm;

uint64_t Preamble::hashOfName(StringRef Identifier) {
  return xxh3_64bits(Identifier);
}

uint64_t Preamble::hashOfFile(StringRef Path) {
  return ~xxh3_64bits(sys::path::filename(Path));
}

bool Preamble::mentions(StringRef Identifier) const {
  return binary_search(Mentions, hashOfName(Identifier));
}

bool Preamble::mayInclude(StringRef Path) const {
  return binary_search(Mentions, hashOfFile(Path));
}

size_t Preamble::size() const {
  constexpr size_t ForInputs = 64 << 10;
  return AST.size() + Mentions.size() * sizeof(uint64_t) +
         Declarations.size() * sizeof(Declaration) + ForInputs;
}

std::string Preamble::trailer() const {
  ByteWriter Out;
  Inputs.write(Out);
  for (const auto *Numbers : {&Mentions, &ReachedBySymbol, &DeferredErrors}) {
    Out.number(Numbers->size());
    for (uint64_t Number : *Numbers)
      Out.number(Number);
  }
  for (const auto *Texts : {&UntidyPaths, &Missed}) {
    Out.number(Texts->size());
    for (StringRef Text : *Texts)
      Out.text(Text);
  }
  Out.number(Declarations.size());
  for (const Declaration &D : Declarations) {
    Out.number(D.ID);
    Out.text(D.Name);
    Out.number(D.AlwaysMatters);
  }
  Out.number(Counter);
  Out.number(SkipsUserBodies);
  Out.number(SoundIncludes ? *SoundIncludes + 1 : 0);
  Out.number(ErrorID);

  // The AST comes first since it must be aligned.
  char Size[sizeof(uint64_t)];
  support::endian::write64le(Size, AST.size());
  return Out.Bytes.append(Size, sizeof Size);
}

std::unique_ptr<Preamble> Preamble::read(std::unique_ptr<MemoryBuffer> Bytes) {
  StringRef All = Bytes->getBuffer();
  if (All.size() < sizeof(uint64_t))
    return nullptr;
  All = All.drop_back(sizeof(uint64_t));
  uint64_t Size = support::endian::read64le(All.end());

  auto P = std::make_unique<Preamble>();
  P->Storage = std::move(Bytes);
  P->AST = All.take_front(Size);
  ByteReader In(All.substr(Size));
  P->Inputs = Dependencies::read(In);
  for (auto *Numbers :
       {&P->Mentions, &P->ReachedBySymbol, &P->DeferredErrors}) {
    Numbers->resize(In.count());
    for (uint64_t &Number : *Numbers)
      Number = In.number();
  }
  for (auto *Texts : {&P->UntidyPaths, &P->Missed}) {
    Texts->resize(In.count());
    for (std::string &Text : *Texts)
      Text = In.text();
  }
  P->Declarations.resize(In.count());
  for (Declaration &D : P->Declarations)
    D = {In.number(), In.text().str(), In.number() != 0};
  P->Counter = In.number();
  P->SkipsUserBodies = In.number();
  if (uint64_t Sound = In.number())
    P->SoundIncludes = Sound - 1;
  P->ErrorID = In.number();
  if (In.hasFailed() || !In.isAtEnd())
    return nullptr;
  return P;
}
