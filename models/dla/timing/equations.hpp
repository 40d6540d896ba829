#pragma once

// The accelerator's timing, for the model and the compiler alike. docs/accelerator.md describes the
// hardware that these equations stand for.
//
// Convolution. The gatherer copies one vector of `workers` channels a cycle from the input
// scratchpad to the window buffer, for the next pixel while the array works on this one.
//
//   compute = output steps * max(input steps * tap steps, drain)     for each pixel
//   full    = kernel taps * input steps                              first pixel of a row
//   slide   = kernel height * min(stride, kernel width) * input steps    the others
//   cycles  = full + sum over later pixels of max(its gather, compute) + compute + pipeline
//
// The results of an output step drain in 1 cycle, or 2 if they are 32 bits wide. With horizontal
// dilation no column is reused, and slide = full.
//
// Pooling reads one pixel of `lanes` channels a cycle.
//
//   cycles = ceil(channels / lanes) * input pixels under all the windows + pipeline

#include "models/dla/timing/geometry.hpp"
#include "models/memory/timing/port_timing.hpp"

namespace rvdla::dla {

// The sequencer. From starting the mover to its first request:
inline constexpr Cycles kIssueCycles = 2;
// From the end of a transfer's last beat, when its data arrive, to the next decision:
inline constexpr Cycles kResponseCycles = 1;
// Checking a command. A computation's sizes go through serial dividers.
inline constexpr Cycles kMoveDecodeCycles = 2;
inline constexpr Cycles kComputationDecodeCycles = 23;

// How long the engine is busy with a valid command.
Cycles engine_cycles(const rvdla_dla_build& build, const rvdla_dla_convolve& command);
Cycles engine_cycles(const rvdla_dla_pool& command);

// For planning: the sequencer's time to fetch a command, and to move `runs` runs that start on a
// burst's boundary, if nothing competes for the port. In a simulation the arbiter decides.
Cycles estimate_fetch_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                             Cycles decode);
Cycles estimate_move_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                            Bytes run_bytes, std::uint64_t runs);

}  // namespace rvdla::dla
