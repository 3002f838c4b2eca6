//===- CodeGenerator.h - IR to machine code or PTX --------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CODEGENERATOR_H
#define KJIT_LIB_BACKEND_CODEGENERATOR_H

#include "Support/Target.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <mutex>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace kjit {

/// LLVM's code generator for one CodeGenSettings. One thread at a time.
class CodeGenerator {
public:
  static llvm::Expected<std::unique_ptr<CodeGenerator>>
  create(const CodeGenSettings &Settings);
  ~CodeGenerator();

  const CodeGenSettings &settings() const { return Settings; }
  llvm::TargetMachine &machine() { return *Machine; }

  /// Gives an object file, or with \p AsText assembly; for CUDA always PTX.
  /// Errors go to the diagnostic handler of the module's context.
  std::string emit(llvm::Module &M, bool AsText);

  /// Whether it should be replaced rather than used again.
  bool isWornOut() const { return UsesLeft == 0; }

private:
  struct Pipeline;

  CodeGenerator(CodeGenSettings Settings,
                std::unique_ptr<llvm::TargetMachine> Machine);

  CodeGenSettings Settings;
  std::unique_ptr<llvm::TargetMachine> Machine;
  /// Built on first use.
  std::unique_ptr<Pipeline> Kept;
  /// The passes keep a little from each module.
  unsigned UsesLeft = 256;
};

/// Idle code generators: making one costs as much as compiling a small
/// function. Thread-safe.
class CodeGeneratorPool {
public:
  llvm::Expected<std::unique_ptr<CodeGenerator>>
  take(const CodeGenSettings &Settings);
  void giveBack(std::unique_ptr<CodeGenerator> Generator);

private:
  std::mutex Mutex;
  /// The most recently used is last.
  std::vector<std::unique_ptr<CodeGenerator>> Idle;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CODEGENERATOR_H
