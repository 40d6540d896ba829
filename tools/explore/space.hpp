#pragma once

// The points of a sweep. Each is a number, whose digits are its places along the axes.

#include <array>
#include <string>
#include <vector>

#include "tools/report/document.hpp"

namespace rvdla::tools {

using Point = std::uint64_t;

// What a point's run gives, by the names of the columns. NaN where it gives none.
inline constexpr std::array<std::string_view, 19> kFigureNames{"cycles",
                                                               "inference_cycles",
                                                               "inference_seconds",
                                                               "inputs_per_second",
                                                               "saturations",
                                                               "multipliers",
                                                               "scratchpad_bytes",
                                                               "estimated_dsp_blocks",
                                                               "estimated_luts",
                                                               "estimated_flip_flops",
                                                               "estimated_memory_bytes",
                                                               "estimated_energy_uj",
                                                               "results",
                                                               "frames",
                                                               "dropped_frames",
                                                               "latency_cycles",
                                                               "latency_seconds",
                                                               "estimated_energy_per_result_uj",
                                                               "inferences_per_second"};
using Figures = std::array<double, kFigureNames.size()>;

Figures figures_of(const json::object& run);
// Its place among those names, or their count if it is none of them.
std::size_t figure_index(std::string_view name);

// One place along an axis.
struct Choice {
  json::value value;
  std::vector<std::string> arguments;  // Of `rvdla infer`.
  std::string identity;                // The same, with hashes in place of paths.
};

struct SweepAxis {
  std::string key;
  std::vector<Choice> choices;
};

class SweepSpace {
 public:
  // The first axis is the network, and the last changes fastest.
  void add_axis(SweepAxis axis);
  // Two products of axes, figures and numbers, with a comparison between them.
  void add_constraint(const std::string& text);

  const std::vector<SweepAxis>& axes() const { return axes_; }
  Point size() const { return size_; }
  const Choice& choice(Point point, std::size_t axis) const {
    return axes_[axis].choices[place(point, axis)];
  }
  std::size_t place(Point point, std::size_t axis) const {
    return point / strides_[axis] % axes_[axis].choices.size();
  }
  // A step away along any axis but the first.
  std::vector<Point> neighbours(Point point) const;
  std::vector<std::string> arguments(Point point) const;
  std::string identity(Point point) const;

  // Without figures, the constraints that need them count as met.
  bool allows(Point point, const Figures* figures = nullptr) const;
  // Names each constraint that the point does not meet. Empty if it meets them all.
  std::string describe_unmet(Point point, const Figures& figures) const;
  bool constrains(std::size_t figure) const;

 private:
  struct Term {
    enum Kind : std::uint8_t { kNumber, kAxis, kFigure } kind;
    std::size_t index;
    double number;
  };
  struct Constraint {
    std::array<std::vector<Term>, 2> sides;
    std::string comparison;
    std::string text;
    std::vector<std::size_t> figures;  // Those among its terms.
  };

  Term parse_term(const std::string& word) const;
  double product_of(const std::vector<Term>& terms, Point point, const Figures* figures) const;
  bool meets(const Constraint& constraint, Point point, const Figures* figures) const;

  std::vector<SweepAxis> axes_;
  std::vector<Point> strides_;
  Point size_ = 1;
  std::vector<Constraint> constraints_;
};

}  // namespace rvdla::tools
