namespace rvdla::core {

// An instruction no longer carries its cycles, so only its own bits matter.
inline Instruction decode(std::uint32_t bits, std::uint32_t /*next_bits*/, Address pc,
                          unsigned /*fetch_wait*/, const Config& config) {
  return decode(bits, pc, config.isa);
}

}  // namespace rvdla::core
