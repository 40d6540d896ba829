// The RTL core in lock step with the interpreter.

#include "tlm/rtl/rtl_core.hpp"

#include <gtest/gtest.h>

#include "tests/support/random_program.hpp"
#include "tools/settings/rtl.hpp"

namespace rvdla::test {
namespace {

auto counts_of(const core::Hart& hart) {
  const core::Counters& c = hart.counters;
  return std::tuple(c.cycles, c.instructions, c.multiply_stalls, c.branch_stalls, c.bus_stalls(),
                    c.load_stalls, c.system_stalls, c.sleep);
}

auto registers_of(const core::Hart& hart) {
  return std::pair(std::vector(hart.x.begin(), hart.x.begin() + 32), hart.pc);
}

std::vector<std::string> settings_for(unsigned seed) {
  if (seed % 8 == 7) return {"core.isa=rv32i"};
  if (seed % 2 == 0) return {"core.isa=rv32imac_xdot", "core.profile=ibex-maxperf"};
  return {"core.isa=rv32imac"};
}

// Returns the instructions that were compared.
std::uint64_t run_in_lock_step(unsigned seed) {
  const tools::Settings settings = tools::load_settings("", settings_for(seed));
  Random random(seed);
  core::Config model = settings.platform.core;
  model.engine = core::Engine::Interpreter;
  model.user_mode = core::UserMode::Never;
  model.instruction_cache = random_cache(random);
  const auto image = ProgramGenerator(random, false).generate().image(0x4000);
  const RigMemories memories = random_memories(random);
  CoreRig reference(model, image, memories);
  CoreRig rtl(
      [&](core::Bus& bus, const core::DirectMemory& ram) {
        const auto block = sim::RtlCore::build(tools::rtl_config({"core", "", ""}, settings),
                                               model.isa, model.timing.stages);
        return std::make_unique<sim::RtlCore>(block, bus, ram, CoreRig::kBase,
                                              model.instruction_cache);
      },
      image, memories);

  const core::Hart& hart = reference.hart();
  auto earlier_registers = registers_of(hart);
  for (int step = 0; step < 5000 && hart.state != core::State::Halted; ++step) {
    const std::vector<std::uint8_t> code(reference.ram.begin(),
                                         reference.ram.begin() + kDataOffset / 2);
    const auto registers = registers_of(hart);
    const Cycles before = hart.counters.cycles;
    if (hart.state == core::State::Sleeping || random.one_in(60)) {
      const Cycles cycle =
          hart.counters.cycles + (hart.state == core::State::Sleeping ? random.between(0, 9) : 0);
      reference.interrupt_at(cycle, 1);
      rtl.interrupt_at(cycle, 1);
    } else {
      reference.core.run(hart.counters.cycles + 1);
    }
    if (hart.counters.cycles != before) earlier_registers = registers;
    // Without fence.i, hardware may or may not see a stray write to code.
    if (!std::equal(code.begin(), code.end(), reference.ram.begin())) break;
    if (hart.state == core::State::Halted) break;
    rtl.core.run(hart.counters.cycles);
    if (rtl.hart().state == core::State::Sleeping) rtl.core.sleep_until(hart.counters.cycles);
    // With three stages, RVFI can be an instruction behind.
    const bool lags = model.timing.stages == 3 && registers_of(rtl.hart()) == earlier_registers;
    EXPECT_EQ(registers_of(rtl.hart()), lags ? earlier_registers : registers_of(hart))
        << "seed " << seed << ", step " << step;
    EXPECT_EQ(rtl.external_traffic, reference.external_traffic) << "seed " << seed;
    EXPECT_EQ(counts_of(rtl.hart()), counts_of(hart))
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
