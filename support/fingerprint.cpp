#include "support/fingerprint.hpp"

#include <fmt/format.h>
#include <nettle/sha2.h>

#include <array>

namespace rvdla {
namespace {

ReadLog* open_log = nullptr;

}  // namespace

std::string sha256(std::string_view bytes) {
  sha256_ctx state;
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_init(&state);
  sha256_update(&state, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  sha256_digest(&state, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

ReadLog::ReadLog() { open_log = this; }

ReadLog::~ReadLog() { open_log = nullptr; }

void ReadLog::note(const std::string& path, std::string_view role, std::string_view contents) {
  if (open_log == nullptr || open_log->files_.count(path) != 0) return;
  open_log->files_[path] = {std::string(role), contents.size(), sha256(contents)};
}

}  // namespace rvdla
