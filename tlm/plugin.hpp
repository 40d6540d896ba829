#pragma once

// What a plug-in's shared library is written against. See docs/plugins.md.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tlm>

#include "models/core/bus.hpp"
#include "models/memory/timing/port_timing.hpp"
#include "tlm/clock.hpp"

namespace rvdla::sim {

// It changes whenever this header or register_device.hpp changes in a way that a library which was
// built earlier would notice.
inline constexpr unsigned kPluginInterface = 1;

// A plug-in's place in the platform. It lasts as long as the simulation does.
class Slot {
 public:
  // It returns nothing for a function that does not exist, which is then an illegal instruction.
  using Instructions = std::function<std::optional<core::CustomResult>(const core::CustomCall&)>;

  virtual ~Slot() = default;

  virtual const std::string& name() const = 0;
  virtual const Clock& clock() const = 0;
  virtual const memory::BusShape& bus() const = 0;
  // Settings of the platform file. One that the entry point never asks for is an error.
  virtual std::string text(const std::string& setting, const std::string& otherwise) = 0;
  virtual std::uint64_t number(const std::string& setting, std::uint64_t otherwise) = 0;

  // For the entry point.
  //
  // Makes an object that the platform keeps.
  template <typename T, typename... Arguments>
  T& make(Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    keep(made);
    return *made;
  }
  virtual void keep(std::shared_ptr<void> object) = 0;
  // The target sees addresses as offsets from the plug-in's own.
  virtual void map(tlm::tlm_base_target_socket_b<>& target) = 0;
  virtual void add_master(tlm::tlm_base_initiator_socket_b<>& initiator) = 0;
  virtual sc_core::sc_signal<bool>& interrupt() = 0;
  virtual void add_instructions(Instructions instructions) = 0;
  // The action is called when the system starts again after a reset.
  virtual void on_restart(std::function<void()> action) = 0;

  // During the run. It is for the timeline and the estimate of energy.
  virtual void set_busy(bool busy) = 0;
  // Ends the run with this message.
  [[noreturn]] virtual void fail(const std::string& message) = 0;
};

}  // namespace rvdla::sim

// Starts the definition of the library's entry point: RVDLA_PLUGIN(slot) { ... }
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name.
#define RVDLA_PLUGIN(slot)                                                      \
  extern "C" [[gnu::visibility("default")]] unsigned rvdla_plugin_interface() { \
    return rvdla::sim::kPluginInterface;                                        \
  }                                                                             \
  extern "C" [[gnu::visibility("default")]] void rvdla_plugin(rvdla::sim::Slot& slot)
// NOLINTEND(bugprone-macro-parentheses)
