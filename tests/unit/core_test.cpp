#include <gtest/gtest.h>

#include "tests/support/core_rig.hpp"

namespace rvdla::test {
namespace {

using core::Op;

TEST(Isa, ReadsExtensionsAndRefusesOthers) {
  const auto isa = core::Isa::parse("RV32IC_Zbb_zicsr");
  ASSERT_TRUE(isa);
  EXPECT_TRUE(isa->has(core::Extension::C) && isa->has(core::Extension::Zbb));
  EXPECT_FALSE(isa->has(core::Extension::M) || isa->has(core::Extension::Zba));
  EXPECT_EQ(isa->misa(), 0x40000104U);
  for (const char* name : {"", "rv64i", "rv32e", "rv32imf", "rv32i_zbc", "rv32i_zbac", "rv32i_"}) {
    EXPECT_FALSE(core::Isa::parse(name)) << name;
  }
}

TEST(InstructionTable, NoTwoRowsMatchTheSameBits) {
  const auto real = [](const core::OpInfo& op) { return op.mask != 0; };
  for (const core::OpInfo& a : core::kOps) {
    for (const core::OpInfo& b : core::kOps) {
      if (&a == &b || !real(a) || !real(b)) continue;
      EXPECT_NE((a.match ^ b.match) & a.mask & b.mask, 0U) << std::hex << a.match << ' ' << b.match;
    }
  }
}

TEST(Core, FaultsOnAnInstructionThatRunsOffTheEndOfRam) {
  Program program;
  program.jal(0, 4094);
  program.bytes.resize(4094);
  program.raw(0x0013, 2);
  core::Config config;
  config.isa = *core::Isa::parse("rv32ic");
  CoreRig rig(config, program.bytes);
  rig.core.run(100);
  ASSERT_TRUE(rig.hart().fault);
  EXPECT_EQ(rig.hart().fault->trap.cause, core::Cause::FetchAccess);
  EXPECT_EQ(rig.hart().fault->trap.pc, CoreRig::kBase + 4094);
  EXPECT_EQ(rig.hart().fault->trap.value, CoreRig::kBase + 4096);
}

struct PollRun {
  std::vector<std::uint64_t> state;
  unsigned reads = 0;
};

// Waits for a device that becomes ready at cycle 100,003.
PollRun poll(bool promises, bool counts_turns, Cycles deadline) {
  constexpr Cycles kReady = 100'003;
  Program program;
  program.op(Op::Lw, 5, 0, 0);
  program.op(Op::Addi, 6, 6, counts_turns ? 1 : 0);
  program.branch(Op::Beq, 5, 0, 0);
  program.op(Op::Wfi, 0, 0, 0);
  core::Config config;
  config.timing.load = 2;
  config.timing.branch_taken = 3;
  CoreRig rig(config, program.image());
  PollRun run;
  rig.on_read = [&](Cycles at) {
    ++run.reads;
    return core::BusReply{true, at >= kReady ? 1U : 0U, 1, promises && at < kReady ? kReady : 0};
  };
  rig.core.run(deadline);
  run.state = visible_state(rig.hart());
  return run;
}

TEST(PollSkipper, ChangesNothingButTheNumberOfReads) {
  for (const Cycles deadline : {50'000, 50'001, 50'002, 50'003, 200'000}) {
    const PollRun plain = poll(false, false, deadline);
    const PollRun skipped = poll(true, false, deadline);
    EXPECT_EQ(skipped.state, plain.state);
    EXPECT_GT(plain.reads, 5000U);
    EXPECT_LT(skipped.reads, 10U);
  }
}

TEST(PollSkipper, LeavesALoopThatCountsItsTurns) {
  EXPECT_EQ(poll(true, true, 200'000).state, poll(false, true, 200'000).state);
}

}  // namespace
}  // namespace rvdla::test
