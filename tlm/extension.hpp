#pragma once

// How a program that links the platform adds devices of its own. See docs/extending.md.

#include <functional>
#include <memory>

#include "tlm/devices/plic.hpp"
#include "tlm/interconnect.hpp"

namespace rvdla::sim {

// What a device can be wired to. It refuses addresses and interrupts that are not for users.
class Board {
 public:
  Board(const Clock& clock, Interconnect& bus, Plic& plic)
      : clock_(clock), bus_(bus), plic_(plic) {}

  const Clock& clock() const { return clock_; }
  // Any TLM-2.0 target with b_transport will do. It sees addresses as offsets into the span.
  void map(Interconnect::TargetSocket& target, const memory::Span& span);
  sc_core::sc_signal<bool>& interrupt(unsigned source);

 private:
  Clock clock_;
  Interconnect& bus_;
  Plic& plic_;
  std::vector<memory::Span> spans_;
  std::uint32_t sources_ = 0;
};

// Makes a device and wires it. The platform keeps what it returns.
using Extension = std::function<std::shared_ptr<sc_core::sc_module>(Board&)>;

// Each is called when a platform is built.
std::vector<Extension>& extensions();

}  // namespace rvdla::sim
