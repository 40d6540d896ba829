#pragma once

// Whatever happens, a file that rvdla writes holds either its old contents or all of the new.

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/temporary.hpp"

namespace rvdla {

// A file that has another name until it is committed.
class OutputFile {
 public:
  explicit OutputFile(std::string path);

  void write(std::string_view bytes);
  // For a library that opens the file itself. It must have closed it before the commit.
  const std::string& lend();
  void commit();

 private:
  const std::string& path_in_use() const { return partial_ ? partial_->path() : path_; }
  [[noreturn]] void fail() const;
  void probe_for_room();

  std::string path_;
  std::string target_;
  std::optional<Temporary> partial_;  // A pipe or a terminal is written in place.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  bool lent_ = false;
};

void write_file(const std::string& path, std::string_view contents);

// Fails now if writing would, so that a long run does not end with nowhere to put its results.
void check_writable(const std::string& path);

// The file that writing to `path` replaces or makes, once every link is followed.
std::string destination_of(const std::string& path);

// Throws if anything that was printed has been lost.
void flush_standard_output();

}  // namespace rvdla
