#include "models/core/pmp.hpp"

#include <algorithm>

namespace rvdla::core {
namespace {

constexpr Bytes kAddressSpace = Bytes{1} << 32;
constexpr std::size_t kMaxKnownPermissions = 1024;

constexpr std::uint8_t kLocked = 0x80;
constexpr std::uint8_t kReserved = 0x60;
enum Matching : std::uint8_t { kOff, kTopOfRange, kOneWord, kPowerOfTwo };

Matching matching_of(std::uint8_t config) { return static_cast<Matching>(config >> 3 & 3); }

bool is_locked(std::uint8_t config) { return (config & kLocked) != 0; }

}  // namespace

bool Reach::holds(Address address, Bytes bytes) const {
  return std::any_of(spans.begin(), spans.end(), [&](const memory::Span& span) {
    return address >= span.first && address + bytes <= span.first + span.bytes;
  });
}

std::uint32_t Pmp::config(unsigned word) const {
  if (word >= kEntries / 4) return 0;
  std::uint32_t value = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    value |= std::uint32_t{configs_[4 * word + byte]} << 8 * byte;
  return value;
}

void Pmp::set_config(unsigned word, std::uint32_t value) {
  if (word >= kEntries / 4) return;
  for (unsigned byte = 0; byte < 4; ++byte) {
    std::uint8_t& config = configs_[4 * word + byte];
    if (is_locked(config)) continue;
    config = value >> 8 * byte & ~kReserved;
    // Writing without reading is a reserved combination.
    if ((config & kRead) == 0) config &= ~kWrite;
    if (is_locked(config)) has_locked_entry_ = true;
  }
}

void Pmp::set_address(unsigned entry, std::uint32_t value) {
  if (entry >= kEntries || is_locked(configs_[entry])) return;
  const std::uint8_t next = entry + 1 < kEntries ? configs_[entry + 1] : 0;
  const bool bounds_locked_range = is_locked(next) && matching_of(next) == kTopOfRange;
  if (!bounds_locked_range) addresses_[entry] = value;
}

// pmpaddr counts words, so a range can lie beyond the 32-bit address space.
Pmp::Range Pmp::range_of(unsigned entry) const {
  const Bytes word = addresses_[entry];
  switch (matching_of(configs_[entry])) {
    case kTopOfRange: {
      const Bytes below = entry == 0 ? 0 : addresses_[entry - 1];
      return {4 * below, 4 * word};
    }
    case kOneWord: return {4 * word, 4 * word + 4};
    case kPowerOfTwo: {
      const Bytes within = word ^ (word + 1);  // The trailing ones, and the zero above them.
      return {4 * (word & ~within), 4 * (word | within) + 4};
    }
    case kOff: break;
  }
  return {0, 0};
}

// The lowest entry that matches decides.
bool Pmp::allows(Bytes address, Right right, Privilege privilege) const {
  const bool is_machine = privilege == Privilege::Machine;
  for (unsigned entry = 0; entry < kEntries; ++entry) {
    const Range range = range_of(entry);
    if (address < range.first || address >= range.end) continue;
    if (is_machine && !is_locked(configs_[entry])) return true;
    return (configs_[entry] & right) != 0;
  }
  return is_machine;
}

Reach Pmp::reach(Right right, Privilege privilege) const {
  std::vector<Bytes> bounds{0, kAddressSpace};
  for (unsigned entry = 0; entry < kEntries; ++entry) {
    const Range range = range_of(entry);
    bounds.push_back(std::min(range.first, kAddressSpace));
    bounds.push_back(std::min(range.end, kAddressSpace));
  }
  std::sort(bounds.begin(), bounds.end());
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());

  Reach reach;
  bool allowed_below = false;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    const bool allowed = allows(bounds[i], right, privilege);
    if (allowed && !allowed_below) reach.spans.push_back({static_cast<Address>(bounds[i]), 0});
    if (allowed) reach.spans.back().bytes += bounds[i + 1] - bounds[i];
    allowed_below = allowed;
  }
  return reach;
}

const Permissions& PermissionTable::find(const Pmp& pmp, Privilege of_code, Privilege of_data) {
  const auto [entry, is_new] = known_.try_emplace({pmp, of_code, of_data});
  Permissions& permissions = entry->second;
  if (!is_new) return permissions;
  permissions.read = pmp.reach(Pmp::kRead, of_data);
  permissions.write = pmp.reach(Pmp::kWrite, of_data);
  permissions.execute = pmp.reach(Pmp::kExecute, of_code);
  // What can be written can be read.
  const bool allows_all =
      permissions.write.holds(0, kAddressSpace) && permissions.execute.holds(0, kAddressSpace);
  if (!allows_all) permissions.id = known_.size();
  return permissions;
}

bool PermissionTable::full() const { return known_.size() >= kMaxKnownPermissions; }

}  // namespace rvdla::core
