//===- type.hpp - What the introspector found -------------------*- C++ -*-===//
/// \file
/// Views that are valid while their module is. kjit.h documents each query.
#ifndef KJIT_CPP_TYPE_HPP
#define KJIT_CPP_TYPE_HPP

#include "kjit/c/kernel.h"
#include "kjit/c/type.h"

#include <string_view>
#include <vector>

namespace kjit {

struct Field;

struct Enumerator {
  std::string_view name;
  int64_t value;
};

class Type {
public:
  explicit Type(const kjit_type *type = nullptr) : type_(type) {}
  const kjit_type *handle() const { return type_; }
  explicit operator bool() const { return type_ != nullptr; }

  kjit_type_kind kind() const { return kjit_type_get_kind(type_); }
  std::string_view name() const { return kjit_type_name(type_); }
  size_t size() const { return kjit_type_size(type_); }
  size_t align() const { return kjit_type_align(type_); }
  bool isConst() const { return has(KJIT_QUALIFIER_CONST); }
  bool isVolatile() const { return has(KJIT_QUALIFIER_VOLATILE); }
  bool isRestrict() const { return has(KJIT_QUALIFIER_RESTRICT); }
  bool isReference() const { return has(KJIT_QUALIFIER_REFERENCE); }
  kjit_address_space addressSpace() const {
    return kjit_type_address_space(type_);
  }
  Type element() const { return Type(kjit_type_element(type_)); }
  size_t count() const { return kjit_type_count(type_); }
  const kjit_dtype &dtype() const { return *kjit_type_dtype(type_); }

  std::vector<Field> fields() const;

  std::vector<Enumerator> enumerators() const {
    std::vector<Enumerator> result(kjit_type_num_enumerators(type_));
    for (size_t i = 0; i != result.size(); ++i)
      result[i] = {kjit_type_enumerator_name(type_, i),
                   kjit_type_enumerator_value(type_, i)};
    return result;
  }

private:
  bool has(uint32_t qualifier) const {
    return (kjit_type_qualifiers(type_) & qualifier) != 0;
  }

  const kjit_type *type_;
};

struct Field {
  std::string_view name;
  Type type;
  size_t bitOffset;
  size_t bitWidth;

  /// In bytes; for a bit-field, of the byte that it starts in.
  size_t offset() const { return bitOffset / 8; }
};

inline std::vector<Field> Type::fields() const {
  std::vector<Field> result;
  while (const kjit_field *f = kjit_type_field(type_, result.size()))
    result.push_back({kjit_field_name(f), Type(kjit_field_type(f)),
                      kjit_field_bit_offset(f), kjit_field_bit_width(f)});
  return result;
}

class Param {
public:
  explicit Param(const kjit_param *param) : param_(param) {}
  explicit operator bool() const { return param_ != nullptr; }

  std::string_view name() const { return kjit_param_name(param_); }
  Type type() const { return Type(kjit_param_type(param_)); }
  kjit_direction direction() const { return kjit_param_direction(param_); }
  /// KJIT_PARAM_STATED and its kin.
  uint32_t flags() const { return kjit_param_flags(param_); }
  /// Whether the kernel is specialised for one value of it.
  bool isFixed() const { return flags() & KJIT_PARAM_FIXED; }

  std::vector<std::string_view> extents() const {
    std::vector<std::string_view> result;
    while (const char *extent = kjit_param_extent(param_, result.size()))
      result.emplace_back(extent);
    return result;
  }

  std::vector<std::string_view> strides() const {
    std::vector<std::string_view> result;
    while (const char *stride = kjit_param_stride(param_, result.size()))
      result.emplace_back(stride);
    return result;
  }

private:
  const kjit_param *param_;
};

} // namespace kjit

#endif // KJIT_CPP_TYPE_HPP
