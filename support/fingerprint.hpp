#pragma once

#include <map>
#include <string>
#include <string_view>

namespace rvdla {

// In hex.
std::string sha256(std::string_view bytes);

struct Fingerprint {
  std::string role;
  std::size_t bytes;
  std::string sha256;
};

// While one exists, read_file notes in it what it reads, so that a report can list every input.
class ReadLog {
 public:
  ReadLog();
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  static void note(const std::string& path, std::string_view role, std::string_view contents);

  const std::map<std::string, Fingerprint>& files() const { return files_; }

 private:
  std::map<std::string, Fingerprint> files_;  // By path.
};

}  // namespace rvdla
