// The translator against the interpreter, on random programs that trap, take interrupts, rewrite
// themselves and jump into the middle of instructions.

#include <gtest/gtest.h>

#include "tests/support/core_rig.hpp"
#include "tests/support/random.hpp"

namespace rvdla::test {
namespace {

using core::Kind;
using core::Op;
using Word = std::uint32_t;

constexpr Word kCode = 3;  // Registers that the generator keeps for itself.
constexpr Word kData = 4;
constexpr Word kTemp = 31;
constexpr Address kBodyBytes = 0x400;
constexpr Address kHandler = 0x900;  // Beyond the reach of stores from kCode and kData.
constexpr Address kDataOffset = 0x2000;
constexpr Word kMstatus = 0x300;
constexpr Word kMie = 0x304;
constexpr Word kMtvec = 0x305;
constexpr Word kMepc = 0x341;
constexpr Word kMcycle = 0xb00;

class Generator {
 public:
  explicit Generator(Random& random) : random_(random), rewrites_itself_(random.one_in(3)) {}

  Program generate() {
    program_.jal(0, kHandler + 0x80);
    while (program_.here() < kBodyBytes) add_instruction();
    program_.jal(0, 4);

    // Resumes at a place that follows from the cycle count, so that no loop holds on for long.
    program_.bytes.resize(kHandler);
    program_.lui(kCode, CoreRig::kBase);
    program_.lui(kData, CoreRig::kBase + kDataOffset);
    program_.store(Op::Sw, 0, 0, 0);
    program_.op(Op::Csrrs, kTemp, 0, kMcycle);
    program_.op(Op::Slli, kTemp, kTemp, 2);
    program_.op(Op::Andi, kTemp, kTemp, kBodyBytes - 4);
    program_.op(Op::Add, kTemp, kTemp, kCode);
    program_.op(Op::Addi, kTemp, kTemp, 4);
    program_.op(Op::Csrrw, 0, kTemp, kMepc);
    program_.op(Op::Mret, 0, 0, 0);

    program_.bytes.resize(kHandler + 0x80);
    for (Word reg = 1; reg < 32; ++reg) program_.lui(reg, random_.word() << 12);
    program_.lui(kTemp, CoreRig::kBase + 0x1000);
    program_.op(Op::Addi, kTemp, kTemp, kHandler - 0x1000);
    program_.op(Op::Csrrw, 0, kTemp, kMtvec);
    program_.op(Op::Addi, kTemp, 0, -1);
    program_.op(Op::Csrrw, 0, kTemp, kMie);
    program_.op(Op::Csrrsi, 0, 8, kMstatus);
    program_.op(Op::Ecall, 0, 0, 0);
    return program_;
  }

 private:
  Word source() { return random_.between(0, 31); }

  Word destination() {
    const Word reg = source();
    return reg == kCode || reg == kData ? 0 : reg;
  }

  Address target() {
    const Address near = program_.here() + 2 * random_.between(0, 40) - 30;
    const Address anywhere = random_.between(0, kBodyBytes);
    return std::clamp<Address>(random_.one_in(8) ? anywhere : near, 4, kBodyBytes) &
           (random_.one_in(4) ? ~1U : ~3U);
  }

  // Pairs keep most instructions on word boundaries, where most jumps land.
  void add_compressed() {
    for (unsigned count = random_.one_in(6) ? 1 : 2; count > 0;) {
      const Word half = random_.between(0, 0xffff);
      if (core::length_of(half) != 2) continue;
      const core::Instruction decoded = core::decode(half, 0, 0, 0, config_with_all());
      if (decoded.kind() != Kind::Alu || decoded.rd == kCode || decoded.rd == kData) continue;
      program_.raw(half, 2);
      --count;
    }
  }

  void add_access(Op op) {
    Word base = kData;
    Word offset = random_.between(0, 255) & (random_.one_in(16) ? ~0U : -core::access_bytes(op));
    if (random_.one_in(30)) base = random_.one_in(2) ? 0 : source();
    if (rewrites_itself_ && random_.one_in(20)) {
      base = kCode;
      offset = target();
    }
    if (core::info(op).kind == Kind::Store) return program_.store(op, base, source(), offset);
    program_.op(op, destination(), base, offset);
  }

  void add_jump() {
    const Word link = random_.pick<Word>({0, 0, 1, 1, 5, 7});
    switch (random_.between(0, 2)) {
      case 0: return program_.jal(link, target());
      case 1: return program_.op(Op::Jalr, link, kCode, target() + random_.between(0, 1));
      default: return program_.op(Op::Jalr, link, random_.pick<Word>({1, 5}), 0);
    }
  }

  void add_instruction() {
    if (random_.one_in(8)) return add_compressed();
    if (random_.one_in(10)) {
      // Values at which division, shifts and comparisons have special cases.
      if (random_.one_in(3)) return program_.lui(destination(), 0x80000000);
      return program_.op(Op::Addi, destination(), 0, random_.between(0, 4) - 2);
    }
    if (random_.one_in(20)) {
      // A branch over one instruction, which compilers use for a conditional update.
      program_.branch(random_.pick({Op::Beq, Op::Bne, Op::Blt, Op::Bgeu}), source(), source(),
                      program_.here() + 8);
    }
    const auto op = static_cast<Op>(
        random_.between(static_cast<Word>(Op::Lui), static_cast<Word>(Op::Illegal) - 1));
    const core::OpInfo& info = core::info(op);
    switch (info.kind) {
      case Kind::Load:
      case Kind::Store: return add_access(op);
      case Kind::Branch: return program_.branch(op, source(), source(), target());
      case Kind::Jump: return add_jump();
      case Kind::Atomic:
        if (random_.one_in(10)) program_.op(op, destination(), kData, op == Op::Lr ? 0 : source());
        return;
      case Kind::Csr:
        if (random_.one_in(6))
          program_.op(Op::Csrrs, destination(), 0, kMcycle + random_.between(2, 8));
        return;
      case Kind::System:
        if (random_.one_in(10)) program_.op(op, 0, 0, 0);
        return;
      default:
        program_.raw(info.match | (((random_.word() & ~0xfffU) | destination() << 7) & ~info.mask));
    }
  }

  static core::Config config_with_all() {
    core::Config config;
    config.isa = *core::Isa::parse("rv32imac_zba_zbb_xdot");
    return config;
  }

  Random& random_;
  bool rewrites_itself_;
  Program program_;
};

core::Config random_config(Random& random) {
  core::Config config;
  config.isa =
      *core::Isa::parse(random.one_in(8) ? "rv32im_zba_zbb_xdot" : "rv32imac_zba_zbb_xdot");
  core::Timing& t = config.timing;
  for (Word* cost : {&t.load, &t.store, &t.atomic, &t.multiply, &t.multiply_high, &t.divide,
                     &t.divide_by_zero, &t.dot_product, &t.jump, &t.branch_taken,
                     &t.branch_not_taken, &t.csr, &t.fence_i, &t.trap, &t.mret}) {
    *cost = random.between(1, 5);
  }
  for (Word* extra : {&t.load_use, &t.split_access, &t.split_target, &t.wake}) {
    *extra = random.between(0, 2);
  }
  t.multiply_bits_per_cycle = random.pick<Word>({0, 0, 1, 5, 32});
  config.translator.hot_visits = random.between(0, 2);
  return config;
}

// Runs to `cycle` in steps of `quantum`, and raises the interrupt there.
void run_to(CoreRig& rig, Cycles cycle, Cycles quantum) {
  const core::Hart& hart = rig.hart();
  while (hart.counters.cycles < cycle && hart.state == core::State::Running) {
    rig.core.run(std::min(cycle, hart.counters.cycles + quantum));
  }
  rig.core.set_interrupt(core::Cause::TimerInterrupt, true);
  if (hart.state == core::State::Sleeping)
    rig.core.sleep_until(std::max(cycle, hart.counters.cycles));
}

core::TranslatorStatistics compare_engines(unsigned seed, Bytes buffer_bytes,
                                           std::uint64_t& retired) {
  Random random(seed);
  core::Config config = random_config(random);
  const auto image = Generator(random).generate().image(random.pick({0x4000, 0x3000}));
  const Word wait_states = random.pick<Word>({0, 0, 2});
  CoreRig reference(config, image, wait_states);
  config.engine = core::Engine::Translator;
  config.translator.buffer_bytes = buffer_bytes;
  CoreRig translated(config, image, wait_states);

  Cycles cycle = 0;
  for (int event = 0; event < 60 && !testing::Test::HasFailure(); ++event) {
    cycle += random.between(1, 3000);
    const bool dma_writes_code = random.one_in(20);
    const Address place = random.between(4, kBodyBytes);
    const std::uint8_t byte = random.word();
    for (CoreRig* rig : {&reference, &translated}) {
      rig->on_write = [rig] { rig->core.set_interrupt(core::Cause::TimerInterrupt, false); };
      run_to(*rig, cycle, rig == &reference && seed % 2 == 0 ? 1 : 1 << 20);
      if (!dma_writes_code) continue;
      rig->ram[place] = byte;
      rig->core.written(CoreRig::kBase + place, 1);
    }
    EXPECT_EQ(visible_state(translated.hart()), visible_state(reference.hart()))
        << "seed " << seed << ", cycle " << cycle;
    EXPECT_TRUE(translated.ram == reference.ram) << "seed " << seed << ", cycle " << cycle;
  }
  retired += reference.hart().counters.instructions;
  return translated.core.translator_statistics();
}

class Translator : public testing::Test {
  void SetUp() override {
    if (!core::translator_available()) GTEST_SKIP() << "this host has no translator";
  }
};

TEST_F(Translator, AgreesWithTheInterpreterOnRandomPrograms) {
  const char* wanted = std::getenv("RVDLA_RANDOM_PROGRAMS");
  const unsigned programs = wanted != nullptr ? std::stoul(wanted) : 300;
  std::uint64_t retired = 0;
  std::uint64_t translated = 0;
  for (unsigned seed = 0; seed < programs && !HasFailure(); ++seed) {
    translated += compare_engines(seed, 8 << 20, retired).instructions;
  }
  EXPECT_GT(translated, retired / 3) << "the comparison says little if little was translated";
}

TEST_F(Translator, FlushesAFullCodeBuffer) {
  std::uint64_t retired = 0;
  std::uint64_t roomy = 0;
  std::uint64_t cramped = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    roomy += compare_engines(seed, 8 << 20, retired).flushes;
    cramped += compare_engines(seed, 20 << 10, retired).flushes;
  }
  EXPECT_GT(cramped, roomy + 20);
}

TEST_F(Translator, SurvivesCallsThatNeverReturn) {
  Program program;
  program.op(Op::Addi, 10, 10, 1);
  program.jal(1, 0);
  core::Config config;
  config.engine = core::Engine::Translator;
  CoreRig rig(config, program.image());
  rig.core.run(20'000'000);
  EXPECT_EQ(rig.hart().x[10], 10'000'000U);
}

TEST_F(Translator, StopsAtBothEndsOfRam) {
  for (const std::size_t bytes : {0x3000, 0x4000}) {
    for (const int step : {4, -4}) {
      Program program;
      program.lui(5, CoreRig::kBase + 0x1000);
      program.op(Op::Addi, 5, 5, step);
      program.op(Op::Lw, 6, 5, 0);
      program.jal(0, 4);
      core::Config config;
      config.engine = core::Engine::Translator;
      CoreRig rig(config, program.image(bytes));
      rig.core.run(1'000'000);
      ASSERT_TRUE(rig.hart().fault);
      EXPECT_EQ(rig.hart().fault->trap.value,
                step > 0 ? CoreRig::kBase + bytes : CoreRig::kBase - 4);
      EXPECT_GT(rig.core.translator_statistics().instructions, 1000U);
    }
  }
}

}  // namespace
}  // namespace rvdla::test
