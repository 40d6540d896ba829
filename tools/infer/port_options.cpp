#include "tools/infer/port_options.hpp"

#include <boost/algorithm/string.hpp>
#include <charconv>

#include "tools/formats/array.hpp"
#include "tools/formats/picture_file.hpp"
#include "tools/infer/input_files.hpp"

namespace rvdla::tools {
namespace {

using compiler::kOpenSize;
using Dims = std::vector<std::int64_t>;

// As in 1,96,96,3 or 1x96x96x3 or (1, 96, 96, 3).
std::optional<Dims> parse_dims(std::string text) {
  constexpr const char* kPunctuation = ",xX ()[]";
  boost::trim_if(text, boost::is_any_of(kPunctuation));
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(kPunctuation), boost::token_compress_on);
  Dims dims(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    const char* end = words[i].data() + words[i].size();
    if (std::from_chars(words[i].data(), end, dims[i]).ptr != end || dims[i] <= 0)
      return std::nullopt;
  }
  return dims;
}

// The sizes in a file, in the order of `stated`. Empty if the file has none.
Dims sizes_in(const InputFile& file, const Dims& stated) {
  if (is_npy(*file.bytes)) {
    const Array array = parse_npy(*file.bytes, file.place);
    return {array.shape.begin(), array.shape.end()};
  }
  if (!is_picture(*file.bytes) || stated.size() != 4) return {};
  const camera::Picture picture = decode_picture(*file.bytes, file.place);
  const bool channels_last = stated[3] == 1 || stated[3] == 3;
  if (channels_last) return {picture.height, picture.width, stated[3]};
  return {stated[1], picture.height, picture.width};
}

// The file's last dimensions are the input's. Its first counts the samples, so that says nothing.
Dims filled_from(const InputFile& file, Dims dims) {
  if (dims.empty() || std::count(dims.begin(), dims.end(), kOpenSize) == 0) return dims;
  const Dims sizes = sizes_in(file, dims);
  const std::size_t known =
      std::min(sizes.size(), dims.size() - (sizes.size() > dims.size() ? 0 : 1));
  for (std::size_t i = 1; i <= known; ++i) {
    std::int64_t& size = dims[dims.size() - i];
    if (size == kOpenSize) size = sizes[sizes.size() - i];
  }
  return dims;
}

bool is_port(const std::string& typed, const std::string& name, std::size_t index) {
  return names_port(typed, name) || typed == std::to_string(index);
}

// A name goes before a number.
std::size_t find_port(const std::vector<compiler::Port>& ports, const std::string& typed,
                      std::string_view kind) {
  std::vector<std::string> names;
  for (const compiler::Port& port : ports) {
    if (names_port(typed, port.name)) return names.size();
    names.push_back(port.name);
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (typed == std::to_string(i)) return i;
  }
  throw InputError("--feed: the network has no {} {}; it has {}", kind, quoted_names({typed}),
                   quoted_names(names));
}

}  // namespace

PortOptions::PortOptions(const NetworkOptions& options, const InputFiles* calibration)
    : options_(options), examples_(options.input_files ? options.input_files.get() : calibration) {
  for (const std::string& text : options.input_shapes) {
    const std::size_t sign = text.find_last_of("=:");
    const bool is_named = sign != std::string::npos;
    const std::optional<Dims> dims = parse_dims(is_named ? text.substr(sign + 1) : text);
    if (!dims) {
      throw InputError(
          "--input-shape is \"{}\", but must be sizes, as in 1,96,96,3 or NAME=1,96,96,3", text);
    }
    shapes_.push_back({text, is_named ? text.substr(0, sign) : "", *dims});
  }
  for (const std::string& text : options.feeds) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos)
      throw InputError("--feed is \"{}\", but must be OUTPUT=INPUT", text);
    feeds_.push_back({text.substr(0, sign), text.substr(sign + 1)});
  }
}

compiler::ImportOptions PortOptions::import_options() {
  return {[this](const compiler::StatedInput& input) { return choose_shape(input); }};
}

Dims PortOptions::choose_shape(const compiler::StatedInput& input) {
  const bool is_fed = std::any_of(feeds_.begin(), feeds_.end(), [&input](const Feed& feed) {
    return is_port(feed.input, input.name, input.index);
  });
  const std::size_t file_index = unfed_inputs_;
  if (!is_fed) ++unfed_inputs_;

  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    GivenShape& shape = shapes_[i];
    if (shape.name.empty() ? i != input.index : !names_port(shape.name, input.name)) continue;
    shape.used = true;
    Dims dims = shape.dims;
    // The batch may be left out.
    if (dims.size() + 1 == input.dims.size()) dims.insert(dims.begin(), input.dims[0]);
    return dims;
  }
  if (is_fed || examples_ == nullptr) return input.dims;
  const InputFile* file = examples_->find(file_index, input.name);
  return file != nullptr ? filled_from(*file, input.dims) : input.dims;
}

void PortOptions::apply(compiler::Graph& graph) const {
  const std::vector<compiler::Port> inputs = graph.inputs();
  for (const GivenShape& shape : shapes_) {
    if (shape.used) continue;
    if (graph.is_descriptor)
      throw InputError("{}: a descriptor states its own input, so it takes no --input-shape",
                       options_.path);
    std::vector<std::string> names;
    names.reserve(inputs.size());
    for (const compiler::Port& port : inputs) names.push_back(port.name);
    throw InputError("--input-shape {} is for no input, or repeats one; the network has {}",
                     shape.text, quoted_names(names));
  }
  for (const Feed& feed : feeds_) {
    // Numbers count the model's own inputs, although each feed takes one away.
    const compiler::TensorId fed = inputs[find_port(inputs, feed.input, "input")].tensor;
    const std::vector<compiler::Port> left = graph.inputs();
    const auto input = std::find_if(
        left.begin(), left.end(), [fed](const compiler::Port& port) { return port.tensor == fed; });
    if (input == left.end())
      throw InputError("--feed: the input {} is fed twice", quoted_names({feed.input}));
    compiler::feed_back(graph, find_port(graph.outputs(), feed.output, "output"),
                        input - left.begin());
  }
}

}  // namespace rvdla::tools
