#pragma once

// Arrays of numbers in files: NumPy's .npy and .npz, and the IDX files of MNIST.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rvdla::tools {

struct ElementType {
  char kind;  // As in NumPy: f, i, u or b.
  unsigned bytes;
  bool big_endian;
};

// A view of a file's bytes, which hold exactly its elements.
struct Array {
  std::vector<std::uint64_t> shape;
  ElementType type{};
  bool column_major = false;
  std::string_view data;

  std::uint64_t size() const { return data.size() / type.bytes; }
  // Whether `data` is as long as the shape says.
  bool is_whole() const;
  // By its position in row-major order.
  double at(std::uint64_t index) const;
};

bool is_npy(std::string_view bytes);
Array parse_npy(std::string_view bytes, const std::string& path);
std::string format_npy(const std::vector<std::uint64_t>& shape, const ElementType& type,
                       std::string_view data);

// An array of an .npz file, as the bytes of an .npy file.
struct NamedArray {
  std::string name;
  std::string npy;
};

bool is_npz(std::string_view bytes);
std::vector<NamedArray> parse_npz(std::string_view bytes, const std::string& path);
std::string format_npz(const std::vector<NamedArray>& arrays);

// IDX has a weak signature, so the caller also checks is_whole().
std::optional<Array> parse_idx(std::string_view bytes);

}  // namespace rvdla::tools
