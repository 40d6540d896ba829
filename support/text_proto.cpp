#include "support/text_proto.hpp"

#include <google/protobuf/io/tokenizer.h>

#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla {
namespace {

namespace pb = google::protobuf;

class FirstError : public pb::io::ErrorCollector {
 public:
  void AddError(int error_line, int error_column, const std::string& text) override {
    if (!message.empty()) return;
    line = error_line + 1;
    column = error_column + 1;
    message = text;
  }

  int line = 0;
  int column = 0;
  std::string message;
};

// The parser says: Message type "TYPE" has no field named "NAME".
std::string with_suggestion(std::string message, const pb::DescriptorPool& pool) {
  if (!message.empty() && message.back() == '.') message.pop_back();
  constexpr std::string_view kBefore = "Message type \"";
  constexpr std::string_view kBetween = "\" has no field named \"";
  const std::size_t middle = message.find(kBetween);
  if (middle == std::string::npos) return message;
  const auto* type =
      pool.FindMessageTypeByName(message.substr(kBefore.size(), middle - kBefore.size()));
  if (type == nullptr) return message;
  const std::size_t start = middle + kBetween.size();
  const std::string name = message.substr(start, message.size() - start - 1);
  return fmt::format("{} has no field {}{}", type->name(), name, suggest_field(*type, name));
}

}  // namespace

void parse_text_proto(const std::string& text, const std::string& path, pb::Message& message,
                      pb::TextFormat::ParseInfoTree* places) {
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(places);
  if (parser.ParseFromString(text, &message) && error.message.empty()) return;
  throw InputError("{}:{}:{}: {}", path, error.line, error.column,
                   with_suggestion(error.message, *message.GetDescriptor()->file()->pool()));
}

std::string suggest_field(const pb::Descriptor& type, const std::string& typed) {
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names.push_back(type.field(i)->name());
  return suggest(typed, names);
}

}  // namespace rvdla
