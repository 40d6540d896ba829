#pragma once

#include <vector>

#include "models/memory/master.hpp"
#include "models/memory/strided_walk.hpp"
#include "models/memory/timing/port_timing.hpp"

namespace rvdla::memory {

// The memory-to-memory DMA engine. It has one port and a buffer of one burst, so it reads a burst
// and then writes it. The first read is requested in the cycle after the start.
class DmaEngine final : public Master {
 public:
  DmaEngine(const BusShape& bus, MasterPort& port, OnFinish finish);

  void start(const Extent& extent, const Layout& source, const Layout& destination, Cycles at);
  void abort() { destination_ = {}; }

  std::optional<Request> request() const override;
  RemainingTransfer outlook() const override;
  void grant(std::uint32_t bytes, Cycles start, Cycles done) override;
  void refuse(Cycles done) override;

 private:
  BusShape bus_;
  MasterPort& port_;
  OnFinish finish_;
  StridedWalk source_;
  StridedWalk destination_;
  std::vector<std::uint8_t> buffer_;
  std::uint32_t to_read_ = 0;  // Of the current burst.
  std::uint32_t filled_ = 0;
  std::uint32_t drained_ = 0;
  Cycles ready_ = 0;
};

}  // namespace rvdla::memory
