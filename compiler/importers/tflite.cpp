#include "compiler/importers/tflite.hpp"

#include <fmt/format.h>

#include <map>

#include "compiler/importers/tflite_tensors.hpp"

namespace rvdla::compiler {
namespace {

using Code = tflite::BuiltinOperator;

bool makes_shapes(Code code) {
  return code == Code::SHAPE || code == Code::PACK || code == Code::CONCATENATION ||
         code == Code::REDUCE_PROD || code == Code::GATHER || code == Code::STRIDED_SLICE;
}

class Importer {
 public:
  Importer(const tflite::Model& model, const std::string& path)
      : model_(model),
        path_(path),
        builder_(path),
        graph_(item(builder_, model.subgraphs(), 0, "subgraph")),
        tensors_(model, graph_, builder_) {
    builder_.require(model.version() == 3,
                     "it has version {} of TensorFlow Lite's schema, and rvdla reads version 3",
                     model.version());
  }

  Graph import() {
    const Dims inputs = dims_of(graph_.inputs());
    const Dims outputs = dims_of(graph_.outputs());
    const std::size_t count = graph_.operators() != nullptr ? graph_.operators()->size() : 0;
    builder_.require(count <= kMaxNodes, "it has {} operators, and the limit is {}", count,
                     kMaxNodes);
    builder_.require(inputs.size() == 1 && outputs.size() == 1,
                     "it has {} inputs and {} outputs, and rvdla runs models with one of each",
                     inputs.size(), outputs.size());
    try {
      tensors_.define(inputs[0], builder_.input(tensors_.stated_dims(inputs[0]), false));
    } catch (const Unsupported& cause) {
      throw InputError("{}: its input is not supported: {}", path_, cause.what());
    }
    for (std::size_t index = 0; index < count; ++index) add_operator(index);
    refusals_.throw_if_any(path_);
    builder_.require(tensors_.is_defined(outputs[0]), "no operator writes its output");
    return builder_.finish(tensors_.value(inputs[0]), tensors_.value(outputs[0]));
  }

 private:
  // The operands of the operator in hand.
  bool has(std::size_t position) const {
    return position < inputs_.size() && inputs_[position] >= 0;
  }

  std::int64_t index_of(std::size_t position) const {
    builder_.require(has(position), "input {} is missing", position);
    return inputs_[position];
  }

  Value input(std::size_t position) {
    if (deferred_.count(index_of(position)) != 0)
      throw Unsupported("it follows a SPACE_TO_BATCH_ND that makes no dilated convolution");
    return tensors_.value(inputs_[position]);
  }

  Dims integers(std::size_t position) const { return tensors_.integers(index_of(position)); }

  std::optional<Value> optional_input(std::size_t position) {
    return has(position) ? std::optional(input(position)) : std::nullopt;
  }

  template <typename Options>
  const Options& options() const {
    const auto* found = operator_->builtin_options_as<Options>();
    builder_.require(found != nullptr, "its options are missing");
    return *found;
  }

  // The activation of an operator whose options are optional.
  template <typename Options>
  Value activated(const Value& x) {
    using Function = tflite::ActivationFunctionType;
    const auto* found = operator_->builtin_options_as<Options>();
    switch (found != nullptr ? found->fused_activation_function() : Function::NONE) {
      case Function::NONE: return x;
      case Function::RELU: return builder_.clamp(x, Range::relu());
      case Function::RELU_N1_TO_1: return builder_.clamp(x, {-1, 1});
      case Function::RELU6: return builder_.clamp(x, {0, 6});
      default: throw Unsupported("its fused activation is no ReLU");
    }
  }

  template <typename Options>
  WindowAxes sweeps(std::int64_t height, std::int64_t width, std::int64_t dilation_y = 1,
                    std::int64_t dilation_x = 1) const {
    const auto& stated = options<Options>();
    const auto padding = stated.padding() == tflite::Padding::SAME ? WindowAxis::Padding::SameUpper
                                                                   : WindowAxis::Padding::Given;
    return {{{height, stated.stride_h(), dilation_y, 0, 0, padding},
             {width, stated.stride_w(), dilation_x, 0, 0, padding}}};
  }

  // `outer` has the dilation and pads of the operators around it, if there are any.
  template <typename Options>
  Value convolution(const Value& weights, const std::optional<WindowAxes>& outer) {
    const Value x = input(0);
    builder_.require(x.rank() == 4 && weights.rank() == 4,
                     "its input and weights need 4 dimensions");
    Convolution operation;
    operation.groups = x.dims[kChannels] / weights.dims[kChannels];
    const auto& stated = options<Options>();
    WindowAxes own = sweeps<Options>(weights.dims[kHeight], weights.dims[kWidth],
                                     stated.dilation_h_factor(), stated.dilation_w_factor());
    for (std::size_t i = 0; outer && i < own.size(); ++i) {
      if (own[i].stride != 1 || own[i].dilation != 1 ||
          own[i].padding != WindowAxis::Padding::Given)
        throw Unsupported("the convolution before it has a stride, dilation or padding");
      own[i] = {own[i].kernel, 1, (*outer)[i].dilation, (*outer)[i].before, (*outer)[i].after};
    }
    return activated<Options>(builder_.convolution(x, weights, optional_input(2), own, operation));
  }

  Value any_convolution(const std::optional<WindowAxes>& outer = std::nullopt) {
    if (code_of(*operator_) == Code::CONV_2D)
      return convolution<tflite::Conv2DOptions>(input(1), outer);
    return convolution<tflite::DepthwiseConv2DOptions>(builder_.transpose(input(1), {3, 1, 2, 0}),
                                                       outer);
  }

  // Where the batch is left open, converters write a dilated convolution as SPACE_TO_BATCH_ND, a
  // plain one and BATCH_TO_SPACE_ND. The first two wait for the last.
  bool must_wait(Code code) const {
    return code == Code::SPACE_TO_BATCH_ND ||
           ((code == Code::CONV_2D || code == Code::DEPTHWISE_CONV_2D) &&
            deferred_.count(index_of(0)) != 0);
  }

  Value dilated_convolution() {
    const Dims block = integers(1);
    const Dims crops = integers(2);
    const auto go_back = [this](bool to_first) {
      const auto found = deferred_.find(index_of(0));
      if (found == deferred_.end() ||
          (code_of(*found->second) == Code::SPACE_TO_BATCH_ND) != to_first)
        throw Unsupported("it ends no dilated convolution");
      take(*found->second);
      return found->second;
    };
    const tflite::Operator* middle = go_back(false);
    go_back(true);
    const Dims pads = integers(2);
    if (block.size() != 2 || block != integers(1) || pads.size() != 4 || crops.size() != 4)
      throw Unsupported("its block is not two-dimensional, or not that of the operator before");
    WindowAxes outer;
    for (std::size_t i = 0; i < outer.size(); ++i)
      outer[i] = {1, 1, block[i], pads[2 * i] - crops[2 * i], pads[2 * i + 1] - crops[2 * i + 1]};
    const std::int64_t image = index_of(0);
    take(*middle);
    inputs_[0] = image;
    return any_convolution(outer);
  }

  Value global_max_pool(bool keep_dims) {
    const Value x = input(0);
    std::set<std::int64_t> axes;
    for (const std::int64_t each : integers(1)) axes.insert(builder_.axis(each, x.rank()));
    if (x.rank() != 4 || axes != std::set<std::int64_t>{kHeight, kWidth})
      throw Unsupported("it is not over the rows and columns of an image");
    const Value result =
        builder_.pooling(x, RVDLA_POOL_MAX, {{{x.dims[kHeight]}, {x.dims[kWidth]}}});
    return keep_dims ? result : builder_.reshape(result, {x.dims[kBatch], x.dims[kChannels]});
  }

  Value reshape(const Dims& stated) {
    const Value x = input(0);
    Dims dims = has(1) && !stated.empty() ? integers(1) : stated;
    if (const auto open = std::find(dims.begin(), dims.end(), -1); open != dims.end()) {
      *open = 1;
      *open = static_cast<std::int64_t>(builder_.count(x.dims) / builder_.count(dims));
    }
    return builder_.reshape(x, dims);
  }

  Value pooling(std::uint32_t kind) {
    using Options = tflite::Pool2DOptions;
    return activated<Options>(builder_.pooling(
        input(0), kind,
        sweeps<Options>(options<Options>().filter_height(), options<Options>().filter_width())));
  }

  Value fully_connected() {
    const auto* stated = operator_->builtin_options_as_FullyConnectedOptions();
    if (stated != nullptr && stated->weights_format() != 0)
      throw Unsupported("its weights are shuffled");
    const Value x = input(0);
    const Value weights = builder_.transpose(input(1), {1, 0});
    const Value rows = builder_.reshape(
        x, {static_cast<std::int64_t>(builder_.count(x.dims)) / weights.dims[0], weights.dims[0]});
    Convolution operation;
    operation.rounds_scale_product = weights.scales.empty();
    return activated<tflite::FullyConnectedOptions>(
        builder_.matmul(rows, weights, optional_input(2), operation));
  }

  Value batch_matmul() {
    const auto operand = [this](std::size_t position, bool adjoint) {
      const Value x = input(position);
      builder_.require(x.rank() >= 2, "it needs matrices");
      Dims axes = x.order;
      std::sort(axes.begin(), axes.end());
      if (adjoint) std::swap(axes.end()[-2], axes.back());
      return builder_.transpose(x, axes);
    };
    const auto* stated = operator_->builtin_options_as_BatchMatMulOptions();
    Convolution operation;
    operation.rounds_scale_product = true;
    const Value left = operand(0, stated != nullptr && stated->adj_x());
    return builder_.matmul(left, operand(1, stated != nullptr && stated->adj_y()), std::nullopt,
                           operation);
  }

  Value pad() {
    const Dims pads = integers(1);
    std::array<Dims, 2> sides;
    for (std::size_t i = 0; i < pads.size(); ++i) sides[i % 2].push_back(pads[i]);
    const std::vector<float> value =
        has(2) ? builder_.tensor(input(2)).real : std::vector<float>{0};
    if (value.size() != 1) throw Unsupported("it pads with no single constant");
    return builder_.pad(input(0), sides[0], sides[1], value[0]);
  }

  Value concatenation() {
    std::vector<Value> parts;
    parts.reserve(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) parts.push_back(input(i));
    const auto* stated = operator_->builtin_options_as_ConcatenationOptions();
    return activated<tflite::ConcatenationOptions>(
        builder_.concatenate(parts, stated != nullptr ? stated->axis() : 0));
  }

  Value binary(std::uint32_t kernel) {
    const Value first = input(0);
    return builder_.elementwise(kernel, first, input(1));
  }

  Value translate(Code code, const Dims& output) {
    switch (code) {
      case Code::CONV_2D:
      case Code::DEPTHWISE_CONV_2D: return any_convolution();
      case Code::BATCH_TO_SPACE_ND: return dilated_convolution();
      case Code::FULLY_CONNECTED: return fully_connected();
      case Code::BATCH_MATMUL: return batch_matmul();
      case Code::MAX_POOL_2D: return pooling(RVDLA_POOL_MAX);
      case Code::AVERAGE_POOL_2D: return pooling(RVDLA_POOL_AVERAGE);
      case Code::REDUCE_MAX: return global_max_pool(output.size() == input(0).dims.size());
      case Code::MEAN:
        return builder_.mean(input(0), integers(1), output.size() == input(0).dims.size());
      case Code::ADD: return activated<tflite::AddOptions>(binary(RVDLA_KERNEL_ELTWISE_ADD));
      case Code::SUB: return activated<tflite::SubOptions>(binary(RVDLA_KERNEL_ELTWISE_SUB));
      case Code::MUL: return activated<tflite::MulOptions>(binary(RVDLA_KERNEL_ELTWISE_MUL));
      case Code::MINIMUM: return binary(RVDLA_KERNEL_ELTWISE_MIN);
      case Code::MAXIMUM: return binary(RVDLA_KERNEL_ELTWISE_MAX);
      case Code::CONCATENATION: return concatenation();
      case Code::PAD:
      case Code::PADV2: return pad();
      case Code::TRANSPOSE: return builder_.transpose(input(0), integers(1));
      case Code::RESHAPE: return reshape(output);
      case Code::SQUEEZE:
      case Code::EXPAND_DIMS: return builder_.reshape(input(0), output);
      case Code::QUANTIZE:
      case Code::DEQUANTIZE: return input(0);
      case Code::RELU: return builder_.clamp(input(0), Range::relu());
      case Code::RELU6: return builder_.clamp(input(0), {0, 6});
      case Code::RELU_N1_TO_1: return builder_.clamp(input(0), {-1, 1});
      case Code::RELU_0_TO_1: return builder_.clamp(input(0), {0, 1});
      case Code::LEAKY_RELU:
        return builder_.transform(RVDLA_KERNEL_LEAKY_RELU, input(0),
                                  options<tflite::LeakyReluOptions>().alpha());
      case Code::PRELU: return builder_.prelu(input(0), input(1));
      case Code::LOGISTIC: return builder_.transform(RVDLA_KERNEL_SIGM, input(0));
      case Code::TANH: return builder_.transform(RVDLA_KERNEL_TANH, input(0));
      case Code::SOFTMAX:
        return builder_.transform_along(RVDLA_KERNEL_SOFTMAX, input(0), -1,
                                        options<tflite::SoftmaxOptions>().beta());
      case Code::L2_NORMALIZATION:
        return builder_.transform_along(RVDLA_KERNEL_L2_NORMALIZE, input(0), -1);
      default: throw Unsupported("");
    }
  }

  // Converters work out a reshape's sizes with these, on vectors of integers.
  Dims work_out_shape(Code code) {
    if (code == Code::SHAPE) return input(0).dims;
    const Dims first = integers(0);
    const auto size = static_cast<std::int64_t>(first.size());
    Dims result;
    if (code == Code::PACK || code == Code::CONCATENATION) {
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        for (const std::int64_t each : integers(i)) result.push_back(each);
      }
      builder_.require(result.size() <= RVDLA_LOADABLE_MAX_RANK, "it makes too long a shape");
    } else if (code == Code::REDUCE_PROD) {
      result = {static_cast<std::int64_t>(builder_.count(first))};
    } else if (code == Code::GATHER) {
      for (const std::int64_t each : integers(1))
        result.push_back(first[builder_.axis(each, size)]);
    } else if (code == Code::STRIDED_SLICE && integers(1).size() == 1 && integers(2).size() == 1 &&
               integers(3) == Dims{1}) {
      const auto& masks = options<tflite::StridedSliceOptions>();
      const auto place = [&](std::size_t position) {
        const std::int64_t given = integers(position)[0];
        return std::clamp<std::int64_t>(given < 0 ? given + size : given, 0, size);
      };
      const std::int64_t begin = masks.begin_mask() != 0 ? 0 : place(1);
      const std::int64_t end = masks.shrink_axis_mask() != 0 ? std::min(begin + 1, size)
                               : masks.end_mask() != 0       ? size
                                                             : std::max(begin, place(2));
      result.assign(first.begin() + begin, first.begin() + end);
    } else {
      throw Unsupported("it computes on plain integers");
    }
    return result;
  }

  const tflite::OperatorCode& entry_of(const tflite::Operator& each) const {
    return item(builder_, model_.operator_codes(), each.opcode_index(), "operator code");
  }

  Code code_of(const tflite::Operator& each) const {
    const tflite::OperatorCode& entry = entry_of(each);
    return std::max(entry.builtin_code(), static_cast<Code>(entry.deprecated_builtin_code()));
  }

  void take(const tflite::Operator& each) {
    operator_ = &each;
    inputs_ = dims_of(each.inputs());
  }

  // After a refusal, operators go on with stand-ins of the stated shapes, so that all are tried.
  void add_operator(std::size_t index) {
    take(*graph_.operators()->Get(index));
    const Code code = code_of(*operator_);
    const flatbuffers::String* custom = entry_of(*operator_).custom_code();
    std::string kind = code == Code::CUSTOM && custom != nullptr
                           ? custom->str()
                           : tflite::EnumNameBuiltinOperator(code);
    if (kind.empty()) kind = fmt::format("operator {}", static_cast<int>(code));
    const Dims outputs = dims_of(operator_->outputs());
    const std::string label = outputs.empty() ? "" : name_of(tensors_.stated(outputs[0]));
    builder_.begin(kind, index, label);
    try {
      if (outputs.size() != 1) throw Unsupported("");
      if (must_wait(code)) {
        deferred_[outputs[0]] = operator_;
      } else if (tensors_.stated(outputs[0]).type() == tflite::TensorType::INT32 &&
                 makes_shapes(code)) {
        tensors_.define(outputs[0], work_out_shape(code));
      } else {
        tensors_.define(outputs[0], translate(code, tensors_.stated_dims(outputs[0])));
      }
      return;
    } catch (const Unsupported& cause) {
      refusals_.add(kind, index, label, cause.what());
      refused_ = true;
    } catch (const InputError&) {
      if (!refused_) throw;
    }
    for (const std::int64_t output : outputs) tensors_.stand_in_for(output);
  }

  const tflite::Model& model_;
  const std::string& path_;
  Builder builder_;
  const tflite::SubGraph& graph_;
  TfliteTensors tensors_;
  std::map<std::int64_t, const tflite::Operator*> deferred_;  // By the tensor that it writes.
  Refusals refusals_;
  bool refused_ = false;
  const tflite::Operator* operator_ = nullptr;
  Dims inputs_;
};

}  // namespace

bool is_tflite(std::string_view bytes) {
  return bytes.size() >= 8 && tflite::ModelBufferHasIdentifier(bytes.data());
}

Graph import_tflite(const std::string& bytes, const std::string& path,
                    const ImportOptions& /*options*/) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError("{}: the model is larger than 2 GiB", path);
  if (flatbuffers::Verifier verifier(data, bytes.size()); !tflite::VerifyModelBuffer(verifier)) {
    throw InputError("{}: the TensorFlow Lite model is truncated or damaged", path);
  }
  return Importer(*tflite::GetModel(data), path).import();
}

}  // namespace rvdla::compiler
