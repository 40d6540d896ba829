#pragma once

// Each target takes any bytes. An InputError is a proper answer; whatever else it throws is a
// finding.

#include <map>
#include <string>

#include "support/output.hpp"
#include "support/process.hpp"

namespace rvdla::fuzz {

void descriptor(const std::string& bytes);
void onnx(const std::string& bytes);
void tflite(const std::string& bytes);
void loadable(const std::string& bytes);

void inputs(const std::string& bytes);
void text(const std::string& bytes);
void elf(const std::string& bytes);
void run(const std::string& bytes);

void guest(const std::string& bytes);
void commands(const std::string& bytes);
void gdb(const std::string& bytes);

// Sound inputs for `guest` and `commands`. seeds.py makes the others.
std::string random_guest(unsigned seed);
std::string random_commands(unsigned seed);

inline const BuildFolder& folder() {
  static const BuildFolder kFolder("fuzzing", {});
  return kFolder;
}

inline std::string as_file(const std::string& name, const std::string& bytes) {
  write_file(folder() / name, bytes);
  return folder() / name;
}

inline void ignore_warning(const std::string& /*message*/) {}

}  // namespace rvdla::fuzz
