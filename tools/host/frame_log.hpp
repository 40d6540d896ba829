#pragma once

#include "support/error.hpp"
#include "tlm/platform.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {

// Saves the frames that firmware captures, and warns of what went wrong with the camera.
class FrameLog {
 public:
  // With no folder, no frame is saved. `keep_first` keeps one for a report.
  FrameLog(const sim::Platform& platform, std::string folder, bool keep_first);

  void add(const rvdla_frame& frame);
  // Fills in the record's capture and its first frame.
  void finish(RunRecord& record, const Warn& warn) const;

 private:
  const sim::Platform& platform_;
  std::string folder_;
  bool keep_first_;
  std::string first_png_;
};

}  // namespace rvdla::tools
