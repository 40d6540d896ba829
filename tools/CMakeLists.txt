rvdla_library(tools
  SOURCES crosscheck/crosscheck.cpp
          debug/checker.cpp debug/gdb_connection.cpp debug/gdb_server.cpp debug/gdb_target.cpp
          debug/profile.cpp debug/profiler.cpp debug/program.cpp debug/register_map.cpp
          debug/step.cpp debug/toolbox.cpp debug/tracer.cpp debug/transfers.cpp
          explore/dask_executor.cpp explore/local_executor.cpp explore/results.cpp
          explore/search.cpp explore/space.cpp explore/store.cpp explore/sweep.cpp
          explore/sweep_file.cpp
          formats/array.cpp formats/class_names.cpp formats/elf.cpp formats/gzip.cpp
          formats/idx.cpp formats/netpbm.cpp formats/npy.cpp formats/orientation.cpp
          formats/picture_file.cpp
          host/activity_log.cpp host/child.cpp host/ending.cpp host/guest_files.cpp
          host/layer_log.cpp host/progress.cpp host/scenes.cpp host/semihosting.cpp
          host/simulation.cpp host/timeline.cpp
          html/charts.cpp html/markup.cpp html/run_page.cpp html/sweep_page.cpp
          infer/emitted_code.cpp infer/error_meter.cpp infer/inference.cpp infer/inputs.cpp
          infer/job.cpp infer/memory_plan.cpp infer/network_source.cpp
          optimize/design.cpp optimize/optimize.cpp optimize/proposals.cpp
          report/analysis.cpp report/capture.cpp report/comparison.cpp report/document.cpp
          report/estimates.cpp report/exports.cpp report/json.cpp report/summary.cpp
          report/throughput.cpp
          settings/camera.cpp settings/fields.cpp settings/layer_fields.cpp settings/profiles.cpp
          settings/rtl.cpp settings/settings.cpp
  PUBLIC Boost::json rvdla_compiler_core rvdla_compiler_dla rvdla_compiler_importers rvdla_support rvdla_tlm
  PRIVATE PkgConfig::libdw PkgConfig::libelf PkgConfig::libexif PkgConfig::nettle
          PkgConfig::sqlite3 PkgConfig::stb rvdla_schemas ZLIB::ZLIB)
target_compile_definitions(rvdla_tools PUBLIC RVDLA_VERSION="${PROJECT_VERSION}")
rvdla_embed(html/report.css tools/report.css.inc)
rvdla_embed(html/sweep.js tools/sweep.js.inc)
configure_file(explore/dask_bridge.py ${RVDLA_GENERATED}/dask_bridge.py COPYONLY)

add_subdirectory(cli)

# --emit-c copies these into its output.
file(GLOB kernels RELATIVE ${PROJECT_SOURCE_DIR}/firmware CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/firmware/kernels/*.[ch])
foreach(file IN LISTS kernels ITEMS drivers/status.h)
  configure_file(${PROJECT_SOURCE_DIR}/firmware/${file} ${RVDLA_GENERATED}/library/${file} COPYONLY)
endforeach()
