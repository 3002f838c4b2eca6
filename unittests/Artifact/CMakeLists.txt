# Version1Test.cpp is a part of ConformanceTests, so that it runs on GPUs too.
kjit_add_test(ArtifactTests FormatTest.cpp USES kjitArtifact)
