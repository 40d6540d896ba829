#include <fmt/core.h>

#include "tlm/plugins/pins.hpp"
#include "tlm/plugins/verilog_blocks.hpp"

namespace rvdla::sim {
namespace {

// Between two instructions the module is clocked for at most this long.
constexpr Cycles kIdleCycles = 1024;

class FunctionUnit {
 public:
  FunctionUnit(const PluginConfig& plugin, const RtlConfig& config)
      : pins_(plugin, config),
        timeout_(std::min<Cycles>(plugin.timeout, core::CustomResult::kMaxCycles)) {
    port(Direction::In, "rsp_ready").set(1);
    pins_.reset();
  }

  // It lasts from the cycle in which the command is first offered to that of the response.
  core::CustomResult execute(const core::CustomCall& call) {
    idle_until(call.at);
    function_.set(call.function);
    first_.set(call.rs1);
    second_.set(call.rs2);
    bool accepted = false;
    for (std::uint32_t cycles = 1; cycles <= timeout_; ++cycles) {
      command_valid_.set(!accepted);
      pins_.block().settle();
      if (command_ready_.high()) accepted = true;
      const bool responds = response_valid_.high();
      if (responds && !accepted) fail_without_command();
      const auto value = static_cast<std::uint32_t>(result_.get());
      pins_.block().clock(next_cycle_++);
      if (responds) return {value, cycles};
    }
    pins_.fail(call.at, fmt::format("it never answered function {}: {} has been low for {} cycles",
                                    call.function,
                                    (accepted ? response_valid_ : command_ready_).name, timeout_));
  }

 private:
  Pin port(Direction direction, const std::string& signal, unsigned bits = 0) {
    const std::set<std::string> prefixes = pins_.prefixes(Direction::In, "cmdvalid");
    return pins_.need(direction, prefixes.empty() ? "" : *prefixes.begin(), signal, "CFU port",
                      bits);
  }

  void idle_until(Cycles cycle) {
    command_valid_.set(0);
    for (const Cycles end = std::min(cycle, next_cycle_ + kIdleCycles); next_cycle_ < end;) {
      pins_.block().settle();
      if (response_valid_.high()) fail_without_command();
      pins_.block().clock(next_cycle_++);
    }
    next_cycle_ = std::max(next_cycle_, cycle);
  }

  [[noreturn]] void fail_without_command() const {
    pins_.fail(next_cycle_, response_valid_.name + " is high, but no command has been accepted");
  }

  Pins pins_;
  Cycles timeout_;
  Cycles next_cycle_ = 0;
  Pin command_valid_ = port(Direction::In, "cmd_valid");
  Pin command_ready_ = port(Direction::Out, "cmd_ready");
  Pin function_ = port(Direction::In, "cmd_payload_function_id");
  Pin first_ = port(Direction::In, "cmd_payload_inputs_0", 32);
  Pin second_ = port(Direction::In, "cmd_payload_inputs_1", 32);
  Pin response_valid_ = port(Direction::Out, "rsp_valid");
  Pin result_ = port(Direction::Out, "rsp_payload_outputs_0", 32);
};

}  // namespace

void make_verilog_instructions(Site& site, const RtlConfig& config) {
  auto& unit = site.make<FunctionUnit>(site.config, config);
  site.add_instructions([&unit](const core::CustomCall& call) { return unit.execute(call); });
}

}  // namespace rvdla::sim
