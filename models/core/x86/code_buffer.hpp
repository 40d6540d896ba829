#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/core/x86/frame.hpp"
#include "models/core/x86/place.hpp"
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

// A jump from one region to a place that had no translation yet.
struct Link {
  Place target;
  std::size_t site;  // Of five bytes that a direct jump can replace, within the region's code.
};

// A region's code starts by comparing the frame's state with its own. If they differ it goes on to
// the next translation of the same pc.
struct Linkage {
  std::size_t entry = 0;  // After that comparison.
  std::vector<Link> links;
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

  // Translated code jumps to these with the fixed register map, the guest pc in eax, and the
  // state in the frame.
  const std::uint8_t* jump_exit() const { return base(); }
  const std::uint8_t* interpret_exit() const { return base() + interpret_exit_; }

  // The translation that starts at a place, or null.
  const std::uint8_t* find(const Place& place) const;
  // The first translation of each pc. An entry of 0 leads to jump_exit().
  const std::uint32_t* entries() const { return entries_.data(); }
  const std::uint8_t* base() const { return static_cast<const std::uint8_t*>(mapping_.rx); }

  const std::uint8_t* next_address() const { return base() + used_; }
  // Adds code assembled for next_address(), and links to it. Returns false if it does not fit.
  bool add(const Place& place, Assembly& assembly, const Linkage& linkage);
  void clear();

 private:
  void write_gateways();
  bool append(Assembly& assembly);
  void resolve_links(const Place& target, std::size_t destination);
  void patch(std::size_t site, std::size_t destination);

  asmjit::VirtMem::DualMapping mapping_{};
  Bytes bytes_;
  std::size_t used_ = 0;
  std::size_t interpret_exit_ = 0;
  std::size_t entrance_ = 0;
  Address window_base_;
  memory::ZeroPages<std::uint32_t> entries_;
  std::map<Place, std::size_t> translations_;
  std::map<Place, std::vector<std::size_t>> waiting_links_;
};

}  // namespace rvdla::core::x64
