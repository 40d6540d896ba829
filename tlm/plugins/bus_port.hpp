#pragma once

#include <deque>
#include <memory>

#include "tlm/master_socket.hpp"

namespace rvdla::sim {

class Site;

// Consecutive bytes that a plug-in reads or writes.
struct Transfer {
  struct Grant {
    Bytes end;  // Of the bytes that have been moved with it.
    Cycles done;
  };

  bool write = false;
  Address address = 0;
  std::vector<std::uint8_t> data;
  std::vector<bool> enables;  // Empty: every byte.
  Cycles since = 0;
  std::function<void()> on_done;  // Optional. It is called when `done` is known, which is earlier.

  std::vector<Grant> grants;
  bool failed = false;
  Cycles done = kNever;

  Bytes moved() const { return grants.empty() ? 0 : grants.back().end; }
};

// A plug-in as a master of the arbiter. It makes its transfers in order, in the bus's bursts.
class BusPort : public sc_core::sc_module, private MasterSocket, private memory::Master {
 public:
  BusPort(const sc_core::sc_module_name& name, Site& site);

  // Its first request is made in the present cycle.
  void post(const std::shared_ptr<Transfer>& transfer);
  // The first cycle in which the plug-in can have these first bytes of a read.
  Cycles arrival(const Transfer& transfer, Bytes bytes) const;

 private:
  std::optional<memory::Request> request() const override;
  memory::RemainingTransfer outlook() const override;
  void grant(std::uint32_t bytes, Cycles start, Cycles done) override;
  void refuse(Cycles done) override;
  void write_enabled(Transfer& transfer, Bytes first, Bytes end);
  void finish(Cycles done);

  Site& site_;
  std::deque<std::shared_ptr<Transfer>> queue_;
  Cycles free_ = 0;  // When the last grant ends.
};

}  // namespace rvdla::sim
