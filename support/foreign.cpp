#include "support/foreign.hpp"

#include <array>

#include "support/error.hpp"

namespace rvdla {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::size_t offset;
  std::string_view signature;
  const char* name;
  const char* remedy;
};

constexpr const char* kConvert = "convert it to PNG or JPEG";
constexpr const char* kExport =
    "export a model as ONNX or TensorFlow Lite, and save one array as .npy";

constexpr std::array<Foreign, 10> kForeign{{
    {0, "GIF87a", "a GIF picture", kConvert},
    {0, "GIF89a", "a GIF picture", kConvert},
    {0, "II*\0"sv, "a TIFF picture", kConvert},
    {0, "MM\0*"sv, "a TIFF picture", kConvert},
    {8, "WEBPVP8", "a WebP picture", kConvert},
    {4, "ftyp", "a HEIF or AVIF picture, or a video", kConvert},
    {0, "PK\3\4", "a zip archive, such as .npz, .keras or PyTorch's .pt", kExport},
    {0, "\x89HDF\r\n", "an HDF5 file, such as Keras's .h5", kExport},
    {0, "\177ELF", "an ELF file", "`rvdla run` runs those"},
    {0, "%PDF-", "a PDF document", kConvert},
}};

}  // namespace

void refuse_foreign_format(std::string_view bytes, const std::string& path) {
  for (const auto& [offset, signature, name, remedy] : kForeign) {
    if (bytes.size() > offset && bytes.substr(offset, signature.size()) == signature)
      throw InputError("{}: this is {}; {}", path, name, remedy);
  }
}

}  // namespace rvdla
