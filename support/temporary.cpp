#include "support/temporary.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>

namespace rvdla {
namespace {

// Each change to the list is one store, so a signal finds it whole.
Temporary* newest = nullptr;

}  // namespace

Temporary::Temporary(std::string path) : path_(std::move(path)), owner_(getpid()), next_(newest) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  newest = this;
}

Temporary::~Temporary() {
  remove();
  Temporary** link = &newest;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void Temporary::remove_all() {
  for (const Temporary* each = newest; each != nullptr; each = each->next_) each->remove();
}

// With system calls alone, since a handler must not allocate.
void Temporary::remove() const {
  if (owner_ != getpid()) return;
  unlink(path_.c_str());
  const int folder = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(path_.c_str());
}

}  // namespace rvdla
