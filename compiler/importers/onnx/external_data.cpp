#include "compiler/importers/onnx/external_data.hpp"

#include <onnx/onnx_pb.h>

#include <charconv>

#include "support/files.hpp"

namespace rvdla::compiler::from_onnx {

namespace fs = std::filesystem;

ExternalData::ExternalData(const std::string& model_path, const Builder& builder)
    : folder_(fs::path(model_path).parent_path()), builder_(builder) {}

std::string ExternalData::file_of(const onnx::TensorProto& tensor) const {
  if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return {};
  const std::string tensor_name = printable(tensor.name());
  std::string location;
  for (const onnx::StringStringEntryProto& entry : tensor.external_data()) {
    if (entry.key() == "location") location = entry.value();
  }
  builder_.require(!location.empty(), "tensor \"{}\" is in a file that it does not name",
                   tensor_name);
  const auto require = [&](bool condition, std::string_view fault) {
    builder_.require(condition, "tensor \"{}\" is in \"{}\", which {}", tensor_name,
                     printable(location), fault);
  };
  const auto is_inside = [](const fs::path& relative) {
    return !relative.empty() && relative.is_relative() && *relative.begin() != "..";
  };
  constexpr std::string_view kOutside = "is outside the model's folder";
  require(location.find('\0') == std::string::npos, "is no file's name");
  require(is_inside(fs::path(location).lexically_normal()), kOutside);

  const fs::path path = folder_ / location;
  std::error_code error;
  const fs::path real_folder = fs::canonical(folder_ / ".", error);
  const fs::path real = fs::canonical(path, error);
  require(!error, "cannot be read: " + error.message());
  require(is_inside(real.lexically_relative(real_folder)), kOutside);
  require(fs::is_regular_file(real, error), "is not a regular file");
  return path;
}

const std::string& ExternalData::contents_of(const std::string& path) {
  if (files_.count(path) == 0) {
    files_[path] = read_file(path, "model's external data");
    bytes_ += files_[path].size();
    builder_.require(bytes_ <= kMaxFileBytes, "its external data is too large; the limit is {} MiB",
                     kMaxFileBytes / kMebibyte);
  }
  return files_.at(path);
}

void ExternalData::load(onnx::TensorProto& tensor) {
  if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return;
  const std::string name = printable(tensor.name());
  std::map<std::string, std::string> entries;
  for (const onnx::StringStringEntryProto& entry : tensor.external_data()) {
    // The last two say nothing of where the elements are, and the folder is always the model's.
    static const std::set<std::string> kKeys{"location", "offset", "length", "checksum",
                                             "basepath"};
    builder_.require(kKeys.count(entry.key()) != 0,
                     "tensor \"{}\" has external data with the unknown key \"{}\"", name,
                     printable(entry.key()));
    entries[entry.key()] = entry.value();
  }
  const auto number = [&](const std::string& key, std::uint64_t fallback) {
    if (entries.count(key) == 0) return fallback;
    const std::string& text = entries.at(key);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    builder_.require(error == std::errc() && end == text.data() + text.size(),
                     "tensor \"{}\" has the {} \"{}\", which is no number", name, key,
                     printable(text));
    return value;
  };
  const std::string& contents = contents_of(file_of(tensor));
  const std::uint64_t offset = number("offset", 0);
  const std::uint64_t rest = contents.size() - std::min<std::uint64_t>(offset, contents.size());
  const std::uint64_t length = number("length", rest);
  builder_.require(offset <= contents.size() && length <= rest,
                   "tensor \"{}\" lies past the end of \"{}\"; is that file truncated?", name,
                   printable(entries["location"]));
  tensor.set_raw_data(contents.substr(offset, length));
  tensor.clear_data_location();
}

}  // namespace rvdla::compiler::from_onnx
