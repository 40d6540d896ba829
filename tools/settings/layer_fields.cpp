#include "tools/settings/layer_fields.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/text_proto.hpp"

namespace rvdla::tools {
namespace {

namespace pb = google::protobuf;
using fpgaconvnet::protos::LayerParameter;

std::string kind_of(const LayerParameter& layer) {
  if (layer.has_conv()) return "conv";
  if (layer.has_pool()) return "pool";
  return "lrn";
}

// The layer itself if the field is one that all layers have, and else the part for its kind.
pb::Message* owner_of(const std::string& field, LayerParameter& layer) {
  if (LayerParameter::descriptor()->FindFieldByName(field) != nullptr) return &layer;
  if (layer.has_conv()) return layer.mutable_conv();
  if (layer.has_pool()) return layer.mutable_pool();
  return layer.mutable_lrn();
}

}  // namespace

bool is_layer_field(const std::string& key) {
  const std::size_t digit = key.find_first_of("0123456789");
  const std::string kind = key.substr(0, digit);
  return digit != std::string::npos && (kind == "conv" || kind == "pool" || kind == "lrn");
}

void set_layer_field(fpgaconvnet::protos::Network& network, const std::string& assignment) {
  const auto bad = [&assignment](const std::string& cause) {
    return InputError("--set-layer {}: {}", assignment, cause);
  };
  const std::size_t dot = assignment.find('.');
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || dot > equals) throw bad("expected LAYER.FIELD=VALUE");
  const std::string name = assignment.substr(0, dot);
  const std::string key = assignment.substr(dot + 1, equals - dot - 1);

  std::vector<std::string> names;
  for (auto& layer : *network.mutable_layer()) {
    names.push_back(kind_of(layer) + std::to_string(names.size()));
    if (names.back() != name) continue;
    pb::Message* message = owner_of(key, layer);
    const pb::FieldDescriptor* field = message->GetDescriptor()->FindFieldByName(key);
    if (field == nullptr)
      throw bad(fmt::format("{} has no field {}{}", name, key,
                            suggest_field(*message->GetDescriptor(), key)));
    const std::unique_ptr<pb::Message> change(message->New());
    parse_text_proto(key + ": " + assignment.substr(equals + 1), "--set-layer " + assignment,
                     *change);
    return message->MergeFrom(*change);
  }
  throw bad(fmt::format("there is no layer {}{}", name, suggest(name, names)));
}

}  // namespace rvdla::tools
