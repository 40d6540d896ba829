#include "tools/explore/store.hpp"

#include <dirent.h>
#include <sqlite3.h>
#include <sys/file.h>

#include <cstring>
#include <filesystem>

#include "support/error.hpp"

namespace rvdla::tools {
namespace {

constexpr int kVersion = 1;
constexpr int kApplication = 0x72766461;  // "rvda"

}  // namespace

ResultStore::ResultStore(const std::string& folder) : path_(folder + "/results.sqlite") {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  DIR* opened = opendir(folder.c_str());
  if (opened == nullptr)
    throw InputError("{}: cannot write there: {}", folder,
                     error ? error.message() : std::strerror(errno));
  lock_.reset(opened, closedir);
  if (flock(dirfd(opened), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("{}: another sweep is writing there", folder);

  sqlite3* database = nullptr;
  const int status = sqlite3_open(path_.c_str(), &database);
  database_.reset(database, sqlite3_close);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(database, 60'000);
  const auto ask = [this](const std::string& sql) {
    const Statement statement = prepare(sql.c_str());
    return step(statement) ? sqlite3_column_int(statement.get(), 0) : 0;
  };
  if (ask("SELECT count(*) FROM sqlite_master") == 0) {
    // With a write-ahead log, a commit survives the process without waiting for the disk.
    ask("PRAGMA journal_mode = WAL");
    ask("BEGIN");
    ask(fmt::format("PRAGMA application_id = {}", kApplication));
    ask(fmt::format("PRAGMA user_version = {}", kVersion));
    ask("CREATE TABLE results (key TEXT PRIMARY KEY, command TEXT, status TEXT, message TEXT, run "
        "TEXT)");
    ask("COMMIT");
  }
  if (ask("PRAGMA application_id") != kApplication)
    throw InputError("{}: this database is not a sweep's", path_);
  if (const int version = ask("PRAGMA user_version"); version != kVersion)
    throw InputError("{}: the results are version {}, and this rvdla reads version {}", path_,
                     version, kVersion);
  ask("PRAGMA synchronous = NORMAL");
}

void ResultStore::fail() const {
  throw InputError("{}: {}", path_, sqlite3_errmsg(database_.get()));
}

ResultStore::Statement ResultStore::prepare(const char* sql,
                                            std::initializer_list<std::string_view> parameters) {
  sqlite3_stmt* made = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql, -1, &made, nullptr) != SQLITE_OK) fail();
  Statement statement(made, sqlite3_finalize);
  int index = 0;
  for (const std::string_view text : parameters)
    sqlite3_bind_text(made, ++index, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
  return statement;
}

bool ResultStore::step(const Statement& statement) {
  const int status = sqlite3_step(statement.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
  return status == SQLITE_ROW;
}

std::optional<StoredResult> ResultStore::find(const std::string& key) {
  const Statement statement =
      prepare("SELECT status, message, run FROM results WHERE key = ?", {key});
  if (!step(statement)) return std::nullopt;
  const auto column = [&statement](int index) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), index));
    return std::string(text != nullptr ? text : "");
  };
  return StoredResult{column(0), column(1), column(2)};
}

void ResultStore::put(const std::string& key, const std::string& command,
                      const StoredResult& result) {
  step(prepare("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, nullif(?, ''))",
               {key, command, result.status, result.message, result.run}));
}

}  // namespace rvdla::tools
