#pragma once

#include <map>
#include <string>

#include "support/access.hpp"

namespace rvdla::tools {

// Keeps a command's outputs off its inputs and off each other.
//
// A command reserves its outputs before it reads anything. Inputs need no list: while this exists,
// it is told of every file that is read or written, and throws an InputError at the first clash.
// Files are compared by what they are, so links and other spellings of a path make no difference.
class FileClaims {
 public:
  FileClaims();
  ~FileClaims();
  FileClaims(const FileClaims&) = delete;
  FileClaims& operator=(const FileClaims&) = delete;

  // It must be writable. An empty path stands for an option that was not given.
  void reserve(const std::string& option, const std::string& path);
  // For an option that writes several files, whose names match a pattern of fnmatch(3) with
  // FNM_EXTMATCH. Reserve the single files first.
  void reserve_in(const std::string& option, const std::string& folder, const std::string& pattern);

 private:
  struct Claim {
    std::string path;
    std::string use;  // An input's role, or an output's option.
  };
  using Claims = std::map<std::string, Claim>;  // By the file's identity.

  static const Claim* find(const Claims& claims, const std::string& path);
  void add_output(const std::string& option, const std::string& path);
  void check(Access access, const std::string& path, std::string_view role);

  Claims inputs_;
  Claims outputs_;
  AccessCheck earlier_check_;
};

}  // namespace rvdla::tools
