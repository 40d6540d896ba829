#pragma once

#include <memory>
#include <optional>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace rvdla::tools {

struct StoredResult {
  std::string status;
  std::string message;
  std::string run;  // JSON, or empty.
};

// Every result that sweeps into a folder have had. Each is safe as soon as it is put.
class ResultStore {
 public:
  // It keeps other sweeps out of the folder.
  explicit ResultStore(const std::string& folder);

  std::optional<StoredResult> find(const std::string& key);
  void put(const std::string& key, const std::string& command, const StoredResult& result);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement prepare(const char* sql, std::initializer_list<std::string_view> parameters = {});
  bool step(const Statement& statement);
  [[noreturn]] void fail() const;

  std::string path_;
  std::shared_ptr<void> lock_;
  std::shared_ptr<sqlite3> database_;
};

}  // namespace rvdla::tools
