//===- Schema.h - What a saved artifact holds, in order ---------*- C++ -*-===//
//
// The writer and the reader both follow this one description. Files that users
// have saved depend on it, so a field is never removed, moved or given another
// meaning. To add one, put it at the end of its `std::tie`, give the member a
// default that suits older files, and raise FormatVersion.
//
// The structured bindings stop the build when a struct gains a member that is
// not described here.
//
//===----------------------------------------------------------------------===//
#ifndef KJIT_LIB_ARTIFACT_SCHEMA_H
#define KJIT_LIB_ARTIFACT_SCHEMA_H

#include "Artifact/Artifact.h"

#include <array>
#include <tuple>

namespace kjit::schema {

constexpr uint32_t FormatVersion = 2;

//===----------------------------------------------------------------------===//
// Enumerations: a value is stored as its index in the list
//===----------------------------------------------------------------------===//

constexpr auto valuesOf(DeviceKind) {
  return std::array{DeviceKind::CPU, DeviceKind::CUDA, DeviceKind::OpenCL};
}

constexpr auto valuesOf(Formula::Op) {
  using enum Formula::Op;
  return std::array{Any, Constant, Name, Add, Sub,    Mul,
                    Div, Rem,      Min,  Max, CeilDiv};
}

constexpr auto valuesOf(Region::Form) {
  return std::array{Region::Grid, Region::Team, Region::Cooperative};
}

constexpr auto valuesOf(kjit_type_kind) {
  return std::array{
      KJIT_TYPE_VOID,     KJIT_TYPE_BOOL,        KJIT_TYPE_CHAR,
      KJIT_TYPE_INT,      KJIT_TYPE_UINT,        KJIT_TYPE_FLOAT,
      KJIT_TYPE_BFLOAT,   KJIT_TYPE_LONG_DOUBLE, KJIT_TYPE_COMPLEX,
      KJIT_TYPE_ENUM,     KJIT_TYPE_VECTOR,      KJIT_TYPE_POINTER,
      KJIT_TYPE_ARRAY,    KJIT_TYPE_STRUCT,      KJIT_TYPE_UNION,
      KJIT_TYPE_FUNCTION, KJIT_TYPE_OPAQUE,      KJIT_TYPE_IMAGE,
      KJIT_TYPE_SAMPLER};
}

constexpr auto valuesOf(kjit_address_space) {
  return std::array{KJIT_SPACE_GENERIC, KJIT_SPACE_GLOBAL, KJIT_SPACE_CONSTANT,
                    KJIT_SPACE_SHARED};
}

constexpr auto valuesOf(kjit_direction) {
  return std::array{KJIT_DIRECTION_NONE, KJIT_DIRECTION_IN, KJIT_DIRECTION_OUT,
                    KJIT_DIRECTION_INOUT};
}

constexpr auto valuesOf(kjit_severity) {
  return std::array{KJIT_SEVERITY_NOTE, KJIT_SEVERITY_WARNING,
                    KJIT_SEVERITY_ERROR};
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

/// The writer has a `const T`, and the reader a `T`.
template <typename Given, typename T>
concept Is = std::same_as<std::remove_const_t<Given>, T>;

auto fieldsOf(Is<SourcePosition> auto &R) {
  auto &[File, Line, Column] = R;
  return std::tie(File, Line, Column);
}

auto fieldsOf(Is<Diagnostic> auto &R) {
  auto &[Severity, Position, Message, Option, Text] = R;
  return std::tie(Severity, Position, Message, Option, Text);
}

auto fieldsOf(Is<Field> auto &R) {
  auto &[Name, Ty, BitOffset, BitWidth] = R;
  return std::tie(Name, Ty, BitOffset, BitWidth);
}

auto fieldsOf(Is<Enumerator> auto &R) {
  auto &[Name, Value] = R;
  return std::tie(Name, Value);
}

/// DType follows from the rest.
auto fieldsOf(Is<Type> auto &R) {
  auto &[Kind, Name, Size, Align, Qualifiers, Space, Element, Count, Bits,
         HasPrototype, IsVariadic, Fields, Enumerators, DType] = R;
  return std::tie(Kind, Name, Size, Align, Qualifiers, Space, Element, Count,
                  Bits, HasPrototype, IsVariadic, Fields, Enumerators);
}

auto fieldsOf(Is<Formula> auto &R) {
  auto &[Kind, Value, Name, Operands] = R;
  return std::tie(Kind, Value, Name, Operands);
}

auto fieldsOf(Is<ArrayClauses> auto &R) {
  auto &[Path, Direction, Shape, IsMinimum, IsDeclared, Alloc, Optional,
         Strides, Offset, ShapeOf, StridesOf, Local] = R;
  return std::tie(Path, Direction, Shape, IsMinimum, IsDeclared, Alloc,
                  Optional, Strides, Offset, ShapeOf, StridesOf, Local);
}

auto fieldsOf(Is<Contract> auto &R) {
  auto &[Arrays, Size, Grid, Block, Shared] = R;
  return std::tie(Arrays, Size, Grid, Block, Shared);
}

auto fieldsOf(Is<SourceName> auto &R) {
  auto &[Qualified, Overloads, Aliases] = R;
  return std::tie(Qualified, Overloads, Aliases);
}

auto fieldsOf(Is<Access> auto &R) {
  auto &[MayRead, MayWrite] = R;
  return std::tie(MayRead, MayWrite);
}

auto fieldsOf(Is<Param> auto &R) {
  auto &[Name, Ty, Direct, Inner, Fixed] = R;
  return std::tie(Name, Ty, Direct, Inner, Fixed);
}

auto fieldsOf(Is<Signature> auto &R) {
  auto &[Name, Text, Position, Result, Params, IsVariadic, HasDefaultConvention,
         IsSolitary, Symbol, ThunkSymbol, Terms] = R;
  return std::tie(Name, Text, Position, Result, Params, IsVariadic,
                  HasDefaultConvention, Symbol, ThunkSymbol, Terms, IsSolitary);
}

auto fieldsOf(Is<Variable> auto &R) {
  auto &[Name, Ty, Symbol] = R;
  return std::tie(Name, Ty, Symbol);
}

auto fieldsOf(Is<Constant> auto &R) {
  auto &[Name, Ty, Bytes, PointerSymbol] = R;
  return std::tie(Name, Ty, Bytes, PointerSymbol);
}

/// The types come before all else in a file.
auto fieldsOf(Is<Interface> auto &R) {
  auto &[Types, Kernels, Variables, Constants, OtherFunctions] = R;
  return std::tie(Kernels, Variables, Constants, OtherFunctions);
}

auto fieldsOf(Is<OpenCLProgram> auto &R) {
  auto &[Units, Options] = R;
  return std::tie(Units, Options);
}

auto fieldsOf(Is<MachineCode> auto &R) {
  auto &[For, Bytes] = R;
  return std::tie(For, Bytes);
}

auto fieldsOf(Is<CodeGenSettings> auto &R) {
  auto &[Triple, CPU, Features, CodeModel, OptLevel, SizeLevel, UnrollLoops,
         UnrollAtRunTime, VectorizeLoops, VectorizeSLP, FuseEverywhere,
         VectorMath, ApproximateRoots, LowLatency] = R;
  return std::tie(Triple, CPU, Features, CodeModel, OptLevel, SizeLevel,
                  UnrollLoops, UnrollAtRunTime, VectorizeLoops, VectorizeSLP,
                  FuseEverywhere, VectorMath, ApproximateRoots, LowLatency);
}

auto fieldsOf(Is<LinkOptions::Input> auto &R) {
  auto &[Name, IsPath, StaticOnly] = R;
  return std::tie(Name, IsPath, StaticOnly);
}

auto fieldsOf(Is<LinkOptions> auto &R) {
  auto &[Inputs, SearchDirs, RPaths] = R;
  return std::tie(Inputs, SearchDirs, RPaths);
}

auto fieldsOf(Is<Region> auto &R) {
  auto &[Symbol, Position, Shape, IsCounted, Synchronizes, PrefersFewThreads,
         Coarsening, BlockBytes] = R;
  return std::tie(Symbol, Position, Shape, IsCounted, Synchronizes,
                  PrefersFewThreads, Coarsening, BlockBytes);
}

auto fieldsOf(Is<HostProgram> auto &R) {
  auto &[Image, Settings, RuntimeVersion, Regions, DeviceVariables] = R;
  return std::tie(Image, Settings, RuntimeVersion, Regions, DeviceVariables);
}

auto fieldsOf(Is<GridProgram> auto &R) {
  auto &[Like, RuntimeVersion] = R;
  return std::tie(Like, RuntimeVersion);
}

auto fieldsOf(Is<Artifact> auto &R) {
  auto &[Kind, Offered, Image, Program, Host, Grid, Native, IR, Settings,
         NeededFeatures, IsStateless, CheckTexts, Link, Warnings] = R;
  return std::tie(Kind, Offered, Image, Program, Native, IR, Settings,
                  NeededFeatures, IsStateless, Link, Warnings, Host, Grid,
                  CheckTexts);
}

template <typename T>
concept Record = requires(T &R) { fieldsOf(R); };

template <typename T>
concept Enumeration = std::is_enum_v<T>;

} // namespace kjit::schema

#endif // KJIT_LIB_ARTIFACT_SCHEMA_H
