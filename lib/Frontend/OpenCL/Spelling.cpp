//===- Spelling.cpp - Types as OpenCL C writes them -----------------------===//

#include "Frontend/OpenCL/Spelling.h"
#include "Frontend/Declarations.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using kjit::SpellingFor;

namespace {

class Speller {
public:
  Speller(const ASTContext &Ctx, SpellingFor Use) : Ctx(Ctx), Use(Use) {}

  std::string declare(QualType T, Qualifiers Outer, std::string Name) const;

private:
  bool keeps(const TypedefType &Typedef) const;
  std::string keyword(StringRef Word) const {
    return (Use == SpellingFor::Reader ? "" : "__") + Word.str();
  }
  std::string qualify(Qualifiers Quals, const std::string &Rest) const;
  std::string nameOf(const Type &T) const;

  const ASTContext &Ctx;
  SpellingFor Use;
};

} // namespace

static std::string spaced(const std::string &Left, const std::string &Right) {
  return Left + (Right.empty() || Right.front() == '[' ? "" : " ") + Right;
}

static bool isBuiltinVector(const Type &T) {
  const auto *Vector = dyn_cast<ExtVectorType>(&T);
  return Vector && !T.isExtVectorBoolType() &&
         llvm::is_contained({2u, 3u, 4u, 8u, 16u}, Vector->getNumElements());
}

bool Speller::keeps(const TypedefType &Typedef) const {
  // The access qualifier of these may be either inside it or outside.
  if (Typedef.isImageType() || Typedef.isPipeType())
    return false;
  const TypedefNameDecl *D = Typedef.getDecl();
  return Use != SpellingFor::Check || D->isImplicit() ||
         Ctx.getSourceManager().isInSystemHeader(D->getLocation()) ||
         !kjit::hasNameAtFileScope(D->getUnderlyingType());
}

std::string Speller::qualify(Qualifiers Quals, const std::string &Rest) const {
  std::string Text = Rest;
  if (Quals.hasRestrict())
    Text = spaced("restrict", Text);
  if (Quals.hasVolatile())
    Text = spaced("volatile", Text);
  if (Quals.hasConst())
    Text = spaced("const", Text);
  switch (Quals.getAddressSpace()) {
  case LangAS::opencl_global:
    return spaced(keyword("global"), Text);
  case LangAS::opencl_constant:
    return spaced(keyword("constant"), Text);
  case LangAS::opencl_local:
    return spaced(keyword("local"), Text);
  default:
    return Text;
  }
}

/// Of a type that is neither a pointer nor an array.
std::string Speller::nameOf(const Type &T) const {
  if (const auto *Typedef = dyn_cast<TypedefType>(&T))
    return Typedef->getDecl()->getNameAsString();
  if (isBuiltinVector(T)) {
    const auto &Vector = cast<VectorType>(T);
    return nameOf(*Vector.getElementType().getCanonicalType()) +
           std::to_string(Vector.getNumElements());
  }
  if (const auto *Atomic = dyn_cast<AtomicType>(&T))
    return "atomic_" + nameOf(*Atomic->getValueType().getCanonicalType());
  if (const auto *Pipe = dyn_cast<PipeType>(&T))
    return keyword(Pipe->isReadOnly() ? "read_only" : "write_only") + " pipe " +
           declare(Pipe->getElementType(), {}, "");

  std::string Printed = QualType(&T, 0).getAsString(kjit::printingPolicy(Ctx));
  StringRef Name = Printed;
  if (T.isImageType())
    return keyword(Name.drop_front(2));
  if (!T.isSpecificBuiltinType(BuiltinType::ULongLong) &&
      Name.consume_front("unsigned "))
    return "u" + Name.str();
  return Name == "signed char" && Use == SpellingFor::Reader ? "char" : Printed;
}

std::string Speller::declare(QualType T, Qualifiers Outer,
                             std::string Name) const {
  auto [Bare, Quals] = T.split();
  if (Quals.hasAddressSpace())
    Outer.removeAddressSpace();
  Quals.addQualifiers(Outer);

  const auto *Typedef = dyn_cast<TypedefType>(Bare);
  if (QualType Next = Bare->getLocallyUnqualifiedSingleStepDesugaredType();
      Next.getTypePtr() != Bare && !(Typedef && keeps(*Typedef)))
    return declare(Next, Quals, std::move(Name));

  if (const auto *Pointer = dyn_cast<PointerType>(Bare))
    return declare(Pointer->getPointeeType(), {}, "*" + qualify(Quals, Name));
  if (const auto *Array = dyn_cast<ArrayType>(Bare)) {
    if (Name.starts_with("*"))
      Name = "(" + Name + ")";
    Name += Array->getSizeModifier() == ArraySizeModifier::Static ? "[static "
                                                                  : "[";
    if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array))
      Name += std::to_string(Fixed->getZExtSize());
    return declare(Array->getElementType(), Quals, Name + "]");
  }
  return qualify(Quals, spaced(nameOf(*Bare), Name));
}

std::string kjit::spellOpenCL(const ASTContext &Ctx, QualType T,
                              SpellingFor Use, StringRef Name) {
  return Speller(Ctx, Use).declare(T, {}, Name.str());
}

bool kjit::hasNameAtFileScope(QualType T) {
  if (T->getAs<TypedefType>())
    return true;
  if (T->isPointerType())
    return hasNameAtFileScope(T->getPointeeType());
  if (const ArrayType *Array = T->getAsArrayTypeUnsafe())
    return hasNameAtFileScope(Array->getElementType());
  if (const auto *Vector = T->getAs<VectorType>())
    return isBuiltinVector(*Vector);
  const TagDecl *Tag = T->getAsTagDecl();
  return !Tag || (Tag->getIdentifier() && !Tag->getParentFunctionOrMethod());
}
