#include "compiler/importers/tflite.hpp"

#include "compiler/importers/tflite_interpreter.hpp"

namespace rvdla::compiler {

bool is_tflite(std::string_view bytes) {
  return bytes.size() >= 8 && tflite::ModelBufferHasIdentifier(bytes.data());
}

Graph import_tflite(const std::string& bytes, const std::string& path,
                    const ImportOptions& options) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError("{}: the model is larger than 2 GiB", path);
  flatbuffers::Verifier verifier(data, bytes.size());
  if (!tflite::VerifyModelBuffer(verifier))
    throw InputError("{}: the TensorFlow Lite model is truncated or damaged", path);
  return lite::Interpreter(bytes, path).import(options);
}

}  // namespace rvdla::compiler
