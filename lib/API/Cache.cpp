//===- Cache.cpp - The cache and a module's times in the C ABI ------------===//

#include "API/Session.h"
#include "Support/PerThread.h"

using namespace kjit;
using namespace llvm;

kjit_status kjit_session_cache_info(kjit_session *Session,
                                    kjit_cache_info *Out) {
  KJIT_REQUIRE(Session, Out);
  auto &Folder = perThread<DiskCache::Summary>();
  Folder = Session->Disk ? Session->Disk->inspect() : DiskCache::Summary();
  ArtifactCache::Counts Own = Session->Artifacts.counts();
  return report(
      writeSized(Out,
                 {0, Session->Disk ? Session->Disk->directory().c_str() : "",
                  Folder.Problem.c_str(), Folder.Limit, Folder.Bytes,
                  Folder.Modules, Folder.Preambles, Own.InMemory,
                  Own.MemoryHits, Own.DiskHits, Own.Misses},
                 "kjit_cache_info"));
}

kjit_status kjit_session_clear_cache(kjit_session *Session) {
  KJIT_REQUIRE(Session);
  Session->Artifacts.clear();
  Session->compiler().forget();
  return Session->Disk ? report(Session->Disk->clear()) : KJIT_OK;
}

kjit_status kjit_module_timing(const kjit_module *Module, kjit_timing *Out) {
  KJIT_REQUIRE(Module, Out);
  return report(writeSized(Out, Module->Timing, "kjit_timing"));
}
