// TFLite_Detection_PostProcess, whose options are a FlexBuffer.

// Otherwise the header needs FlatBuffers' library, for numbers in strings, which are never read.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>
#include <fmt/format.h>

#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

// A map of numbers by name. Each is taken out as it is read.
class CustomOptions {
 public:
  explicit CustomOptions(Operator& op) : build_(op.build) {
    const std::string_view stated = op.fields.bytes("custom_options");
    // The copy is aligned.
    const std::vector<std::uint8_t> bytes(stated.begin(), stated.end());
    std::vector<std::uint8_t> visited;
    build_.require(!bytes.empty() &&
                       flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited) &&
                       flexbuffers::GetRoot(bytes).IsMap(),
                   "its options are missing or damaged");
    const flexbuffers::Map map = flexbuffers::GetRoot(bytes).AsMap();
    build_.require(map.Keys().size() == map.size(), "its options are damaged");
    for (std::size_t i = 0; i < map.size(); ++i) {
      const char* key = map.Keys()[i].AsKey();
      const auto* end = reinterpret_cast<const char*>(bytes.data() + bytes.size());
      const std::string name(key, std::find(key, end, '\0'));
      // Such names are instructions to the converter.
      if (name.rfind('_', 0) == 0) continue;
      const flexbuffers::Reference value = map.Values()[i];
      if (!value.IsNumeric() && !value.IsBool()) throw not_read(name);
      numbers_[name] = value.AsDouble();
    }
  }

  double take(const std::string& name, double least, double most,
              std::optional<double> otherwise = std::nullopt) {
    const auto found = numbers_.extract(name);
    if (found.empty() && otherwise) return *otherwise;
    build_.require(!found.empty(), "its option {} is missing", name);
    build_.require(found.mapped() >= least && found.mapped() <= most,
                   "its option {} must be from {} to {}", name, least, most);
    return found.mapped();
  }

  void refuse_unread() const {
    if (!numbers_.empty()) throw not_read(numbers_.begin()->first);
  }

 private:
  static Unsupported not_read(const std::string& name) {
    return Unsupported("rvdla does not read its option " + printable(name));
  }

  const Builder& build_;
  std::map<std::string, double> numbers_;
};

}  // namespace

Results detections(Operator& op) {
  Builder& build = op.build;
  const Value codes = op.reals(0);
  const Value scores = op.reals(1);
  const Value anchors = op.reals(2);
  op.require_rank(codes, 3);
  op.require_rank(scores, 3);
  const std::int64_t boxes = codes.dims[1];
  build.require(codes.dims[0] == 1 && codes.dims[2] >= 4 && scores.dims[0] == 1 &&
                    scores.dims[1] == boxes && anchors.dims == Dims{boxes, 4},
                "boxes of shape ({}), scores of ({}) and anchors of ({}) do not agree",
                fmt::join(codes.dims, ", "), fmt::join(scores.dims, ", "),
                fmt::join(anchors.dims, ", "));

  constexpr double kLargest = 1e30;
  CustomOptions options(op);
  rvdla_detections_config config{};
  // The first score may be that of the background.
  const auto columns = static_cast<double>(scores.dims[2]);
  config.classes =
      static_cast<std::uint32_t>(options.take("num_classes", std::max(columns - 1, 1.0), columns));
  const auto most = static_cast<std::int64_t>(options.take("max_detections", 1, kMaxSize));
  const double per_class = options.take("detections_per_class", 0, INT32_MAX, 100);
  if (options.take("use_regular_nms", 0, 1, 0) != 0) {
    build.require(per_class >= 1, "its option detections_per_class is 0");
    config.per_class = static_cast<std::uint32_t>(per_class);
  }
  if (options.take("max_classes_per_detection", 1, kMaxSize) != 1)
    throw Unsupported("its max_classes_per_detection is not 1");
  config.least_score = static_cast<float>(options.take("nms_score_threshold", -kLargest, kLargest));
  config.most_overlap = static_cast<float>(options.take("nms_iou_threshold", 0, 1));
  const std::array names{"y_scale", "x_scale", "h_scale", "w_scale"};
  for (std::size_t i = 0; i < names.size(); ++i)
    config.divisors[i] = static_cast<float>(options.take(names[i], 1 / kLargest, kLargest));
  options.refuse_unread();

  const std::int64_t candidates = boxes * (config.per_class != 0 ? config.classes : 1);
  const std::vector<Value> results = build.call(
      {RVDLA_KERNEL_DETECTIONS, config}, {codes, scores, anchors},
      {{{1, most, 4}, {}}, {{1, most}, {}}, {{1, most}, {}}, {{1}, {}}, {{candidates, 3}, {}}});
  // The last is scratch.
  return {results.begin(), results.end() - 1};
}

}  // namespace rvdla::compiler::lite
