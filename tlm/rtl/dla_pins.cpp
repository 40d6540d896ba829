#include "tlm/rtl/dla_pins.hpp"

#include <algorithm>

namespace rvdla::sim {
namespace {

BlockSpec spec_of(const memory::BusShape& bus, const rvdla_dla_build& build) {
  return {"dla",
          "rvdla_dla",
          {{"Workers", build.workers},
           {"Convolvers", build.convolvers},
           {"Multipliers", build.multipliers},
           {"PoolLanes", build.pool_lanes},
           {"InputBytes", build.input_bytes},
           {"WeightLines", build.weight_lines},
           {"ChannelBytes", build.channel_bytes},
           {"OutputBytes", build.output_bytes},
           {"SumEntries", build.sum_entries},
           {"WindowEntries", build.window_entries},
           {"PortBytes", bus.port_bytes},
           {"BurstBytes", bus.burst_bytes}}};
}

}  // namespace

DlaPins::DlaPins(const RtlConfig& config, const memory::BusShape& bus, const rvdla_dla_build& build,
                 memory::MasterPort& port)
    : bus_(bus),
      port_(port),
      stall_percent_(config.stall_percent),
      stall_random_(config.stall_seed),
      burst_(bus.burst_bytes),
      block_(spec_of(bus, build), config, "") {
  block_.reset();
}

bool DlaPins::access(bool write, Address offset, std::uint32_t& data) {
  reg_req_ = 1;
  reg_write_ = write;
  reg_address_ = offset;
  reg_wdata_ = data;
  block_.settle();
  if (!write) data = reg_rdata_;
  return reg_error_ == 0;
}

void DlaPins::grant(std::uint32_t bytes, Cycles /*start*/, Cycles done) {
  const Address address = request_.value().address;
  request_.reset();
  beats_left_ = bus_.beats(address, bytes);
  first_beat_ = done - beats_left_;
  refused_ = false;
  burst_position_ = 0;
  if (bus_write_ == 0) port_.read(address, &burst_[bus_.offset_in_beat(address)], bytes);
}

void DlaPins::refuse(Cycles done) {
  request_.reset();
  beats_left_ = 1;
  first_beat_ = done - 1;
  refused_ = true;
}

void DlaPins::tick(Cycles cycle) {
  const bool beat = beats_left_ > 0 && cycle >= first_beat_ && !stalls();
  const bool reads = beat && !refused_ && bus_write_ == 0;
  if (beat && !refused_ && bus_write_ != 0) {
    const Address word = bus_address_ - bus_.offset_in_beat(bus_address_);
    for (std::uint32_t i = 0; i < bus_.port_bytes; ++i) {
      if ((bus_strobes_[i / 8] >> i % 8 & 1) != 0) port_.write(word + i, &bus_wdata_[i], 1);
    }
  }
  beats_left_ -= beat;
  bus_gnt_ = beat;
  bus_error_ = beat && refused_;
  block_.settle();
  block_.clock(cycle);

  reg_req_ = 0;
  if (reads) {
    std::copy_n(&burst_[burst_position_], bus_.port_bytes, bus_rdata_);
    burst_position_ += bus_.port_bytes;
  }
  if (bus_req_ != 0 && beats_left_ == 0 && !request_)
    request_ = {bus_address_, bus_bytes_, cycle + 1};
}

}  // namespace rvdla::sim
