kjit_add_library(kjitArtifact
  Format.cpp
  Verifier.cpp
  USES kjitSignature)
