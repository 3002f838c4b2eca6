//===- ValueReader.cpp - From a VALUE to bytes of a type ------------------===//
#include "ValueReader.h"

#include "ArrayFile.h"
#include "Failure.h"
#include "Scalar.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace kjit::run {

namespace {
/// A BadValue that already says where in the value it is.
struct Located : BadValue {
  Located(const BadValue &Bad, const std::string &Path)
      : BadValue(Path.empty() ? Bad : Bad.within("at " + Path)) {}
};
} // namespace

ValueReader::Place ValueReader::Place::element(size_t Index,
                                               size_t Stride) const {
  return {Owner, At + Index * Stride, Path + "[" + std::to_string(Index) + "]"};
}

ValueReader::Place ValueReader::Place::member(const Layout &Member) const {
  return {Owner, At + Member.Offset, memberPath(Path, Member.Name)};
}

std::optional<kjit_arg> ValueReader::findConstant(StringRef Name) const {
  kjit_arg Value{};
  if (!Names || !isName(Name) ||
      kjit_module_find_constant(Names.handle(), Name.str().c_str(), &Value) !=
          KJIT_OK)
    return std::nullopt;
  return Value;
}

//===- Numbers ------------------------------------------------------------===//

/// The text of \p Value, with the name of a constant replaced by its number.
std::string ValueReader::numberText(const Syntax &Value) const {
  StringRef Name = Value.Text;
  const bool Negate = Name.consume_front("-");
  const std::optional<kjit_arg> Constant = findConstant(Name);
  if (!Constant || Constant->kind != KJIT_ARG_VALUE_AT ||
      (Negate && Constant->type.kind == KJIT_TYPE_COMPLEX))
    return Value.Text.str();
  std::string Text = formatScalar(Constant->type, Constant->value.pointer);
  if (!Negate)
    return Text;
  return Text.front() == '-' ? Text.substr(1) : "-" + Text;
}

static BadValue unknownName(const Layout &Type, StringRef Name) {
  if (Type.Enumerators.empty())
    return BadValue(quote(Name) +
                    " is not a number, nor a macro or constant of the source");
  constexpr size_t MaxListed = 12;
  std::string Known;
  for (const Enumerator &Each :
       ArrayRef(Type.Enumerators).take_front(MaxListed))
    Known.append(Known.empty() ? "" : ", ").append(Each.name);
  return BadValue(quote(Name) + " is not one of its enumerators (" + Known +
                  (Type.Enumerators.size() > MaxListed ? ", ...)" : ")"));
}

/// Views a complex number or a vector as a struct with these members.
static Layout recordOf(const Layout &Type, ArrayRef<StringRef> MemberNames) {
  Layout Record(kjit_dtype_of(KJIT_TYPE_STRUCT, Type.Size), Type.TypeName);
  for (const auto [Index, Name] : enumerate(MemberNames)) {
    Layout &Member = Record.Parts.emplace_back(Type.element());
    Member.Name = Name;
    Member.Offset = Index * Member.Size;
  }
  return Record;
}

void ValueReader::storeNumber(const Layout &Type, const Syntax &Value,
                              const Place &To) {
  if (Value.Kind == Syntax::Record && Type.Kind == KJIT_TYPE_COMPLEX)
    return store(recordOf(Type, {"re", "im"}), Value, To);
  if (Value.Kind != Syntax::Word)
    throw BadValue(quote(Value.Text) + " is not a single number");
  if (Value.Text.starts_with("'")) {
    if (Value.Contents.size() != 1)
      throw BadValue(Value.Text + " is not a single character");
    if (Type.isCharacter() && Type.BitWidth == 0)
      *To.At = Value.Contents.front();
    else
      storeScalar(Type, To.At, fromInteger(Type, Value.Contents.front()));
    return;
  }

  Scalar Number;
  try {
    Number = parseScalar(Type, Value.Text);
  } catch (const BadValue &) {
    const std::optional<kjit_arg> Constant = findConstant(Value.Text);
    const std::string Text = numberText(Value);
    if (Text == Value.Text) {
      const bool IsKeyword =
          is_contained({"true", "false", "inf", "nan"}, StringRef(Text));
      if (isName(Text) && !IsKeyword)
        throw unknownName(Type, Text);
      throw;
    }
    // Text lets a whole float be an integer, but would round a float twice.
    if (Constant && !Type.isInteger())
      checkValue(kjit_convert(&Type.DType, Number.Bytes, &Constant->type,
                              Constant->value.pointer, 1));
    else
      Number = parseScalar(Type, Text);
  }
  storeScalar(Type, To.At, Number);
}

//===- Structs, unions, vectors and arrays of fixed size ------------------===//

static bool hasMember(const Layout &Member, StringRef Name) {
  if (!Member.Name.empty())
    return Member.Name == Name;
  return any_of(Member.Parts,
                [&](const Layout &Inner) { return hasMember(Inner, Name); });
}

static std::string listMembers(const Layout &Record) {
  std::string Text;
  for (const Layout &Member : Record.Parts)
    Text +=
        (Text.empty() ? "" : ", ") +
        (Member.Name.empty() ? "{" + listMembers(Member) + "}" : Member.Name);
  return Text;
}

using ItemList = SmallVector<const Syntax *, 1>;

/// Sorts \p Items by the member they are for. Only an anonymous member can get
/// several, by the names of its own members.
static std::vector<ItemList> sortByMember(const Layout &Record,
                                          ArrayRef<const Syntax *> Items) {
  auto Refuse = [&](const Twine &Why) {
    return BadValue(Why + "; the members are " + listMembers(Record));
  };
  std::vector<ItemList> Sorted(Record.Parts.size());
  bool SawLabel = false;
  for (auto [Index, Item] : enumerate(Items)) {
    size_t Member = Index;
    if (const StringRef Label = Item->Label; !Label.empty()) {
      SawLabel = true;
      Member =
          find_if(Record.Parts,
                  [&](const Layout &Part) { return hasMember(Part, Label); }) -
          Record.Parts.begin();
      if (Member == Sorted.size())
        throw Refuse("there is no member " + quote(Label));
      if (!Sorted[Member].empty() && (!Record.Parts[Member].Name.empty() ||
                                      Sorted[Member].front()->Label.empty()))
        throw BadValue("member " + quote(Label) + " is given twice");
    } else if (SawLabel) {
      throw BadValue(quote(Item->Text) +
                     " has no name, and follows a member that has one");
    } else if (Member >= Sorted.size()) {
      throw Refuse("got " + counted(Items.size(), "value") + " for " +
                   counted(Sorted.size(), "member"));
    }
    Sorted[Member].push_back(Item);
  }

  if (Record.Kind == KJIT_TYPE_UNION) {
    const size_t Given =
        count_if(Sorted, [](const ItemList &List) { return !List.empty(); });
    if (Given != 1 && !Sorted.empty())
      throw Refuse("a union takes one value");
    return Sorted;
  }
  for (const auto [Member, List] : zip_equal(Record.Parts, Sorted))
    if (List.empty())
      throw Refuse(
          "member " +
          quote(Member.Name.empty() ? listMembers(Member) : Member.Name) +
          " has no value");
  return Sorted;
}

void ValueReader::storeRecord(const Layout &Type,
                              ArrayRef<const Syntax *> Items, const Place &To) {
  const std::vector<ItemList> Sorted = sortByMember(Type, Items);
  for (const auto [Member, Given] : zip_equal(Type.Parts, Sorted)) {
    if (Given.empty())
      continue;
    if (Type.Kind == KJIT_TYPE_UNION)
      To.Owner.ChosenMembers.emplace(To.At, Member.Name);
    if (Member.Name.empty() && !Given.front()->Label.empty())
      storeRecord(Member, Given, To.member(Member));
    else
      store(Member, *Given.front(), To.member(Member));
  }
}

/// Stores what a generator or file gives, which must fill \p Type exactly.
void ValueReader::storeCopy(const Layout &Type, const Syntax &Value,
                            const Place &To) {
  Shape Extents;
  const Layout *Element = &Type.innermost(Extents);
  if (Type.Kind == KJIT_TYPE_VECTOR) {
    Extents = {Type.Count};
    Element = &Type.element();
  }
  const Array Source = read(*Element, Value, Extents);
  const size_t Count = countElements(Extents, Element->Size);
  if (Source.count() != Count)
    throw BadValue(quote(Value.Text) + " has " +
                   counted(Source.count(), "element") + ", not " +
                   Twine(Count));
  llvm::copy(Source.bytes(), To.At);
}

void ValueReader::storeSequence(const Layout &Type, const Syntax &Value,
                                const Place &To) {
  const Layout &Element = Type.element();
  const bool IsLabelled = any_of(
      Value.Items, [](const Syntax &Item) { return !Item.Label.empty(); });
  if (IsLabelled && Type.Kind == KJIT_TYPE_VECTOR && Type.Count <= 4) {
    static constexpr StringRef Lanes[] = {"x", "y", "z", "w"};
    return store(recordOf(Type, ArrayRef(Lanes, Type.Count)), Value, To);
  }
  if (Value.Kind == Syntax::Generator || isGeneratorName(Value.Text))
    return storeCopy(Type, Value, To);
  if (Value.Kind == Syntax::String && Element.isCharacter()) {
    if (Value.Contents.size() > Type.Count)
      throw BadValue(Value.Text + " is longer than " +
                     counted(Type.Count, "character"));
    llvm::copy(Value.Contents, To.At);
    return;
  }

  if (IsLabelled ||
      (Value.Kind != Syntax::List && Value.Kind != Syntax::Record))
    throw BadValue(quote(Value.Text) + " is not a list of " +
                   counted(Type.Count, "value") + " in [ ]");
  if (Value.Items.size() != Type.Count)
    throw BadValue(quote(Value.Text) + " has " +
                   counted(Value.Items.size(), "value") + ", not " +
                   Twine(Type.Count));
  for (const auto [Index, Item] : enumerate(Value.Items))
    store(Element, Item, To.element(Index, Element.Size));
}

void ValueReader::store(const Layout &Type, const Syntax &Value,
                        const Place &To) {
  try {
    if (Type.Kind == KJIT_TYPE_POINTER) {
      if (Value.Text != "null")
        throw BadValue("this pointer takes only null, not " +
                       quote(Value.Text));
    } else if (Value.Kind == Syntax::File && Type.BitWidth == 0) {
      storeCopy(Type, Value, To);
    } else if (Type.isNumber()) {
      storeNumber(Type, Value, To);
    } else if (Type.isSequence()) {
      storeSequence(Type, Value, To);
    } else if (!Type.isRecord()) {
      throw BadValue("'" + Type.TypeName + "' cannot be made from text");
    } else if (Value.Kind == Syntax::Record) {
      storeRecord(Type, to_vector(make_pointer_range(Value.Items)), To);
    } else if (Type.Parts.size() == 1 && Type.Parts.front().isSequence()) {
      // A wrapper of one array, as std::array is, takes that array.
      storeRecord(Type, &Value, To);
    } else {
      throw BadValue(quote(Value.Text) + " is not a struct; write '{" +
                     listMembers(Type) + "}', with the quotes for the shell");
    }
  } catch (const Located &) {
    throw;
  } catch (const BadValue &Bad) {
    throw Located(Bad, To.Path);
  }
}

Array ValueReader::readOne(const Layout &Type, StringRef Text) {
  Array Result(Type, {});
  store(Type, parseSyntax(Text), {Result, Result.at(0), ""});
  return Result;
}

//===- Arrays of any size -------------------------------------------------===//

void ValueReader::storeRows(const Layout &Element, ArrayRef<size_t> Extents,
                            const Syntax &Value, const Place &To) {
  if (Extents.empty())
    return store(Element, Value, To);
  if (Value.Kind != Syntax::List || Value.Items.size() != Extents.front())
    throw BadValue("the rows differ in length: " + To.Path + " is " +
                   quote(Value.Text) + ", and the first has " +
                   counted(Extents.front(), "element"));
  const size_t Stride = product_of(Extents.drop_front(), Element.Size);
  for (const auto [Index, Item] : enumerate(Value.Items))
    storeRows(Element, Extents.drop_front(), Item, To.element(Index, Stride));
}

Array ValueReader::readList(const Layout &Element, const Syntax &List) {
  Shape Extents;
  const Syntax *First = &List;
  for (; First && First->Kind == Syntax::List;
       First = First->Items.empty() ? nullptr : &First->Items.front())
    Extents.push_back(First->Items.size());
  // The innermost brackets may be those of a vector.
  if (Element.Kind == KJIT_TYPE_VECTOR && First && First->Kind == Syntax::Word)
    Extents.pop_back();

  Array Result(Element, Extents);
  storeRows(Element, Extents, List, {Result, Result.at(0), ""});
  return Result;
}

Shape ValueReader::readShape(const Syntax &Value) const {
  const std::string Text = numberText(Value);
  SmallVector<StringRef> Words;
  StringRef(Text).split(Words, 'x');
  Shape Extents;
  for (StringRef Word : Words) {
    if (Word.empty() || !all_of(Word, isDigit))
      throw BadValue(quote(Text) + " is not a shape such as 100 or 4x8");
    if (Word.getAsInteger(10, Extents.emplace_back()))
      throw BadValue("the extent " + quote(Word) + " is too large");
  }
  return Extents;
}

Array ValueReader::generate(const Layout &Element, StringRef Name,
                            ArrayRef<Syntax> Operands,
                            const std::optional<Shape> &Known) {
  const bool IsFull = Name == "full";
  const bool IsRandom = Name == "random";
  const size_t AfterShape = IsFull                            ? 1
                            : IsRandom && Operands.size() > 1 ? 2
                                                              : 0;
  const bool HasShape = Operands.size() == AfterShape + 1;
  if (!HasShape && (!Known || Operands.size() != AfterShape))
    throw BadValue(Name + " is written " + Name + ":SHAPE" +
                   (IsFull ? ":VALUE" : "") + (IsRandom ? "[:LO:HI]" : "") +
                   ", with a shape such as 100 or 4x8");

  Array Result(Element,
               HasShape ? readShape(Operands.consume_front()) : *Known);
  if (Name == "ones") {
    fillConstant(Result, "1");
  } else if (Name == "iota") {
    fillIota(Result);
  } else if (IsRandom) {
    std::optional<Bounds> Range;
    if (!Operands.empty())
      Range = {numberText(Operands[0]), numberText(Operands[1])};
    fillRandom(Result, Random, Range);
  } else if (IsFull && !Element.isNumber() &&
             Operands[0].Kind == Syntax::Word) {
    fillConstant(Result, numberText(Operands[0]));
  } else if (IsFull) {
    const Array One = readOne(Element, Operands[0].Text);
    if (Result.count() != 0)
      llvm::copy(One.bytes(), Result.at(0));
    repeatFirst(Result);
  }
  return Result;
}

/// As in C, zeros fill what is left of an array whose size is known.
static Array makeString(const Layout &Element, StringRef Text,
                        const std::optional<Shape> &Known) {
  const size_t Room = Known ? countElements(*Known, 1) : 0;
  Array Result(Element, {std::max(Text.size() + 1, Room)});
  llvm::copy(Text, Result.at(0));
  return Result;
}

Array ValueReader::read(const Layout &Element, const Syntax &Value,
                        const std::optional<Shape> &Known) {
  if (Value.Kind == Syntax::File)
    return loadArray(Element, Value.Contents);
  if (Element.Kind == KJIT_TYPE_VOID)
    throw BadValue("only null, @file.npy or @file.bin can stand for data of "
                   "no type");
  if (Value.Kind == Syntax::List)
    return readList(Element, Value);
  if (Value.Kind == Syntax::Generator)
    return generate(Element, Value.Contents, Value.Items, Known);
  if (isGeneratorName(Value.Text))
    return generate(Element, Value.Text, {}, Known);
  if (Value.Kind == Syntax::String && Element.isCharacter())
    return makeString(Element, Value.Contents, Known);

  const bool IsOneWanted = Known && countElements(*Known, Element.Size) == 1;
  if (IsOneWanted || (Value.Kind == Syntax::Record && !Element.isNumber()))
    return readOne(Element, Value.Text);
  if (hasArrayExtension(Value.Text))
    throw BadValue(quote(Value.Text) +
                   " is not an array; to read that file, write @" + Value.Text);
  throw BadValue(quote(Value.Text) + " is not an array; write one as [1,2,3], "
                                     "zeros:N, full:N:VALUE or @FILE");
}

/// Whether \p Text, given for characters, is to be taken as it stands.
static bool isBareString(StringRef Text) {
  const bool IsQuoted =
      Text.size() >= 2 && Text.starts_with("\"") && Text.ends_with("\"");
  const bool IsList = Text.starts_with("[") && Text.ends_with("]");
  const bool IsGenerator =
      Text.contains(':') && isGeneratorName(Text.split(':').first);
  return !IsQuoted && !IsList && !IsGenerator && !Text.starts_with("@");
}

Array ValueReader::readArray(const Layout &Element, StringRef Text,
                             const std::optional<Shape> &Known) {
  if (Element.Kind == KJIT_TYPE_CHAR && isBareString(Text))
    return makeString(Element, Text, Known);
  return read(Element, parseSyntax(Text), Known);
}

} // namespace kjit::run
