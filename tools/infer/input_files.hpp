#pragma once

// The files that hold a network's inputs: one for each in the model's order, or one .npz.

#include <memory>
#include <string>
#include <vector>

namespace rvdla::tools {

// The bytes of an array or a picture.
struct InputFile {
  std::string place;  // For messages.
  std::shared_ptr<const std::string> bytes;
};

// Each is read once, since it may be a pipe.
class InputFiles {
 public:
  // `option` is the one that named them.
  InputFiles(std::string option, const std::vector<std::string>& paths);

  // That of the input with this position and name. Null if there is none.
  const InputFile* find(std::size_t index, const std::string& name) const;
  // One for each of a network's inputs. It is an error if any is missing or left over.
  std::vector<InputFile> match(const std::vector<std::string>& names) const;

 private:
  std::string option_;
  std::string archive_;            // Empty unless they are an .npz.
  std::vector<std::string> keys_;  // In that.
  std::vector<InputFile> files_;
};

// The first, if it is not empty, and then the others.
std::vector<std::string> all_paths(const std::string& first,
                                   const std::vector<std::string>& others);

// Whether what the user typed names a port. TensorFlow's converter calls the input x
// "serving_default_x:0", and either will do.
bool names_port(const std::string& typed, const std::string& name);

// Such as `"a", "b"`.
std::string quoted_names(const std::vector<std::string>& names);

}  // namespace rvdla::tools
