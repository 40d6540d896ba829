// The C interface of a Verilated block, which block.cpp loads. This file is no part of rvdla's own
// build: builder.cpp compiles it with each block, and lists the block's ports in ports.inc.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "Vblock.h"

#if VM_TRACE_FST
#include <verilated_fst_c.h>
using Trace = VerilatedFstC;
#elif VM_TRACE
#include <verilated_vcd_c.h>

// Verilator would abort on a full disk. The file's owner notices that when it is closed.
class QuietFile : public VerilatedVcdFile {
  ssize_t write(const char* data, ssize_t size) override {
    const ssize_t written = VerilatedVcdFile::write(data, size);
    return written < 0 ? size : written;
  }
};

struct Trace : private QuietFile, VerilatedVcdC {
  Trace() : VerilatedVcdC(this) {}
  using VerilatedVcdC::close;
  using VerilatedVcdC::open;
};
#endif

namespace {

VerilatedContext* single_threaded(VerilatedContext& context) {
  context.threads(1);
  context.traceEverOn(VM_TRACE != 0);
  return &context;
}

struct Instance {
  VerilatedContext context;
  Vblock block{single_threaded(context)};
#if VM_TRACE
  Trace trace;
#endif
};

Instance& from(void* handle) { return *static_cast<Instance*>(handle); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* rvdla_create() { return new Instance; }

void rvdla_destroy(void* handle) {
  Verilated::threadContextp(&from(handle).context);
  from(handle).block.final();
  delete &from(handle);
}

void rvdla_eval(void* handle) { from(handle).block.eval(); }

void* rvdla_port(void* handle, const char* name, std::size_t* bytes) {
#define PORT(port)                           \
  if (std::strcmp(name, #port) == 0) {       \
    *bytes = sizeof from(handle).block.port; \
    return &from(handle).block.port;         \
  }
#include "ports.inc"
  return nullptr;
}

#if VM_TRACE
bool rvdla_open_waves(void* handle, const char* path) {
  constexpr int kAllLevels = 99;
  from(handle).block.trace(&from(handle).trace, kAllLevels);
  from(handle).trace.open(path);
  return from(handle).trace.isOpen();
}

void rvdla_dump(void* handle, std::uint64_t time) { from(handle).trace.dump(time); }

void rvdla_close_waves(void* handle) { from(handle).trace.close(); }
#endif
}
#pragma GCC visibility pop
