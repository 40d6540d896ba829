#pragma once

// Tensors whose elements lie in files beside the model.

#include <filesystem>

#include "compiler/importers/onnx_node.hpp"

namespace rvdla::compiler::from_onnx {

class ExternalData {
 public:
  ExternalData(const std::string& model_path, const Builder& builder);

  // Makes the tensor hold its own elements, if it does not. A model may come from anyone, so it can
  // name only regular files that are inside its folder once links are followed.
  void load(onnx::TensorProto& tensor);
  // The file that holds the tensor's elements, under the same rule. Empty if the tensor does.
  std::string file_of(const onnx::TensorProto& tensor) const;

 private:
  const std::string& contents_of(const std::string& path);

  std::filesystem::path folder_;
  const Builder& builder_;
  std::map<std::string, std::string> files_;
  std::uint64_t bytes_ = 0;  // Of all of them.
};

}  // namespace rvdla::compiler::from_onnx
