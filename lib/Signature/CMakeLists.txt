kjit_add_library(kjitSignature
  Contract.cpp
  ContractChecker.cpp
  ContractLexer.cpp
  ContractNames.cpp
  ContractParser.cpp
  ContractText.cpp
  DType.cpp
  Formula.cpp
  Interface.cpp
  Path.cpp
  Type.cpp
  USES kjitSupport)
