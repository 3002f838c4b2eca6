//===- Formula.cpp - Integer expressions of a contract --------------------===//

#include "Signature/Formula.h"
#include "llvm/Support/raw_ostream.h"

using namespace kjit;
using namespace llvm;
using Op = Formula::Op;

namespace {
enum Precedence { Sum, Product, Unary, Primary };
} // namespace

static bool isNegation(const Formula &F) {
  return F.Kind == Op::Sub && F.Operands[0].Kind == Op::Constant &&
         F.Operands[0].Value == 0;
}

static Precedence precedenceOf(const Formula &F) {
  switch (F.Kind) {
  case Op::Constant:
    return F.Value == INT64_MIN ? Sum : F.Value < 0 ? Unary : Primary;
  case Op::Add:
  case Op::Sub:
    return isNegation(F) ? Unary : Sum;
  case Op::Mul:
  case Op::Div:
  case Op::Rem:
    return Product;
  default:
    return Primary;
  }
}

/// Encloses \p F in parentheses if it binds less tightly than \p Context.
static void print(raw_ostream &OS, const Formula &F, Precedence Context) {
  Precedence Own = precedenceOf(F);
  if (Own < Context) {
    print(OS << '(', F, Sum);
    OS << ')';
    return;
  }
  auto Infix = [&](const char *Sign) {
    print(OS, F.Operands[0], Own);
    print(OS << Sign, F.Operands[1], Own == Sum ? Product : Unary);
  };
  auto Call = [&](const char *Function) {
    print(OS << Function << '(', F.Operands[0], Sum);
    print(OS << ", ", F.Operands[1], Sum);
    OS << ')';
  };
  switch (F.Kind) {
  case Op::Any:
    OS << '_';
    return;
  case Op::Constant:
    // As in C, the least integer has no literal.
    if (F.Value == INT64_MIN)
      OS << F.Value + 1 << " - 1";
    else
      OS << F.Value;
    return;
  case Op::Name:
    OS << F.Name;
    return;
  case Op::Add:
    return Infix(" + ");
  case Op::Sub:
    if (isNegation(F))
      return print(OS << '-', F.Operands[1], Primary);
    return Infix(" - ");
  case Op::Mul:
    return Infix(" * ");
  case Op::Div:
    return Infix(" / ");
  case Op::Rem:
    return Infix(" % ");
  case Op::Min:
    return Call("min");
  case Op::Max:
    return Call("max");
  case Op::CeilDiv:
    return Call("ceil_div");
  }
}

std::string Formula::str() const {
  std::string Text;
  raw_string_ostream OS(Text);
  print(OS, *this, Sum);
  return Text;
}
