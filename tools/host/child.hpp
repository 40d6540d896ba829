#pragma once

// SystemC elaborates once in a process, so each further simulation needs a process of its own.

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "support/process.hpp"

namespace rvdla::tools {

// A temporary file of strings, which one process writes and another then reads.
class MessageFile {
 public:
  MessageFile();

  void put(std::string_view data);
  // Empty at the end.
  std::string get();

  long position() const { return std::ftell(file_.get()); }
  void seek(long position);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// Does some work in a copy of this process.
class Child {
 public:
  explicit Child(const std::function<void(MessageFile&)>& work);

  // Returns what the work wrote. If it threw, this throws a RunError with `context` and its
  // message.
  MessageFile& wait(const std::string& context = {});

 private:
  int perform(const std::function<void(MessageFile&)>& work);

  MessageFile results_;
  MessageFile error_;
  Process process_;
};

}  // namespace rvdla::tools
