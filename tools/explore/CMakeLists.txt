rvdla_library(explore
  SOURCES axis_values.cpp
          dask_executor.cpp expression.cpp front.cpp local_executor.cpp results.cpp runner.cpp
          search.cpp simulator_files.cpp space.cpp store.cpp sweep.cpp sweep_file.cpp sweep_page.cpp
          sweep_table.cpp
  PUBLIC rvdla_report
  PRIVATE Boost::iostreams PkgConfig::sqlite3 rvdla_compiler_importers rvdla_host rvdla_html)
rvdla_embed("page/points.js;page/limits.js;page/scatter.js;page/listing.js;page/explorer.js"
            tools/sweep.js.inc)
configure_file(dask_bridge.py ${RVDLA_GENERATED}/dask_bridge.py COPYONLY)
