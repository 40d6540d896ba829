#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/core/x86/frame.hpp"
#include "models/memory/zero_pages.hpp"

namespace rvdla::core::x64 {

// Makes asmjit's errors exceptions, so that no half-assembled code can run.
class Assembly : public asmjit::ErrorHandler {
 public:
  explicit Assembly(const std::uint8_t* address);
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  asmjit::CodeHolder code;
  x86::Assembler as;
};

// A jump from one region to a guest address that had no translation yet.
struct Link {
  Address target;
  std::size_t site;  // Of five bytes that a direct jump can replace, within the region's code.
};

// The executable memory: the code that enters and leaves translations, the translations, and the
// table that finds them. No page is both writable and executable.
class CodeBuffer {
 public:
  CodeBuffer(Bytes bytes, Address window_base, std::uint32_t window_bytes);
  ~CodeBuffer();
  CodeBuffer(const CodeBuffer&) = delete;
  CodeBuffer& operator=(const CodeBuffer&) = delete;

  // Runs the translation at `code`.
  Exit enter(Frame& frame, const std::uint8_t* code) const;

  // Translated code jumps to these with the fixed register map, and the guest pc in eax.
  const std::uint8_t* jump_exit() const { return base(); }
  const std::uint8_t* interpret_exit() const { return base() + interpret_exit_; }

  // The translation that starts at `pc`, or null.
  const std::uint8_t* find(Address pc) const;
  // An entry of 0 leads to jump_exit().
  const std::uint32_t* entries() const { return entries_.data(); }
  const std::uint8_t* base() const { return static_cast<const std::uint8_t*>(mapping_.rx); }

  const std::uint8_t* next_address() const { return base() + used_; }
  // Adds code assembled for next_address(), and links to it. Returns false if it does not fit.
  bool add(Address pc, Assembly& assembly, const std::vector<Link>& links);
  void clear();

 private:
  void write_gateways();
  bool append(Assembly& assembly);
  void patch(std::size_t site, std::size_t destination);

  asmjit::VirtMem::DualMapping mapping_{};
  Bytes bytes_;
  std::size_t used_ = 0;
  std::size_t interpret_exit_ = 0;
  std::size_t entrance_ = 0;
  Address window_base_;
  std::uint32_t window_bytes_;
  memory::ZeroPages<std::uint32_t> entries_;
  std::unordered_map<Address, std::vector<std::size_t>> waiting_links_;
};

}  // namespace rvdla::core::x64
