// Products of matrices.

#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

Value scaled(Builder& build, const Value& x, float factor) {
  if (factor == 1) return x;
  return build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, x, build.constant({}, {factor}));
}

Value real_gemm(const OnnxNode& node) {
  if (node.opset < 7) node.ignore("broadcast");  // It only permits what is always done.
  const Value a = node.reals(0);
  const Value b = node.reals(1);
  return gemm(node, a, b, node.optional_value(2), node.real("beta", 1));
}

Value matmul(const OnnxNode& node) {
  const Value a = node.reals(0);
  return node.build.matmul(a, node.reals(1));
}

// An array with a letter for each axis. Those of an ellipsis are digits, counted from the last.
struct Term {
  Value value;
  std::string letters;

  std::int64_t size(char letter) const { return value.dims[letters.find(letter)]; }
};

constexpr std::string_view kEllipsis = "...";
constexpr std::string_view kDigits = "76543210";
static_assert(kDigits.size() == RVDLA_LOADABLE_MAX_RANK);

bool holds(const std::string& letters, char letter) {
  return letters.find(letter) != std::string::npos;
}

template <typename Predicate>
std::string those_of(const std::string& letters, Predicate predicate) {
  std::string result;
  std::copy_if(letters.begin(), letters.end(), std::back_inserter(result), predicate);
  return result;
}

std::string spelt_out(const Builder& build, std::string letters, std::size_t ellipsis_axes) {
  const std::size_t at = letters.find(kEllipsis);
  if (at != std::string::npos) letters.erase(at, kEllipsis.size());
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  build.require(std::all_of(letters.begin(), letters.end(), is_letter),
                "its equation is malformed");
  if (std::set<char>(letters.begin(), letters.end()).size() != letters.size())
    throw Unsupported("it takes a diagonal");
  if (at != std::string::npos) letters.insert(at, kDigits.substr(kDigits.size() - ellipsis_axes));
  return letters;
}

Value ordered(const Builder& build, const Term& term, const std::string& letters) {
  Dims axes;
  axes.reserve(letters.size());
  for (const char letter : letters)
    axes.push_back(static_cast<std::int64_t>(term.letters.find(letter)));
  return build.transpose(term.value, axes);
}

// Sums over the axes that are not needed.
Term keeping(Builder& build, const Term& term, const std::string& needed) {
  Dims axes;
  for (std::int64_t i = 0; i < term.value.rank(); ++i) {
    if (!holds(needed, term.letters[i])) axes.push_back(i);
  }
  if (axes.empty()) return term;
  return {build.reduce(RVDLA_REDUCTION_SUM, term.value, axes, false),
          those_of(term.letters, [&needed](char letter) { return holds(needed, letter); })};
}

Term product(Builder& build, const Term& first, const Term& second, const std::string& needed) {
  const Term a = keeping(build, first, needed + second.letters);
  const Term b = keeping(build, second, needed + first.letters);
  const std::string shared = those_of(a.letters, [&](char each) { return holds(b.letters, each); });
  const std::string batch = those_of(shared, [&](char each) { return holds(needed, each); });
  const std::string summed = those_of(shared, [&](char each) { return !holds(needed, each); });
  const std::string rows = those_of(a.letters, [&](char each) { return !holds(shared, each); });
  const std::string columns = those_of(b.letters, [&](char each) { return !holds(shared, each); });
  for (const char letter : summed)
    build.require(a.size(letter) == b.size(letter), "its inputs differ in the size of {}", letter);
  const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
    const Value value = ordered(build, term, batch + down + across);
    const auto start = static_cast<std::int64_t>(batch.size());
    const auto middle = static_cast<std::int64_t>(batch.size() + down.size());
    Dims dims(value.dims.begin(), value.dims.begin() + start);
    dims.push_back(size_of(build, value.dims, start, middle));
    dims.push_back(size_of(build, value.dims, middle, value.rank()));
    return build.reshape(value, dims);
  };
  const Value left = matrices(a, rows, summed);
  const Value result = build.matmul(left, matrices(b, summed, columns));
  Dims dims(result.dims.begin(), result.dims.end() - 2);
  dims.reserve(dims.size() + rows.size() + columns.size());
  for (const char letter : rows) dims.push_back(a.size(letter));
  for (const char letter : columns) dims.push_back(b.size(letter));
  return {build.reshape(result, dims), batch + rows + columns};
}

// The axes of any ellipsis, and then in alphabetical order the letters that appear once.
std::string implicit_output(const std::string& all) {
  const std::set<char> sorted(all.begin(), all.end());
  std::string output = those_of({sorted.begin(), sorted.end()}, [&all](char letter) {
    return letter > '9' && std::count(all.begin(), all.end(), letter) == 1;
  });
  return output.insert(0, kEllipsis);
}

Value einsum(const OnnxNode& node) {
  Builder& build = node.build;
  const std::string equation =
      those_of(node.text("equation", ""), [](char letter) { return letter != ' '; });
  const std::size_t arrow = equation.find("->");
  std::string inputs = equation.substr(0, arrow);
  const std::size_t commas = std::count(inputs.begin(), inputs.end(), ',');
  build.require(commas + 1 == node.input_count(), "its equation is not for {} inputs",
                node.input_count());
  std::vector<Term> terms;
  std::string all;
  std::size_t most_ellipsis_axes = 0;
  for (std::size_t i = 0; i < node.input_count(); ++i) {
    const Value value = node.reals(i);
    const std::string stated = inputs.substr(0, inputs.find(','));
    inputs.erase(0, stated.size() + 1);
    const std::size_t named = std::min(spelt_out(build, stated, 0).size(), value.dims.size());
    terms.push_back({value, spelt_out(build, stated, value.dims.size() - named)});
    build.require(terms.back().letters.size() == value.dims.size(),
                  "its equation does not suit the {} dimensions of input {}", value.rank(), i);
    most_ellipsis_axes = std::max(most_ellipsis_axes, value.dims.size() - named);
    all += terms.back().letters;
  }
  const std::string output = spelt_out(
      build, arrow == std::string::npos ? implicit_output(all) : equation.substr(arrow + 2),
      most_ellipsis_axes);
  for (const char letter : output)
    build.require(holds(all, letter), "its output has an axis that no input has");

  Term result = terms[0];
  all.erase(0, result.letters.size());
  for (std::size_t i = 1; i < terms.size(); ++i) {
    all.erase(0, terms[i].letters.size());
    result = product(build, result, terms[i], output + all);
  }
  return ordered(build, keeping(build, result, output), output);
}

}  // namespace

Value gemm(const OnnxNode& node, const Value& a, const Value& b, const std::optional<Value>& c,
           float beta) {
  Builder& build = node.build;
  const Value left = build.transpose(a, node.flag("transA") ? Dims{1, 0} : Dims{0, 1});
  const Value right = build.transpose(b, node.flag("transB") ? Dims{1, 0} : Dims{0, 1});
  const float alpha = node.real("alpha", 1);
  if (!c) return scaled(build, build.matmul(left, right), alpha);
  const Value addend = scaled(build, *c, beta);
  const bool is_bias = addend.dims == Dims{right.dims[1]} || addend.dims == Dims{1, right.dims[1]};
  if (is_bias && alpha == 1) return build.matmul(left, right, addend);
  const Value product = scaled(build, build.matmul(left, right), alpha);
  Value sum = build.elementwise(RVDLA_KERNEL_ELTWISE_ADD, product, addend);
  build.require(sum.dims == product.dims, "what it adds is larger than its product");
  return sum;
}

OnnxFamily matrices() {
  return {"matrices", {{"Einsum", einsum}, {"Gemm", real_gemm}, {"MatMul", matmul}}};
}

}  // namespace rvdla::compiler::from_onnx
