#pragma once

// A table of a TensorFlow Lite file, read by the names of spec/tflite.fbs. It remembers which
// fields have been read, so that any other that the model sets can be refused.

#include <string_view>

#include "compiler/importers/builder.hpp"

namespace flatbuffers {
class Table;
}
namespace reflection {
struct Field;
struct Object;
}  // namespace reflection

namespace rvdla::compiler::lite {

// A table that is absent reads as zeros, as it does in TensorFlow Lite.
class Fields {
 public:
  Fields() = default;
  // The table has been verified. A type that the schema lacks has no fields that can be read.
  Fields(const void* table, const std::string& type);

  std::int64_t integer(const char* name);
  bool flag(const char* name) { return integer(name) != 0; }
  float real(const char* name);
  Dims integers(const char* name);
  std::vector<float> reals(const char* name);
  // Of a string, or a vector of bytes.
  std::string_view bytes(const char* name);
  // The length of a vector.
  std::size_t count(const char* name);
  // Where a table starts, or null.
  const void* table(const char* name);
  // For fields that have no bearing on any value.
  void ignore(std::initializer_list<const char*> names);

  // Throws Unsupported if a field that was not read differs from its default.
  void refuse_unread() const;

 private:
  // Marks it as read. Null if the table is absent.
  const reflection::Field* take(const char* name);
  bool is_set(const reflection::Field& field) const;

  const flatbuffers::Table* table_ = nullptr;
  const reflection::Object* object_ = nullptr;
  std::string type_;
  std::uint64_t read_ = 0;  // A bit for each field's number.
};

}  // namespace rvdla::compiler::lite
