#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <type_traits>

namespace rvdla::memory {

// An array of zeros that takes host memory only for the pages that are written.
template <typename T>
class ZeroPages {
  static_assert(std::is_trivial_v<T>);

 public:
  explicit ZeroPages(std::size_t size) : size_(size), data_(map(nullptr, 0)) {}
  ~ZeroPages() { munmap(data_, bytes()); }
  ZeroPages(const ZeroPages&) = delete;
  ZeroPages& operator=(const ZeroPages&) = delete;

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return data_[index]; }

  // Zeroes the array, at the same address.
  void clear() { map(data_, MAP_FIXED); }

 private:
  std::size_t bytes() const { return size_ * sizeof(T); }

  T* map(void* address, int flags) const {
    void* pages = mmap(address, bytes(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(pages);
  }

  std::size_t size_;
  T* data_;
};

}  // namespace rvdla::memory
