#include "tools/host/stimulus.hpp"

#include <cmath>

#include "spec/stimulus.pb.h"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/text_proto.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {
namespace {

constexpr std::uint32_t kVersion = 1;

Cycles cycle_of(const stimulus::Event& event, Hertz clock_hz, const std::string& place) {
  if (event.has_cycle()) return event.cycle();
  if (!event.has_milliseconds()) throw InputError("{}: it needs a cycle, or milliseconds", place);
  constexpr double kMaxMilliseconds = 1e12;
  const double milliseconds = event.milliseconds();
  const bool in_range = milliseconds >= 0 && milliseconds <= kMaxMilliseconds;
  if (!in_range) throw InputError("{}: milliseconds must be from 0 to {}", place, kMaxMilliseconds);
  return std::llround(milliseconds * static_cast<double>(clock_hz) / 1000);
}

TimedInput input_of(const stimulus::Event& event, const sim::PlatformConfig& config,
                    const std::string& place) {
  TimedInput input;
  input.cycle = cycle_of(event, config.clock_hz, place);
  if (event.has_uart()) {
    input.uart = event.uart();
  } else if (event.has_pin_high() || event.has_pin_low()) {
    input.high = event.has_pin_high();
    input.pin = input.high ? event.pin_high() : event.pin_low();
    check_drivable_pin(*input.pin, config, place);
  } else {
    throw InputError("{}: it needs one of uart, pin_high and pin_low", place);
  }
  return input;
}

void check_version(const stimulus::Script& script, const std::string& path) {
  if (script.version() == kVersion) return;
  throw InputError("{}: the stimulus format is version {}, and this rvdla reads version {}", path,
                   script.version(), kVersion);
}

}  // namespace

std::vector<TimedInput> read_stimulus(const std::string& path, const sim::PlatformConfig& config) {
  stimulus::Script script;
  try {
    parse_text_proto(read_text_file(path, "stimulus"), path, script);
  } catch (const InputError&) {
    // A later version explains unknown fields better than their names do.
    check_version(script, path);
    throw;
  }
  check_version(script, path);
  if (script.event().empty()) throw InputError("{}: the stimulus has no event", path);
  std::vector<TimedInput> inputs;
  inputs.reserve(script.event_size());
  for (const stimulus::Event& event : script.event())
    inputs.push_back(input_of(event, config, fmt::format("{}: event {}", path, inputs.size() + 1)));
  return inputs;
}

void schedule(const TimedInput& input, sim::Platform& platform) {
  platform.call_at(input.cycle, [input, &platform] {
    if (input.pin) {
      platform.drive_pin(*input.pin, input.high, input.cycle);
    } else {
      platform.send_serial(input.uart, input.cycle);
    }
  });
}

}  // namespace rvdla::tools
