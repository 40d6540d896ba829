#pragma once

#include <vector>

#include "models/memory/master.hpp"
#include "models/memory/taken_cycles.hpp"
#include "models/memory/timing/port_timing.hpp"

namespace rvdla::memory {

// Shares the memories' ports between the core and the DMA masters, in time order.
//
// Masters never run ahead of the core. They lag, and are brought up to date before each of its
// accesses and at each horizon, so a port's "next free cycle" is right whenever it is used.
class Arbiter {
 public:
  struct Forecast {
    // Whether the core must bring its accesses to main RAM here, rather than make them directly.
    bool ram_shared;
    // Until this cycle that holds, and no master finishes. kNever if all are idle.
    Cycles horizon;
  };

  explicit Arbiter(const BusShape& bus) : bus_(bus) {}
  virtual ~Arbiter() = default;

  const BusShape& bus() const { return bus_; }
  virtual void add_memory(const Span& span, const PortTiming& timing);
  // Of requests made in the same cycle, that of the master added first wins.
  void add_master(Master& master) { masters_.push_back(&master); }
  // A master's burst that touches these bytes is refused.
  void inject_errors(const Span& span) { faulty_ = span; }

  // Makes every grant that starts before `until`.
  virtual void advance(Cycles until);

  // An access by the core, within one memory. Returns the cycles that it waits.
  virtual Cycles access(Address address, std::uint32_t bytes, Cycles at);

  // The same for a fetch, which has its own timing but shares the port of any memory but main RAM.
  Cycles fetch(Address address, std::uint32_t bytes, Cycles at, const PortTiming& timing);

  // For a core that has used the memory at `address` without asking. In RAM with no wait states it
  // would never have waited, so the masters can make up for all of its accesses at once.
  void give_way(Address address, const TakenCycles& taken);
  // The first cycle in which that memory's port is free. A core that had it alone may set this.
  Cycles& free_at(Address address) { return port_for({address, 1})->free; }
  // Adds all that the masters can read and write before the horizon.
  void add_spans(std::vector<Span>& spans) const;

  // Has the next forecast reach beyond the masters' present transfers. That costs more, but saves a
  // core that runs beside them many stops. It changes no cycle.
  void look_further() { looks_further_ = true; }
  // Whether a write to these bytes calls for a new forecast.
  bool forecast_depends_on(const Span& span) const;

  // Call after advance(now).
  virtual Forecast forecast(Cycles now);

 protected:
  struct Port {
    Span span;
    PortTiming timing;
    Cycles free = 0;
    TakenCycles taken{};  // Only during give_way().
  };

  struct Bid {
    Master* master = nullptr;
    Request request{};
    Port* port = nullptr;
    Cycles start = kNever;
    Cycles rival_start = kNever;
  };

  Port* port_for(const Span& span);
  void grant(const Bid& bid, Cycles until);

  BusShape bus_;
  std::vector<Port> ports_;
  std::vector<Master*> masters_;

 private:
  Bid best_bid();
  bool waiting_for(const Port& port, Cycles before);
  bool is_sound(const Span& span);
  Bytes foresee(const Master& master);

  Span faulty_;
  std::vector<Bid> bids_;  // Kept for its storage.
  bool looks_further_ = false;
  LaterTransfers later_;  // Of the one master that the forecast has looked ahead for.
};

}  // namespace rvdla::memory
