// Runs a workload on the host, as tests/workloads/harness.c does on the target.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C" std::uint32_t workload(std::uint32_t seed);

int main(int argc, char** argv) {
  const unsigned long repeat = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1;
  std::uint32_t checksum = 1;
  for (std::uint32_t i = 0; i < repeat; ++i) checksum = workload(checksum + i);
  std::printf("checksum=%x\n", checksum);
}
