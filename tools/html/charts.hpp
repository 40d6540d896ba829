#pragma once

// A chart is data in the page. The script of its kind, in page/, draws it at the reader's width.

#include "tools/html/markup.hpp"
#include "tools/report/document.hpp"

namespace rvdla::tools {

Html chart(std::string_view kind, std::string_view title, const json::value& data);

// The run's tracks. The chart starts out showing the time between two cycles.
Html draw_timeline(const json::object& run, double first, double end);

// Nothing unless a layer multiplied on the accelerator.
Html draw_roofline(const json::object& run);

// The layers, with the tensors between them. Nothing unless the run has compiled layers.
Html draw_network(const json::object& run);

// The parts of the platform, around their bus.
Html draw_system(const json::object& run);

// Of the colours of a layer's cycles.
Html legend();

}  // namespace rvdla::tools
