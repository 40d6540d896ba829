#pragma once

// The functions that a model defines for itself, and the operator sets that it names.

#include <onnx/onnx_pb.h>

#include <map>

namespace rvdla::compiler::from_onnx {

// By domain. ONNX's own is "".
using OperatorSets = std::map<std::string, std::int64_t>;
using Attributes = std::map<std::string, onnx::AttributeProto>;

std::string domain_of(const std::string& stated);
// Such as "Conv" or "com.microsoft.QGemm".
std::string kind_of(const onnx::NodeProto& node);

// Adds to `sets`, in place of any that they name again.
OperatorSets with_sets(OperatorSets sets,
                       const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports);

class LocalFunctions {
 public:
  explicit LocalFunctions(const onnx::ModelProto& model);

  // Null if the node calls none.
  const onnx::FunctionProto* called_by(const onnx::NodeProto& node) const;

 private:
  std::map<std::tuple<std::string, std::string, std::string>, const onnx::FunctionProto*> by_name_;
};

// The call's attributes, and the function's defaults for the others. An attribute that the function
// does not have is Unsupported.
Attributes arguments_of(const onnx::NodeProto& call, const onnx::FunctionProto& function);
// Replaces the node's references to its function's attributes. Those that have no value go.
void bind_arguments(const Attributes& arguments, onnx::NodeProto& node);

}  // namespace rvdla::compiler::from_onnx
