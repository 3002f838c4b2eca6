//===- TypeMapper.h - Clang's types as kjit's -------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_TYPEMAPPER_H
#define KJIT_LIB_FRONTEND_TYPEMAPPER_H

#include "Signature/Type.h"
#include "clang/AST/ASTContext.h"

namespace kjit {

class TypeMapper {
public:
  TypeMapper(clang::ASTContext &Ctx, TypeTable &Table)
      : Ctx(Ctx), Table(Table) {}

  /// Pass \p T as it is written: a typedef can change the alignment.
  const Type &map(clang::QualType T);

  /// The same, for a variable that lives in \p Space.
  const Type &map(clang::QualType T, kjit_address_space Space);

private:
  kjit_type_kind fill(clang::QualType T, Type &Out);
  kjit_type_kind fillSequence(kjit_type_kind Kind, clang::QualType Element,
                              uint64_t Count, Type &Out);
  kjit_type_kind fillEnum(const clang::EnumDecl &Enum, Type &Out);
  kjit_type_kind fillFunction(const clang::FunctionType &Function, Type &Out);
  kjit_type_kind fillRecord(const clang::RecordDecl &Record, Type &Out);
  void addFields(const clang::RecordDecl &Record, uint64_t BitOffset,
                 Type &Out);

  clang::ASTContext &Ctx;
  TypeTable &Table;
  /// By canonical type and alignment.
  llvm::DenseMap<std::pair<clang::QualType, uint64_t>, const Type *> Mapped;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_TYPEMAPPER_H
