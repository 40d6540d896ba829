#include "tools/cli/debug_options.hpp"

#include <charconv>

namespace rvdla::tools {
namespace {

GdbAddress parse_gdb(std::string_view text) {
  GdbAddress address;
  std::string_view port = text;
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    if (colon != 0 && text.substr(0, colon) != "localhost") address.host = text.substr(0, colon);
    port.remove_prefix(colon + 1);
  }
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc() || end != port.end())
    throw InputError("--gdb is \"{}\", but must be PORT or ADDRESS:PORT, with a port up to 65535",
                     text);
  return address;
}

void parse_kinds(const std::string& text, TraceOptions& trace) {
  std::istringstream kinds(text);
  for (std::string kind; std::getline(kinds, kind, ',');) {
    if (kind == "instructions") {
      trace.instructions = true;
    } else if (kind == "devices") {
      trace.devices = true;
    } else if (kind == "commands") {
      trace.commands = true;
    } else {
      throw InputError("--trace has \"{}\", but takes instructions, devices and commands", kind);
    }
  }
}

}  // namespace

void DebugWords::add_to(Parser& parser) {
  parser.text("gdb", "[ADDRESS:]PORT", "wait at reset for GDB (default address: loopback)", gdb_);
  parser.flag("check", "report firmware faults that a real board would hide", options_.check);
  parser.text("trace", "KIND,...", "trace instructions, devices or commands", trace_);
  parser.text("trace-window", "FIRST:LAST", "trace only these cycles", window_);
  parser.text("trace-function", "NAME", "trace only this function and its callees",
              options_.trace.function);
  parser.text("trace-file", "FILE", "write the trace to a file (default: standard error)",
              options_.trace.file);
  parser.flag("profile", "show the cycles of each function and line", options_.print_profile);
  parser.flag("profile-exact", "as --profile, but never sample, however long the run",
              options_.profile_exact);
  parser.text("callgrind", "FILE", "write the profile for KCachegrind", options_.callgrind);
  parser.text("folded", "FILE", "write the profile as folded stacks, for a flame graph",
              options_.folded);
  parser.text("coverage", "FILE", "write the lines and branches that ran, for lcov",
              options_.coverage);
}

void DebugWords::finish() {
  TraceOptions& trace = options_.trace;
  if (!gdb_.empty()) options_.gdb = parse_gdb(gdb_);
  parse_kinds(trace_, trace);
  if (!trace.any() && !(window_ + trace.function + trace.file).empty())
    throw InputError("--trace-window, --trace-function and --trace-file need --trace");
  if (!window_.empty()) std::tie(trace.first, trace.last) = parse_window("trace-window", window_);
  options_.print_profile = options_.print_profile || options_.profile_exact;
  options_.profile =
      options_.print_profile || !options_.callgrind.empty() || !options_.folded.empty();
}

}  // namespace rvdla::tools
