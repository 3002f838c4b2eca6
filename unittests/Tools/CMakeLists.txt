kjit_add_test(ToolValueTests ArrayFileTest.cpp OptionsTest.cpp ValueTest.cpp
              USES kjitToolValues)

kjit_add_test(KjitRunTests ArtifactTest.cpp CacheTest.cpp ContractTest.cpp
              KjitRunTest.cpp OpenCLTest.cpp PointerTest.cpp
              USES kjitLLVMSupport)
add_dependencies(KjitRunTests kjit-run)
