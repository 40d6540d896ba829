// The C interface of a Verilated block, which block.cpp loads. This file is no part of rvdla's own
// build: builder.cpp compiles it with each block, and lists the block's ports in ports.inc.

#include "glue.hpp"

#include <array>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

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

// Why the RTL stopped, if it did so in the latest rvdla_eval.
std::string failure;

VerilatedContext* configured(VerilatedContext& context, int seed) {
  constexpr int kRandomValues = 2;
  context.randReset(kRandomValues);
  context.randSeed(seed);
  context.threads(1);
  context.traceEverOn(VM_TRACE != 0);
  return &context;
}

struct Instance {
  explicit Instance(int seed) : block(configured(context, seed)) {}

  VerilatedContext context;
  Vblock block;
#if VM_TRACE
  Trace trace;
#endif
};

Instance& from(void* handle) { return *static_cast<Instance*>(handle); }

}  // namespace

// An assertion prints "[TIME] %Error: FILE:LINE: Assertion failed in NAME", and then calls vl_stop.
void rvdla_print(const char* format, ...) {
  std::array<char, 1024> buffer{};
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  va_end(arguments);

  const std::string line = buffer.data();
  const std::string error = "] %Error: ";
  const std::size_t found = line.find(error);
  if (found == std::string::npos) {
    std::fputs(line.c_str(), stdout);
  } else if (failure.empty()) {
    const std::size_t start = found + error.size();
    failure = line.substr(start, line.find('\n') - start);
  }
}

void vl_stop(const char* filename, int linenum, const char* /*hier*/) {
  if (failure.empty()) failure = std::string(filename) + ':' + std::to_string(linenum) + ": $stop";
}

#pragma GCC visibility push(default)
extern "C" {

// The inputs start at zero, and all else with random values. The seed must be above zero.
void* rvdla_create(int seed) {
  auto* instance = new Instance(seed);
#define INPUT(port) instance->block.port = {};
#define OUTPUT(port)
#include "ports.inc"
#undef INPUT
#undef OUTPUT
  return instance;
}

void rvdla_destroy(void* handle) {
  Verilated::threadContextp(&from(handle).context);
  from(handle).block.final();
  delete &from(handle);
}

// Returns null, or the message of an assertion that failed.
const char* rvdla_eval(void* handle) {
  failure.clear();
  Verilated::threadContextp(&from(handle).context);
  from(handle).block.eval();
  return failure.empty() ? nullptr : failure.c_str();
}

void* rvdla_port(void* handle, const char* name, std::size_t* bytes) {
#define OUTPUT(port) INPUT(port)
#define INPUT(port)                          \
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
