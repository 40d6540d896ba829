#include "compiler/importers/partition_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <map>
#include <utility>

#include "compiler/importers/builder.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {
namespace {

namespace json = boost::json;
using Kind = PartitionLayer::Kind;

constexpr std::uint64_t kMaxFactor = 1024;

// The fields of one JSON object, with errors that say where it is.
class Fields {
 public:
  Fields(const json::value& value, std::string place)
      : object_(value.if_object()), place_(std::move(place)) {
    if (object_ == nullptr) throw InputError("{}: it must be an object, in braces", place_);
  }

  bool has(std::string_view key) const { return object_->contains(key); }

  const json::value& at(std::string_view key) const {
    if (!has(key)) throw InputError("{}: {} is missing", place_, key);
    return object_->at(key);
  }

  const json::array& list(std::string_view key) const {
    const json::array* items = at(key).if_array();
    if (items == nullptr || items->empty())
      throw InputError("{}: {} must be a list that is not empty", place_, key);
    return *items;
  }

  std::string text(std::string_view key) const {
    if (!at(key).is_string()) throw InputError("{}: {} must be text, in quotes", place_, key);
    return std::string(at(key).get_string());
  }

  std::uint64_t count(std::string_view key, std::uint64_t most) const {
    return checked(at(key), key, most);
  }

  std::uint64_t count_or(std::uint64_t otherwise, std::string_view key, std::uint64_t most) const {
    return has(key) ? count(key, most) : otherwise;
  }

  // Rows and columns, from STEM_rows and STEM_cols, or else from one number or a list in `both`.
  std::array<std::uint64_t, 2> pair_or(std::uint64_t otherwise, const std::string& stem,
                                       std::string_view both) const {
    if (has(stem + "_rows"))
      return {count(stem + "_rows", kMaxSize), count(stem + "_cols", kMaxSize)};
    if (!has(both)) return {otherwise, otherwise};
    if (!at(both).is_array()) return {count(both, kMaxSize), count(both, kMaxSize)};
    const json::array& sizes = list(both);
    if (sizes.size() > 2) throw InputError("{}: {} has more than two dimensions", place_, both);
    return {checked(sizes.front(), both, kMaxSize), checked(sizes.back(), both, kMaxSize)};
  }

  ImageSize image(const std::string& ending) const {
    const ImageSize size{count("rows" + ending, kMaxSize), count("cols" + ending, kMaxSize),
                         count("channels" + ending, kMaxElements)};
    if (size.elements() > kMaxElements)
      throw InputError("{}: a tensor is too large; the limit is {} values", place_, kMaxElements);
    return size;
  }

 private:
  std::uint64_t checked(const json::value& value, std::string_view key, std::uint64_t most) const {
    json::error_code not_whole;
    const auto number = value.to_number<std::uint64_t>(not_whole);
    if (!not_whole && number >= 1 && number <= most) return number;
    throw InputError("{}: {} is {}, but must be a whole number from 1 to {}", place_, key,
                     printable(json::serialize(value)), most);
  }

  const json::object* object_;
  std::string place_;
};

Kind kind_of(std::string_view type) {
  static const std::map<std::string_view, Kind> kKinds{{"CONVOLUTION", Kind::Convolution},
                                                       {"INNER_PRODUCT", Kind::InnerProduct},
                                                       {"POOLING", Kind::Pooling},
                                                       {"AVERAGE_POOLING", Kind::Pooling},
                                                       {"GLOBAL_POOLING", Kind::Pooling},
                                                       {"ELTWISE", Kind::Elementwise},
                                                       {"ACTIVATION", Kind::Fused},
                                                       {"RELU", Kind::Fused},
                                                       {"BATCH_NORM", Kind::Fused},
                                                       {"SQUEEZE", Kind::Fused},
                                                       {"SPLIT", Kind::Fused}};
  const auto found = kKinds.find(type);
  return found != kKinds.end() ? found->second : Kind::Other;
}

// A factor cannot take more at once than there is.
std::uint32_t factor(const Fields& parameters, std::string_view key, std::uint64_t size) {
  return parameters.count_or(1, key, std::clamp<std::uint64_t>(size, 1, kMaxFactor));
}

void read_weighted(const Fields& parameters, PartitionLayer& layer) {
  layer.in = parameters.image("_in");
  layer.out = parameters.image("_out");
  layer.out.channels = parameters.count_or(layer.out.channels, "filters", kMaxElements);
  if (layer.kind == Kind::InnerProduct) {
    layer.in = {1, 1, layer.in.elements()};
  } else {
    layer.kernel = parameters.pair_or(1, "kernel", "kernel_size");
    layer.stride = parameters.pair_or(0, "stride", "stride");
    layer.groups = parameters.count_or(1, "groups", layer.in.channels);
  }
  layer.coarse_in = factor(parameters, "coarse_in", layer.in.channels / layer.groups);
  layer.coarse_out = factor(parameters, "coarse_out", layer.out.channels / layer.groups);
  layer.coarse_group = factor(parameters, "coarse_group", layer.groups);
  layer.fine = factor(parameters, "fine", layer.kernel[0] * layer.kernel[1]);
}

void read_channelwise(const Fields& parameters, PartitionLayer& layer) {
  const bool is_matched = layer.kind == Kind::Pooling || layer.kind == Kind::Elementwise;
  if (!is_matched && !parameters.has("rows_out")) return;
  layer.in = layer.out = parameters.image("_out");
  if (layer.kind == Kind::Pooling) layer.in = parameters.image("_in");
  if (parameters.has("coarse")) {
    layer.coarse = factor(parameters, "coarse", layer.in.elements());
  } else {
    // An adapter is as slow as its narrower side.
    layer.coarse = std::min(factor(parameters, "coarse_in", layer.in.elements()),
                            factor(parameters, "coarse_out", layer.in.elements()));
  }
}

PartitionLayer read_layer(const json::value& value, std::size_t index, const std::string& within) {
  PartitionLayer layer;
  layer.name = Fields(value, fmt::format("{}, layer {}", within, index)).text("name");
  layer.place = fmt::format("{}, layer {}", within, printable(layer.name));
  const Fields fields(value, layer.place);
  layer.type = fields.text("type");
  layer.kind = kind_of(layer.type);
  for (const char* key : {"onnx_node", "weights_path"}) {
    if (fields.has(key) && fields.at(key).is_string()) layer.hints.push_back(fields.text(key));
  }
  const Fields parameters(fields.at("parameters"), layer.place + ": parameters");
  if (layer.has_weights()) {
    read_weighted(parameters, layer);
  } else {
    read_channelwise(parameters, layer);
  }
  return layer;
}

Partition read_partition(const json::value& value, const std::string& place) {
  const Fields fields(value, place);
  Partition partition;
  partition.place = place;
  partition.batch = fields.count_or(1, "batch_size", 1'000'000'000);
  partition.runs = fields.count_or(1, "weights_reloading_factor", kMaxSize);
  for (const json::value& layer : fields.list("layers"))
    partition.layers.push_back(read_layer(layer, partition.layers.size(), place));
  if (partition.runs == 1) return partition;

  const std::string name = fields.text("weights_reloading_layer");
  const auto reloaded = std::find_if(
      partition.layers.begin(), partition.layers.end(),
      [&name](const PartitionLayer& layer) { return layer.name == name && layer.has_weights(); });
  if (reloaded == partition.layers.end()) {
    throw InputError(
        "{}: weights_reloading_layer is \"{}\", but no layer with weights has that name", place,
        printable(name));
  }
  partition.reloaded = reloaded - partition.layers.begin();
  return partition;
}

json::value parse_json(const std::string& text, const std::string& path) {
  json::parse_options options;
  options.allow_trailing_commas = true;
  options.allow_comments = true;
  json::stream_parser parser({}, options);
  json::error_code error;
  const std::size_t end = parser.write(text, error);
  if (!error) parser.finish(error);
  if (!error) return parser.release();
  const auto line = 1 + std::count(text.data(), text.data() + end, '\n');
  throw InputError("{}:{}: a partition file is JSON, and this is not, or is cut short: {}", path,
                   line, error.message());
}

}  // namespace

Cycles PartitionLayer::estimate() const {
  if (!has_weights()) return ceil_div(in.elements(), coarse);
  const Cycles window = ceil_div(in.elements(), std::uint64_t{coarse_in} * coarse_group);
  const Cycles products = out.elements() * (in.channels / groups) * kernel[0] * kernel[1];
  const std::uint64_t multipliers = std::uint64_t{coarse_in} * coarse_out * coarse_group * fine;
  return std::max(window, ceil_div(products, multipliers));
}

PartitionFile parse_partitions(const std::string& text, const std::string& path) {
  const json::value top = parse_json(text, path);
  if (!top.is_object() || !top.get_object().contains("partition"))
    throw InputError("{}: this is no partition file of fpgaConvNet's: it has no list \"partition\"",
                     path);
  PartitionFile file{path, {}};
  std::size_t layers = 0;
  for (const json::value& partition : Fields(top, path).list("partition")) {
    const std::string place = fmt::format("{}: partition {}", path, file.partitions.size());
    file.partitions.push_back(read_partition(partition, place));
    layers += file.partitions.back().layers.size();
    if (layers > kMaxNodes) throw InputError("{}: it has more than {} layers", path, kMaxNodes);
  }
  return file;
}

}  // namespace rvdla::compiler
