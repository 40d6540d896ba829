rvdla_library(host
  SOURCES activity_log.cpp child.cpp frame_log.cpp guest_files.cpp inference_firmware.cpp
          layer_log.cpp mark_log.cpp progress.cpp scenes.cpp semihosting.cpp simulation.cpp
          timeline.cpp
  PUBLIC rvdla_debug rvdla_record)
