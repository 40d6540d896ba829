// The RTL core in lock step with the interpreter.

#include "tlm/rtl/rtl_core.hpp"

#include <gtest/gtest.h>

#include "tests/support/random_program.hpp"
#include "tools/settings/rtl.hpp"

namespace rvdla::test {
namespace {

auto state_of(const core::Hart& hart) {
  const core::Counters& c = hart.counters;
  return std::tuple(std::vector(hart.x.begin(), hart.x.begin() + 32), hart.pc, c.cycles,
                    c.instructions, c.multiply_stalls, c.branch_stalls, c.bus_stalls(),
                    c.load_stalls, c.system_stalls, c.sleep);
}

// Returns the instructions that were compared.
std::uint64_t run_in_lock_step(unsigned seed) {
  const tools::Settings settings =
      tools::load_settings("", {seed % 8 == 7 ? "core.isa=rv32i" : "core.isa=rv32imac"});
  const core::Config model = [&] {
    core::Config config = settings.platform.core;
    config.engine = core::Engine::Interpreter;
    return config;
  }();
  Random random(seed);
  const auto image = ProgramGenerator(random, false).generate().image(0x4000);
  CoreRig reference(model, image);
  CoreRig rtl(
      [&](core::Bus& bus, const core::DirectMemory& ram) {
        const auto block =
            sim::RtlCore::build(tools::rtl_config({"core", "", ""}, settings), model.isa);
        return std::make_unique<sim::RtlCore>(block, bus, ram, CoreRig::kBase);
      },
      image);

  const core::Hart& hart = reference.hart();
  for (int step = 0; step < 5000 && hart.state != core::State::Halted; ++step) {
    const std::vector<std::uint8_t> code(reference.ram.begin(),
                                         reference.ram.begin() + kDataOffset / 2);
    if (hart.state == core::State::Sleeping || random.one_in(60)) {
      const Cycles cycle =
          hart.counters.cycles + (hart.state == core::State::Sleeping ? random.between(0, 9) : 0);
      reference.interrupt_at(cycle, 1);
      rtl.interrupt_at(cycle, 1);
    } else {
      reference.core.run(hart.counters.cycles + 1);
    }
    // Without fence.i, hardware may or may not see a stray write to code.
    if (!std::equal(code.begin(), code.end(), reference.ram.begin())) break;
    if (hart.state == core::State::Halted) break;
    rtl.core.run(hart.counters.cycles);
    if (rtl.hart().state == core::State::Sleeping) rtl.core.sleep_until(hart.counters.cycles);
    EXPECT_EQ(state_of(rtl.hart()), state_of(hart))
        << "seed " << seed << ", step " << step << ", mcause " << hart.csr.mcause;
    EXPECT_TRUE(rtl.ram == reference.ram) << "seed " << seed << ", step " << step;
    if (testing::Test::HasFailure()) break;
  }
  return hart.counters.instructions;
}

TEST(RtlCore, RunsInLockStepWithTheInterpreter) {
  const unsigned programs = program_count(64);
  std::uint64_t compared = 0;
  for (unsigned seed = 0; seed < programs && !HasFailure(); ++seed)
    compared += run_in_lock_step(seed);
  EXPECT_GT(compared, 2000U * programs);
}

}  // namespace
}  // namespace rvdla::test
