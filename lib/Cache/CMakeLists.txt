kjit_add_library(kjitCache
  ArtifactCache.cpp
  CacheFolder.cpp
  Dependencies.cpp
  DiskCache.cpp
  FileStamp.cpp
  USES kjitArtifact)
