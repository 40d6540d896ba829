// Operators that choose or replace elements by their positions.

#include <fmt/format.h>

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// Each index times `stride`. Looking that up also checks the index, and counts a negative one from
// the end.
Operand offsets_of(Builder& build, const Operand& indices, std::int64_t size, std::int64_t stride) {
  return gathered(build, counting(build, size, stride), indices, 0);
}

// Where in the flattened array each of the indices points, if it replaces its own position on
// `axis`.
Operand element_positions(Builder& build, const Dims& dims, const Operand& indices,
                          std::int64_t axis) {
  const std::int64_t rank = rank_of(dims);
  axis = build.axis(axis, rank);
  const Dims& taken = dims_of(indices);
  build.require(taken.size() == dims.size(), "its data and indices differ in rank");
  Operand base = scalar(0, kInt64);
  for (std::int64_t i = 0; i < rank; ++i) {
    if (i == axis) continue;
    build.require(taken[i] <= dims[i], "its indices are larger than its data");
    const Literal steps = counting(build, taken[i], size_of(build, dims, i + 1, rank));
    base = combined(build, RVDLA_BINARY_ADD, base,
                    reshaped(build, steps, aligned({taken[i]}, i, rank)));
  }
  const Operand along =
      offsets_of(build, indices, dims[axis], size_of(build, dims, axis + 1, rank));
  return combined(build, RVDLA_BINARY_ADD, along, base);
}

// The last axis of the indices gives a position on each of the data's first axes after the batch.
// Together those axes are rows.
struct Rows {
  Operand positions;
  Dims matrix;  // The data, as [rows][elements of each].
  Dims result;  // Of a row for each position.
};

Rows rows_of(const OnnxNode& node, std::int64_t batch_axes) {
  Builder& build = node.build;
  const Dims& dims = node.dims(0);
  const Dims& given = node.dims(1);
  const bool suit = batch_axes >= 0 && batch_axes < rank_of(given) && given.back() >= 1 &&
                    batch_axes + given.back() <= rank_of(dims) &&
                    std::equal(given.begin(), given.begin() + batch_axes, dims.begin());
  build.require(suit, "indices of ({}) do not suit data of ({})", fmt::join(given, ", "),
                fmt::join(dims, ", "));
  const std::int64_t end = batch_axes + given.back();
  const Dims batch(dims.begin(), dims.begin() + batch_axes);
  Rows rows{
      reshaped(build, counting(build, size_of(build, batch), size_of(build, dims, batch_axes, end)),
               aligned(batch, 0, rank_of(given) - 1)),
      {size_of(build, dims, 0, end), size_of(build, dims, end, rank_of(dims))},
      {given.begin(), given.end() - 1}};
  for (std::int64_t axis = batch_axes; axis < end; ++axis) {
    const Operand indices = gathered(build, node.operand(1), scalar(axis - batch_axes, kInt64), -1);
    const Operand offsets =
        offsets_of(build, indices, dims[axis], size_of(build, dims, axis + 1, end));
    rows.positions = combined(build, RVDLA_BINARY_ADD, offsets, rows.positions);
  }
  rows.result.insert(rows.result.end(), dims.begin() + end, dims.end());
  return rows;
}

// The rows of `data`, or those of `updates` where `sources` is past them. Models that keep a cache
// replace a few long runs, which are cheaper as slices than through a table of positions.
Operand assembled(Builder& build, const Operand& data, const Operand& updates,
                  const Literal& sources) {
  constexpr std::size_t kMostRuns = 16;
  const std::int64_t rows = dims_of(data)[0];
  std::vector<Positions> runs;
  for (const std::int64_t source : sources.integers()) {
    const bool follows =
        !runs.empty() && source == runs.back().start + runs.back().count && source != rows;
    if (!follows) runs.push_back({source, 1, 0});
    ++runs.back().count;
  }
  if (runs.size() > kMostRuns)
    return gathered(build, joined(build, {data, updates}, 0), sources, 0);
  std::vector<Operand> parts;
  parts.reserve(runs.size());
  for (const Positions& run : runs) {
    parts.push_back(run.start < rows ? sliced(build, data, 0, run)
                                     : sliced(build, updates, 0, {run.start - rows, 1, run.count}));
  }
  return joined(build, parts, 0);
}

Operand scattered(const OnnxNode& node, const Rows& rows) {
  static const std::map<std::string, std::uint32_t> kReductions{{"add", RVDLA_BINARY_ADD},
                                                                {"max", RVDLA_BINARY_MAX},
                                                                {"min", RVDLA_BINARY_MIN},
                                                                {"mul", RVDLA_BINARY_MUL}};
  Builder& build = node.build;
  const std::string reduction = node.choice("reduction", {"none", "add", "max", "min", "mul"});
  if (!node.is_literal(1)) throw Unsupported("its indices are computed");
  build.require(node.dims(2) == rows.result, "it has updates of ({}), and needs ({})",
                fmt::join(node.dims(2), ", "), fmt::join(rows.result, ", "));
  const Dims targets = std::get<Literal>(rows.positions).integers();
  Operand data = reshaped(build, node.operand(0), rows.matrix);
  const Operand updates = reshaped(build, node.operand(2), {rank_of(targets), rows.matrix[1]});

  // Updates of the same row take effect one after another, so each round has one for a row.
  constexpr std::size_t kMostRounds = 64;
  std::vector<Dims> rounds;
  std::map<std::int64_t, std::size_t> times;
  for (std::int64_t i = 0; i < rank_of(targets); ++i) {
    const std::size_t round = reduction == "none" ? 0 : times[targets[i]]++;
    if (round == kMostRounds) throw Unsupported("it updates one place too many times");
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(i);
  }
  for (const Dims& round : rounds) {
    Literal sources = counting(build, rows.matrix[0]);
    Dims places(round.size());
    for (std::int64_t i = 0; i < rank_of(round); ++i) {
      places[i] = targets[round[i]];
      sources.values[places[i]] = static_cast<double>(rows.matrix[0] + i);
    }
    Operand values = gathered(build, updates, integer_vector(round), 0);
    if (reduction != "none") {
      const Operand old = gathered(build, data, integer_vector(places), 0);
      values = combined(build, kReductions.at(reduction), old, values);
    }
    data = assembled(build, data, values, sources);
  }
  return reshaped(build, data, node.dims(0));
}

Operand gather(const OnnxNode& node) {
  return gathered(node.build, node.operand(0), node.operand(1), node.integer("axis", 0));
}

Operand gather_elements(const OnnxNode& node) {
  return gathered_elements(node.build, node.operand(0), node.operand(1), node.integer("axis", 0));
}

Operand gather_nd(const OnnxNode& node) {
  Builder& build = node.build;
  const Rows rows = rows_of(node, node.integer("batch_dims", 0));
  const Operand matrix = reshaped(build, node.operand(0), rows.matrix);
  return reshaped(build, gathered(build, matrix, rows.positions, 0), rows.result);
}

Operand scatter_elements(const OnnxNode& node) {
  const Operand positions =
      element_positions(node.build, node.dims(0), node.operand(1), node.integer("axis", 0));
  return scattered(node, {positions, {size_of(node.build, node.dims(0)), 1}, node.dims(1)});
}

Operand compress(const OnnxNode& node) {
  Builder& build = node.build;
  const std::vector<double>& condition = node.literal(1).values;
  Dims kept;
  for (std::size_t i = 0; i < condition.size(); ++i) {
    if (condition[i] != 0) kept.push_back(static_cast<std::int64_t>(i));
  }
  const Operand x = node.attribute("axis") != nullptr
                        ? node.operand(0)
                        : reshaped(build, node.operand(0), {size_of(build, node.dims(0))});
  return gathered(build, x, integer_vector(kept), node.integer("axis", 0));
}

Operand one_hot(const OnnxNode& node) {
  Builder& build = node.build;
  Dims dims = node.dims(0);
  const std::int64_t rank = rank_of(dims) + 1;
  const std::int64_t axis = build.axis(node.integer("axis", -1), rank);
  const Dims stated = node.literal(1).integers();
  build.require(stated.size() == 1 && node.dims(2) == Dims{2}, "it needs one depth and two values");
  const std::int64_t depth = stated[0];
  dims.insert(dims.begin() + axis, 1);
  const Operand indices = reshaped(build, converted(build, node.operand(0), kInt64), dims);
  const Operand places = reshaped(build, counting(build, depth), aligned({depth}, axis, rank));
  const Operand from_end = combined(build, RVDLA_BINARY_SUB, places, scalar(depth, kInt64));
  const Operand is_place = combined(build, RVDLA_BINARY_EQUAL, indices, places);
  const Operand is_hot = combined(build, RVDLA_BINARY_MAX, is_place,
                                  combined(build, RVDLA_BINARY_EQUAL, indices, from_end));
  return gathered(build, node.operand(2), is_hot, 0);
}

Operand triangle(const OnnxNode& node) {
  Builder& build = node.build;
  const Dims& dims = node.dims(0);
  build.require(dims.size() >= 2, "it needs matrices");
  const double diagonal = node.has(1) ? node.scalar(1) : 0;
  const bool is_upper = node.flag("upper", true);
  Literal kept = filled(build, {dims.end() - 2, dims.end()}, kBool);
  for (std::int64_t row = 0; row < kept.dims[0]; ++row) {
    for (std::int64_t column = 0; column < kept.dims[1]; ++column) {
      const auto above = static_cast<double>(column - row);
      kept.values[row * kept.dims[1] + column] = is_upper ? above >= diagonal : above <= diagonal;
    }
  }
  return chosen(build, kept, node.operand(0), scalar(0, type_of(node.operand(0)).number));
}

}  // namespace

Operand gathered_elements(Builder& build, const Operand& x, const Operand& indices,
                          std::int64_t axis) {
  const Operand flat = reshaped(build, x, {size_of(build, dims_of(x))});
  return gathered(build, flat, element_positions(build, dims_of(x), indices, axis), 0);
}

OnnxFamily indexing() {
  return {"indexing",
          {
              {"Compress", compress},
              {"Gather", gather},
              {"GatherElements", gather_elements},
              {"GatherND", gather_nd},
              {"OneHot", one_hot},
              {"Scatter", scatter_elements},
              {"ScatterElements", scatter_elements},
              {"ScatterND", [](const OnnxNode& node) { return scattered(node, rows_of(node, 0)); }},
              {"Trilu", triangle},
          }};
}

}  // namespace rvdla::compiler::from_onnx
