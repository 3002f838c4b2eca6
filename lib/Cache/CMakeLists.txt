kjit_add_library(kjitCache
  CacheFolder.cpp
  Dependencies.cpp
  DiskCache.cpp
  FileStamp.cpp
  USES kjitArtifact)
