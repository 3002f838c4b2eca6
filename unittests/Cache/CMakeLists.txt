kjit_add_test(CacheTests
  DependenciesTest.cpp
  DiskCacheTest.cpp
  USES kjitCache)
# For the errors of a full disk and of NFS.
target_link_options(CacheTests PRIVATE LINKER:--wrap=read,--wrap=write)
