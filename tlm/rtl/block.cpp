#include "tlm/rtl/block.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <random>
#include <set>

#include "support/error.hpp"
#include "tlm/rtl/rtl_failure.hpp"

namespace rvdla::sim {
namespace {

std::set<Block*> recording;
std::string latest_failure;

// Verilator needs a positive seed, and its first values are poorly mixed unless the seed is.
int verilator_seed(std::uint32_t seed) {
  std::mt19937 mixer(seed);
  return static_cast<int>(mixer() >> 1) | 1;
}

}  // namespace

Block::Block(const BlockSpec& spec, const RtlConfig& config, const std::string& name)
    : Block(build_block(spec, config), spec.top, config, name) {
  add_clock(&port<std::uint8_t>("clk_i"));
}

Block::Block(const std::string& path, const std::string& top, const RtlConfig& config,
             const std::string& name)
    : waves_(config.waves) {
  // It is never closed, because Verilator's runtime has destructors that run when the thread ends.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw std::runtime_error(fmt::format("{}; remove the file to have it built again", dlerror()));
  }
  const auto bind = [library](auto& function, const char* symbol) {
    function =
        reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, symbol));
  };
  void* (*create)(int) = nullptr;
  bind(create, "rvdla_create");
  bind(destroy_, "rvdla_destroy");
  bind(eval_, "rvdla_eval");
  bind(port_, "rvdla_port");
  instance_ = create(verilator_seed(config.stall_seed));
  if (waves_.path.empty()) return;

  std::filesystem::path file = waves_.path;
  if (!name.empty()) file.replace_extension(name + file.extension().string());
  bool (*open_waves)(void*, const char*) = nullptr;
  bind(open_waves, "rvdla_open_waves");
  bind(dump_, "rvdla_dump");
  bind(close_waves_, "rvdla_close_waves");
  const std::string& partial = wave_file_.emplace(file).lend();
  hierarchy_file_.emplace(partial + ".hier");
  if (!open_waves(instance_, partial.c_str()))
    throw InputError("{}: cannot write the waves", file.string());
  config.say(fmt::format("the waves of {} go to {}", top, file.string()));
  recording.insert(this);
}

Block::~Block() {
  recording.erase(this);
  destroy_(instance_);
}

void Block::end_waves() {
  for (Block* block : recording) {
    block->close_waves_(block->instance_);
    block->wave_file_->commit();
  }
}

void Block::rethrow_failure() {
  if (latest_failure.empty()) return;
  end_waves();
  throw RtlFailure(latest_failure);
}

void Block::evaluate() {
  const char* message = eval_(instance_);
  if (message == nullptr || !heeds_assertions) return;
  fail(fmt::format("the RTL stopped in cycle {}: {}", cycle_, message));
}

void Block::fail(const std::string& message) {
  latest_failure = message;
  throw RtlFailure(latest_failure);
}

std::uint8_t* Block::find(const char* name, std::size_t bytes) const {
  std::size_t actual = 0;
  void* data = port_(instance_, name, &actual);
  if (data == nullptr || (bytes != 0 && bytes != actual)) {
    throw std::logic_error(fmt::format("the RTL has no port {} of the expected width", name));
  }
  return static_cast<std::uint8_t*>(data);
}

void Block::reset() {
  auto& running = port<std::uint8_t>("rst_ni");
  running = 0;
  settle();
  clock_unseen();
  running = 1;
  settle();
}

void Block::settle() {
  for (std::uint8_t* input : clocks_) *input = 0;
  evaluate();
}

void Block::clock_unseen() {
  for (std::uint8_t* input : clocks_) *input = 1;
  evaluate();
}

void Block::clock(Cycles cycle) {
  cycle_ = cycle;
  const bool seen = dump_ != nullptr && cycle >= waves_.first && cycle <= waves_.last;
  if (seen) dump_(instance_, cycle * waves_.period_ps + waves_.period_ps / 2);
  clock_unseen();
  if (seen) dump_(instance_, (cycle + 1) * waves_.period_ps);
}

}  // namespace rvdla::sim
