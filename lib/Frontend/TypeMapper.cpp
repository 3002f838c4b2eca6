//===- TypeMapper.cpp - Clang's types as kjit's ---------------------------===//

#include "Frontend/TypeMapper.h"
#include "Frontend/Declarations.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using kjit::TypeMapper;

static bool hasLayout(QualType T) {
  return !T->isIncompleteType() && !T->isFunctionType() &&
         !T->isSizelessType() && T->isConstantSizeType();
}

static uint32_t qualifiersOf(QualType T) {
  bool IsConst =
      T.isConstQualified() || T.getAddressSpace() == LangAS::opencl_constant;
  return (IsConst ? KJIT_QUALIFIER_CONST : 0) |
         (T.isVolatileQualified() ? KJIT_QUALIFIER_VOLATILE : 0) |
         (T.isRestrictQualified() ? KJIT_QUALIFIER_RESTRICT : 0) |
         (T->isReferenceType() ? KJIT_QUALIFIER_REFERENCE : 0);
}

static kjit_address_space spaceOf(const ASTContext &Ctx, QualType T) {
  // SPIR gives this one another number.
  if (T.getAddressSpace() == LangAS::opencl_constant)
    return KJIT_SPACE_CONSTANT;
  if (T.getAddressSpace() == LangAS::opencl_generic)
    return KJIT_SPACE_GENERIC;
  // NVPTX's numbers, which sources use in `address_space(N)` on any target.
  switch (Ctx.getTargetAddressSpace(T.getAddressSpace())) {
  case 1:
    return KJIT_SPACE_GLOBAL;
  case 3:
    return KJIT_SPACE_SHARED;
  case 4:
    return KJIT_SPACE_CONSTANT;
  default:
    return KJIT_SPACE_GENERIC;
  }
}

static kjit_type_kind realKind(const llvm::fltSemantics &Semantics) {
  if (&Semantics == &llvm::APFloat::BFloat())
    return KJIT_TYPE_BFLOAT;
  if (&Semantics == &llvm::APFloat::x87DoubleExtended())
    return KJIT_TYPE_LONG_DOUBLE;
  return KJIT_TYPE_FLOAT;
}

/// Whether KJIT_TYPE_COMPLEX, whose size tells its parts, covers this one.
static bool isComplexPart(const kjit::Type &Part) {
  return Part.Kind == KJIT_TYPE_LONG_DOUBLE ||
         (Part.Kind == KJIT_TYPE_FLOAT && Part.Size <= 8);
}

const kjit::Type &TypeMapper::map(QualType T) {
  QualType Base = Ctx.getBaseElementType(T);
  uint64_t Align =
      hasLayout(Base) ? Ctx.getTypeAlignInChars(T).getQuantity() : 1;
  auto [It, IsNew] = Mapped.try_emplace({T.getCanonicalType(), Align});
  if (!IsNew)
    return *It->second;

  kjit::Type &Out = Table.create();
  It->second = &Out;
  Out.Name = typeText(Ctx, T.getCanonicalType());
  Out.Size = hasLayout(T) ? Ctx.getTypeSizeInChars(T).getQuantity() : 0;
  Out.Align = Align;
  Out.Qualifiers = qualifiersOf(T);
  Out.Space = spaceOf(Ctx, T);
  Out.Kind = fill(T, Out);
  return Out;
}

const kjit::Type &TypeMapper::map(QualType T, kjit_address_space Space) {
  if (Space == KJIT_SPACE_GENERIC)
    return map(T);
  kjit::Type &Out = Table.create();
  Out = map(T);
  Out.Space = Space;
  return Out;
}

kjit_type_kind TypeMapper::fill(QualType T, kjit::Type &Out) {
  if (T->isVoidType())
    return KJIT_TYPE_VOID;
  if (const auto *Atomic = T->getAs<AtomicType>())
    return map(Atomic->getValueType()).Size == Out.Size
               ? fill(Atomic->getValueType(), Out)
               : KJIT_TYPE_OPAQUE;
  if (const EnumDecl *Enum = T->getAsEnumDecl())
    return fillEnum(*Enum, Out);
  if (const RecordDecl *Record = T->getAsRecordDecl())
    return fillRecord(*Record, Out);
  if (const auto *Function = T->getAs<FunctionType>())
    return fillFunction(*Function, Out);
  if (T->isImageType())
    return KJIT_TYPE_IMAGE;
  if (T->isSamplerT())
    return KJIT_TYPE_SAMPLER;
  if (T->isBooleanType())
    return KJIT_TYPE_BOOL;
  if (T->isCharType() && Ctx.hasSameUnqualifiedType(T, Ctx.CharTy) &&
      T->isSignedIntegerType() == std::is_signed_v<char>)
    return KJIT_TYPE_CHAR;
  if (T->isIntegerType() && Out.Size <= 16) {
    if (const auto *BitInt = T->getAs<BitIntType>())
      Out.Bits = BitInt->getNumBits();
    return T->isSignedIntegerType() ? KJIT_TYPE_INT : KJIT_TYPE_UINT;
  }
  if (T->isRealFloatingType())
    return realKind(Ctx.getFloatTypeSemantics(T));
  if ((T->isPointerType() || T->isReferenceType()) &&
      (T->isReferenceType() || Out.Size == sizeof(void *))) {
    Out.Size = Out.Align = sizeof(void *);
    Out.Element = &map(T->getPointeeType());
    return KJIT_TYPE_POINTER;
  }
  if (const auto *Complex = T->getAs<ComplexType>();
      Complex && isComplexPart(map(Complex->getElementType())))
    return fillSequence(KJIT_TYPE_COMPLEX, Complex->getElementType(), 2, Out);
  if (const auto *Vector = T->getAs<VectorType>();
      Vector && !T->isExtVectorBoolType())
    return fillSequence(KJIT_TYPE_VECTOR, Vector->getElementType(),
                        Vector->getNumElements(), Out);
  if (const ArrayType *Array = Ctx.getAsArrayType(T)) {
    const auto *Fixed = dyn_cast<ConstantArrayType>(Array);
    return fillSequence(KJIT_TYPE_ARRAY, Array->getElementType(),
                        Fixed ? Fixed->getZExtSize() : 0, Out);
  }
  return KJIT_TYPE_OPAQUE;
}

kjit_type_kind TypeMapper::fillSequence(kjit_type_kind Kind, QualType Element,
                                        uint64_t Count, kjit::Type &Out) {
  Out.Element = &map(Element);
  Out.Count = Count;
  return Kind;
}

kjit_type_kind TypeMapper::fillEnum(const EnumDecl &Enum, kjit::Type &Out) {
  if (!Enum.isComplete())
    return KJIT_TYPE_OPAQUE;
  Out.Element = &map(Enum.getIntegerType());
  for (const EnumConstantDecl *E : Enum.enumerators())
    Out.Enumerators.push_back(
        {E->getNameAsString(),
         static_cast<int64_t>(E->getInitVal().extOrTrunc(64).getZExtValue())});
  return KJIT_TYPE_ENUM;
}

kjit_type_kind TypeMapper::fillFunction(const FunctionType &Function,
                                        kjit::Type &Out) {
  Out.Element = &map(Function.getReturnType());
  if (const auto *Prototype = dyn_cast<FunctionProtoType>(&Function)) {
    Out.HasPrototype = true;
    Out.IsVariadic = Prototype->isVariadic();
    for (QualType Param : Prototype->param_types())
      Out.Fields.push_back({"", &map(Param)});
  }
  return KJIT_TYPE_FUNCTION;
}

void TypeMapper::addFields(const RecordDecl &Record, uint64_t BitOffset,
                           kjit::Type &Out) {
  const ASTRecordLayout &Layout = Ctx.getASTRecordLayout(&Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record))
    for (const CXXBaseSpecifier &Specifier : Class->bases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      addFields(*Base, BitOffset + Ctx.toBits(Layout.getBaseClassOffset(Base)),
                Out);
    }
  for (const FieldDecl *F : Record.fields())
    if (!F->isUnnamedBitField())
      Out.Fields.push_back(
          {F->getNameAsString(), &map(F->getType()),
           BitOffset + Layout.getFieldOffset(F->getFieldIndex()),
           F->isBitField() ? std::min<unsigned>(F->getBitWidthValue(),
                                                Ctx.getTypeSize(F->getType()))
                           : 0});
}

/// Whether \p Name is that of a vector type of CUDA: `float4`, `__half2`.
static bool isCUDAVectorName(StringRef Name) {
  if (!Name.consume_back("_16a"))
    Name.consume_back("_32a");
  if (Name.empty() || Name.back() < '1' || Name.back() > '4')
    return false;
  Name = Name.drop_back();
  Name.consume_front("u");
  return llvm::is_contained({"char", "short", "int", "long", "longlong",
                             "float", "double", "__half", "__nv_bfloat16"},
                            Name);
}

/// The kind of a library class that stands for a number or a vector.
static std::optional<kjit_type_kind>
libraryKind(const RecordDecl &Record, llvm::ArrayRef<kjit::Field> Fields) {
  const ASTContext &Ctx = Record.getASTContext();
  if (!Record.getIdentifier() || Fields.empty() ||
      !Ctx.getSourceManager().isInSystemHeader(Record.getLocation()))
    return std::nullopt;
  StringRef Name = Record.getName();
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Record);
      Instance && Name == "complex") {
    // std::complex<long double> is returned unlike C's, so it stays a struct.
    const TemplateArgument &Part = Instance->getTemplateArgs()[0];
    if (Part.getKind() == TemplateArgument::Type &&
        (Part.getAsType() == Ctx.FloatTy || Part.getAsType() == Ctx.DoubleTy))
      return KJIT_TYPE_COMPLEX;
  }
  if (!Ctx.getLangOpts().CUDA)
    return std::nullopt;
  if (isCUDAVectorName(Name))
    return KJIT_TYPE_VECTOR;
  return llvm::StringSwitch<std::optional<kjit_type_kind>>(Name)
      .Case("__half", KJIT_TYPE_FLOAT)
      .Case("__nv_bfloat16", KJIT_TYPE_BFLOAT)
      .Default(std::nullopt);
}

/// Whether a copy of the bytes is a copy of the object.
static bool isPlainData(const RecordDecl &Record) {
  const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
  if (!Class)
    return true;
  if (Class->isDynamicClass())
    return false;
  // A CUDA launch copies the bytes, whatever constructors there are.
  return Class->getLangOpts().CUDA || Class->canPassInRegisters();
}

kjit_type_kind TypeMapper::fillRecord(const RecordDecl &Record,
                                      kjit::Type &Out) {
  // A kjit_dtype has 32 bits for the size.
  if (!Record.isCompleteDefinition() || !isPlainData(Record) ||
      Out.Size > UINT32_MAX)
    return KJIT_TYPE_OPAQUE;
  addFields(Record, 0, Out);
  std::optional<kjit_type_kind> Kind = libraryKind(Record, Out.Fields);
  if (!Kind)
    return Record.isUnion() ? KJIT_TYPE_UNION : KJIT_TYPE_STRUCT;

  if (Kind == KJIT_TYPE_COMPLEX) {
    fillSequence(*Kind, Out.Size == 8 ? Ctx.FloatTy : Ctx.DoubleTy, 2, Out);
  } else if (Kind == KJIT_TYPE_VECTOR) {
    Out.Element = Out.Fields.front().Ty;
    Out.Count = Out.Fields.size();
  }
  Out.Fields.clear();
  return *Kind;
}
