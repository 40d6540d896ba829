#include "models/core/x86/code_buffer.hpp"

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>
#include <string>

#include "models/core/x86/registers.hpp"

namespace rvdla::core::x64 {
namespace {

constexpr std::size_t kAlignment = 64;
// Guest calls are host calls, for the sake of the host's return predictor. This bounds their stack.
constexpr std::int32_t kCallStackBytes = 16 << 10;
constexpr std::array kCalleeSaved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};

// asmjit maps a file twice, which a limit on the size of files forbids.
bool map_twice_without_a_file(asmjit::VirtMem::DualMapping& mapping, Bytes bytes) {
  mapping.rw = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapping.rw == MAP_FAILED) return false;
  mapping.rx = mremap(mapping.rw, 0, bytes, MREMAP_MAYMOVE);
  return mapping.rx != MAP_FAILED && mprotect(mapping.rx, bytes, PROT_READ | PROT_EXEC) == 0;
}

}  // namespace

Assembly::Assembly(const std::uint8_t* address) {
  code.init(asmjit::Environment::host(), reinterpret_cast<std::uintptr_t>(address));
  code.setErrorHandler(this);
  code.attach(&as);
  as.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
}

void Assembly::handleError(asmjit::Error /*error*/, const char* message,
                           asmjit::BaseEmitter* /*origin*/) {
  throw std::logic_error(std::string("the translator made invalid host code: ") + message);
}

CodeBuffer::CodeBuffer(Bytes bytes, Address window_base, std::uint32_t window_bytes)
    : bytes_(bytes), window_base_(window_base), entries_(window_bytes / 2) {
  using asmjit::VirtMem::MemoryFlags;
  if (asmjit::VirtMem::allocDualMapping(&mapping_, bytes, MemoryFlags::kAccessRWX) != 0 &&
      !map_twice_without_a_file(mapping_, bytes)) {
    throw std::runtime_error(
        "the host refused executable memory for the translator; use --set core.engine=interpreter");
  }
  write_gateways();
}

CodeBuffer::~CodeBuffer() { asmjit::VirtMem::releaseDualMapping(&mapping_, bytes_); }

void CodeBuffer::write_gateways() {
  Assembly assembly(base());
  x86::Assembler& as = assembly.as;
  const asmjit::Label leave = as.newLabel();
  const RegisterMap fixed;

  as.mov(x86::ecx, Exit::Jump);
  as.jmp(leave);
  interpret_exit_ = as.offset();
  as.mov(x86::ecx, Exit::Interpret);
  as.bind(leave);
  as.mov(RVDLA_FRAME(pc), x86::eax);
  as.mov(RVDLA_FRAME(budget), kBudget);
  as.movdqa(RVDLA_FRAME(counts), kCounts);
  fixed.store_all(as);
  as.mov(x86::rsp, RVDLA_FRAME(stack_base));
  as.add(x86::rsp, 16);
  for (auto reg = kCalleeSaved.rbegin(); reg != kCalleeSaved.rend(); ++reg) as.pop(*reg);
  as.mov(x86::eax, x86::ecx);
  as.ret();

  entrance_ = as.offset();
  for (const x86::Gpq& reg : kCalleeSaved) as.push(reg);
  // The bottom of the call stack holds an odd return address, which no return can match.
  as.push(1);
  as.push(1);
  as.lea(kFrame, x86::ptr(x86::rdi, kFrameBias));
  as.mov(RVDLA_FRAME(stack_base), x86::rsp);
  as.lea(x86::rax, x86::ptr(x86::rsp, -kCallStackBytes));
  as.mov(RVDLA_FRAME(stack_limit), x86::rax);
  as.mov(x86::rax, x86::rsi);
  as.mov(kRam, RVDLA_FRAME(ram));
  as.mov(kBudget, RVDLA_FRAME(budget));
  as.pxor(kCounts, kCounts);
  fixed.load_all(as);
  as.jmp(x86::rax);
  append(assembly);
}

Exit CodeBuffer::enter(Frame& frame, const std::uint8_t* code) const {
  using Entrance = Exit (*)(Frame*, const std::uint8_t*);
  return reinterpret_cast<Entrance>(static_cast<char*>(mapping_.rx) + entrance_)(&frame, code);
}

const std::uint8_t* CodeBuffer::find(const Place& place) const {
  const auto found = translations_.find(place);
  return found == translations_.end() ? nullptr : base() + found->second;
}

bool CodeBuffer::append(Assembly& assembly) {
  // Every jump is within the buffer, so asmjit resolves it at once and leaves nothing to relocate.
  const asmjit::CodeBuffer& code = assembly.code.textSection()->buffer();
  if (assembly.code.hasRelocEntries() || assembly.code.hasUnresolvedLinks()) {
    throw std::logic_error("the translator left a jump unresolved");
  }
  if (used_ + code.size() > bytes_) return false;
  std::memcpy(static_cast<char*>(mapping_.rw) + used_, code.data(), code.size());
  used_ += round_up(code.size(), kAlignment);
  return true;
}

bool CodeBuffer::add(const Place& place, Assembly& assembly, const Linkage& linkage) {
  const std::size_t start = used_;
  if (!append(assembly)) return false;
  const Place any{place.pc, Place::kAnyState};
  const bool is_first = translations_.emplace(any, start).second;
  if (is_first) entries_[(place.pc - window_base_) / 2] = start;
  translations_[place] = start + linkage.entry;

  // The region's own link to `any` is for the states that it refuses, and so waits for the next.
  resolve_links(any, start);
  for (const Link& link : linkage.links) waiting_links_[link.target].push_back(start + link.site);
  resolve_links(place, start + linkage.entry);
  return true;
}

void CodeBuffer::resolve_links(const Place& target, std::size_t destination) {
  for (const std::size_t site : waiting_links_[target]) patch(site, destination);
  waiting_links_.erase(target);
}

void CodeBuffer::patch(std::size_t site, std::size_t destination) {
  constexpr std::uint8_t kJumpOpcode = 0xe9;
  constexpr std::size_t kJumpBytes = 5;
  auto* code = static_cast<std::uint8_t*>(mapping_.rw) + site;
  const auto displacement = static_cast<std::uint32_t>(destination - site - kJumpBytes);
  code[0] = kJumpOpcode;
  std::memcpy(code + 1, &displacement, sizeof displacement);
}

void CodeBuffer::clear() {
  entries_.clear();
  translations_.clear();
  waiting_links_.clear();
  used_ = 0;
  write_gateways();
}

}  // namespace rvdla::core::x64
