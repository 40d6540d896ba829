#pragma once

#include "tools/html/markup.hpp"
#include "tools/report/document.hpp"

namespace rvdla::tools {

// The run's tracks between two cycles.
Html draw_timeline(const json::object& run, double first, double end);

// Nothing unless a layer multiplied on the accelerator.
Html draw_roofline(const json::object& run);

// Of the colours of a layer's cycles.
Html legend();

}  // namespace rvdla::tools
