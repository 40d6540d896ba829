#include "compiler/importers/tflite_fields.hpp"

#include <flatbuffers/reflection_generated.h>

#include "spec/tflite_bfbs_generated.h"
#include "support/bytes.hpp"

namespace rvdla::compiler::lite {
namespace {

using FlatTable = flatbuffers::Table;
using reflection::Field;

const reflection::Object* object_named(const std::string& type) {
  const reflection::Schema& schema = *reflection::GetSchema(tflite::ModelBinarySchema::data());
  return schema.objects()->LookupByKey(("tflite." + type).c_str());
}

template <typename T>
std::int64_t scalar(const FlatTable& table, const Field& field) {
  return table.GetField<T>(field.offset(), static_cast<T>(field.default_integer()));
}

std::int64_t integer_of(const FlatTable& table, const Field& field) {
  switch (field.type()->base_type()) {
    case reflection::Byte: return scalar<std::int8_t>(table, field);
    case reflection::Int: return scalar<std::int32_t>(table, field);
    case reflection::UInt: return scalar<std::uint32_t>(table, field);
    case reflection::Long:
    case reflection::ULong: return scalar<std::int64_t>(table, field);
    default: return scalar<std::uint8_t>(table, field);
  }
}

float real_of(const FlatTable& table, const Field& field) {
  return table.GetField<float>(field.offset(), static_cast<float>(field.default_real()));
}

// The verifier checks that a vector lies within the file, but not that wide elements are aligned.
std::string_view vector_of(const FlatTable& table, const Field& field, std::size_t element_bytes) {
  const auto* vector = table.GetPointer<const flatbuffers::Vector<char>*>(field.offset());
  if (vector == nullptr) return {};
  return {vector->data(), vector->size() * element_bytes};
}

}  // namespace

Fields::Fields(const void* table, const std::string& type)
    : table_(static_cast<const FlatTable*>(table)), object_(object_named(type)), type_(type) {}

const Field* Fields::take(const char* name) {
  if (table_ == nullptr) return nullptr;
  const Field* field = object_ != nullptr ? object_->fields()->LookupByKey(name) : nullptr;
  if (field == nullptr) throw std::logic_error(fmt::format("{} has no field {}", type_, name));
  read_ |= std::uint64_t{1} << field->id();
  return field;
}

std::int64_t Fields::integer(const char* name) {
  const Field* field = take(name);
  return field != nullptr ? integer_of(*table_, *field) : 0;
}

float Fields::real(const char* name) {
  const Field* field = take(name);
  return field != nullptr ? real_of(*table_, *field) : 0;
}

Dims Fields::integers(const char* name) {
  const Field* field = take(name);
  if (field == nullptr) return {};
  if (field->type()->element() == reflection::Long)
    return values_of<std::int64_t>(vector_of(*table_, *field, sizeof(std::int64_t)));
  const auto values = values_of<std::int32_t>(vector_of(*table_, *field, sizeof(std::int32_t)));
  return {values.begin(), values.end()};
}

std::vector<float> Fields::reals(const char* name) {
  const Field* field = take(name);
  if (field == nullptr) return {};
  return values_of<float>(vector_of(*table_, *field, sizeof(float)));
}

std::string_view Fields::bytes(const char* name) {
  const Field* field = take(name);
  return field != nullptr ? vector_of(*table_, *field, 1) : std::string_view();
}

std::size_t Fields::count(const char* name) { return bytes(name).size(); }

const void* Fields::table(const char* name) {
  const Field* field = take(name);
  return field != nullptr ? table_->GetPointer<const FlatTable*>(field->offset()) : nullptr;
}

void Fields::ignore(std::initializer_list<const char*> names) {
  for (const char* name : names) take(name);
}

bool Fields::is_set(const Field& field) const {
  switch (field.type()->base_type()) {
    case reflection::String:
    case reflection::Vector: return !vector_of(*table_, field, 1).empty();
    case reflection::Obj:
    case reflection::Union: return table_->CheckField(field.offset());
    case reflection::Float: return real_of(*table_, field) != field.default_real();
    default: return integer_of(*table_, field) != field.default_integer();
  }
}

void Fields::refuse_unread() const {
  if (table_ == nullptr) return;
  flatbuffers::voffset_t known = 0;
  if (object_ != nullptr) {
    for (const Field* field : *object_->fields()) {
      ++known;
      const bool was_read = (read_ >> field->id() & 1) != 0;
      if (!was_read && is_set(*field))
        throw Unsupported(fmt::format("rvdla does not read {}.{}", type_, field->name()->str()));
    }
  }
  // A later version of the format may have more fields than our schema.
  const std::size_t end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table_->GetVTable());
  std::size_t number = known;
  for (std::size_t at = flatbuffers::FieldIndexToOffset(known); at < end; at += 2, ++number) {
    if (table_->CheckField(at))
      throw Unsupported(fmt::format("rvdla does not know field {} of {}", number, type_));
  }
}

}  // namespace rvdla::compiler::lite
