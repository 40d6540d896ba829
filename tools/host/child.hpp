#pragma once

// SystemC elaborates once in a process, so each further simulation needs a process of its own.

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

namespace rvdla::tools {

// A temporary file of strings, which one process writes and another then reads.
class Spool {
 public:
  Spool();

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
  explicit Child(const std::function<void(Spool&)>& work);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Returns what the work wrote. If it threw, this throws a RunError with `context` and its
  // message.
  Spool& wait(const std::string& context = {});

 private:
  Spool results_;
  Spool error_;
  int pid_ = 0;
};

}  // namespace rvdla::tools
