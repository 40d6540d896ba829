#pragma once

// Physical memory protection, as in the privileged specification, with a grain of four bytes.

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "models/memory/master.hpp"

namespace rvdla::core {

// By their numbers in mstatus.MPP.
enum class Privilege : std::uint8_t { User = 0, Machine = 3 };

// The addresses that one kind of access may reach, in order. No two spans touch.
struct Reach {
  bool holds(Address address, Bytes bytes) const;

  std::vector<memory::Span> spans;
};

class Pmp {
 public:
  static constexpr unsigned kEntries = 16;
  // The bits of an entry's configuration.
  enum Right : std::uint8_t { kRead = 1, kWrite = 2, kExecute = 4 };

  // pmpcfg and pmpaddr, by their index. Those of entries that do not exist read as zero.
  std::uint32_t config(unsigned word) const;
  void set_config(unsigned word, std::uint32_t value);
  std::uint32_t address(unsigned entry) const { return entry < kEntries ? addresses_[entry] : 0; }
  void set_address(unsigned entry, std::uint32_t value);

  // Only a locked entry applies to machine mode.
  bool has_locked_entry() const { return has_locked_entry_; }
  Reach reach(Right right, Privilege privilege) const;

  bool operator<(const Pmp& other) const {
    return std::tie(configs_, addresses_) < std::tie(other.configs_, other.addresses_);
  }

 private:
  struct Range {
    Bytes first;
    Bytes end;
  };

  Range range_of(unsigned entry) const;
  bool allows(Bytes address, Right right, Privilege privilege) const;

  std::array<std::uint8_t, kEntries> configs_{};
  std::array<std::uint32_t, kEntries> addresses_{};
  bool has_locked_entry_ = false;
};

// What the PMP leaves to the hart in one mode.
struct Permissions {
  std::uint16_t id = 0;  // 0 if nothing is forbidden.
  Reach read;
  Reach write;
  Reach execute;
};

// Keeps the permissions that have come up, because an RTOS returns to the same ones at each switch.
class PermissionTable {
 public:
  // With mstatus.MPRV, loads and stores have another privilege than fetches.
  const Permissions& find(const Pmp& pmp, Privilege of_code, Privilege of_data);
  bool full() const;
  // Ids are then given out again.
  void clear() { known_.clear(); }

 private:
  std::map<std::tuple<Pmp, Privilege, Privilege>, Permissions> known_;
};

}  // namespace rvdla::core
