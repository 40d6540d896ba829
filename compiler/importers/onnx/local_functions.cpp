#include "compiler/importers/onnx/local_functions.hpp"

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// The numbers of fields that are newer than Debian's schema.
constexpr int kNodeOverload = 8;
constexpr int kFunctionDefaults = 11;
constexpr int kFunctionOverload = 13;

std::vector<std::string> newer_field(const google::protobuf::UnknownFieldSet& fields, int number) {
  std::vector<std::string> values;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      values.push_back(field.length_delimited());
  }
  return values;
}

std::string overload_of(const google::protobuf::UnknownFieldSet& fields, int number) {
  const std::vector<std::string> values = newer_field(fields, number);
  return values.empty() ? "" : values.back();
}

}  // namespace

std::string domain_of(const std::string& stated) { return stated == "ai.onnx" ? "" : stated; }

std::string kind_of(const onnx::NodeProto& node) {
  return domain_of(node.domain()).empty() ? node.op_type() : node.domain() + "." + node.op_type();
}

OperatorSets with_sets(
    OperatorSets sets,
    const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
  for (const onnx::OperatorSetIdProto& set : imports) sets[domain_of(set.domain())] = set.version();
  return sets;
}

LocalFunctions::LocalFunctions(const onnx::ModelProto& model) {
  for (const onnx::FunctionProto& function : model.functions()) {
    const std::string overload = overload_of(function.unknown_fields(), kFunctionOverload);
    by_name_[{domain_of(function.domain()), function.name(), overload}] = &function;
  }
}

const onnx::FunctionProto* LocalFunctions::called_by(const onnx::NodeProto& node) const {
  const std::string overload = overload_of(node.unknown_fields(), kNodeOverload);
  const auto found = by_name_.find({domain_of(node.domain()), node.op_type(), overload});
  return found == by_name_.end() ? nullptr : found->second;
}

Attributes arguments_of(const onnx::NodeProto& call, const onnx::FunctionProto& function) {
  Attributes arguments;
  std::set<std::string> declared(function.attribute().begin(), function.attribute().end());
  for (const std::string& bytes : newer_field(function.unknown_fields(), kFunctionDefaults)) {
    onnx::AttributeProto fallback;
    if (!fallback.ParseFromString(bytes)) throw Unsupported("its function has a damaged default");
    declared.insert(fallback.name());
    arguments[fallback.name()] = fallback;
  }
  for (const onnx::AttributeProto& given : call.attribute()) {
    if (declared.count(given.name()) == 0)
      throw Unsupported("its function has no attribute " + printable(given.name()));
    arguments[given.name()] = given;
  }
  return arguments;
}

void bind_arguments(const Attributes& arguments, onnx::NodeProto& node) {
  google::protobuf::RepeatedPtrField<onnx::AttributeProto> stated;
  stated.Swap(node.mutable_attribute());
  for (onnx::AttributeProto& attribute : stated) {
    if (attribute.ref_attr_name().empty()) {
      node.add_attribute()->Swap(&attribute);
    } else if (arguments.count(attribute.ref_attr_name()) != 0) {
      onnx::AttributeProto& bound = *node.add_attribute();
      bound = arguments.at(attribute.ref_attr_name());
      bound.set_name(attribute.name());
    }
  }
}

}  // namespace rvdla::compiler::from_onnx
