rvdla_library(compiler
  SOURCES backend.cpp loadable_file.cpp pass_manager.cpp
          core/c_backend.cpp core/kernel_calls.cpp
          dla/command_writer.cpp dla/emit.cpp dla/loadable_backend.cpp dla/problems.cpp
          dla/schedule.cpp dla/select.cpp dla/slices.cpp dla/tiling_search.cpp
          dla/weight_packing.cpp
          graph/evaluate.cpp graph/format.cpp graph/graph.cpp
          importers/builder.cpp importers/builder_operators.cpp importers/descriptor_file.cpp
          importers/fpgaconvnet.cpp importers/onnx.cpp importers/onnx_arithmetic.cpp
          importers/onnx_arrays.cpp importers/onnx_node.cpp importers/tflite.cpp
          importers/tflite_tensors.cpp importers/weights.cpp
          passes/allocate.cpp passes/fold.cpp passes/formats.cpp passes/fuse.cpp passes/lrn.cpp
          passes/order.cpp passes/quantise.cpp
  PUBLIC rvdla_dla_timing rvdla_schemas rvdla_support
  PRIVATE onnx_proto ZLIB::ZLIB)
set_source_files_properties(graph/evaluate.cpp graph/format.cpp PROPERTIES COMPILE_OPTIONS -O3)
