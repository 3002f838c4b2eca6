kjit_add_library(kjitArtifact
  Format.cpp
  ImageSymbols.cpp
  Verifier.cpp
  USES kjitSignature)
