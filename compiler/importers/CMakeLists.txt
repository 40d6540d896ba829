rvdla_library(compiler_importers
  SOURCES builder.cpp builder_layout.cpp builder_moves.cpp builder_operators.cpp
          builder_transposed.cpp builder_windows.cpp import_options.cpp roundings.cpp

          compositions.cpp compositions_recurrent.cpp

          descriptor_file.cpp fpgaconvnet.cpp weights.cpp

          onnx.cpp onnx_arithmetic.cpp onnx_arrays.cpp onnx_node.cpp

          tflite.cpp tflite_tensors.cpp
  PUBLIC rvdla_compiler_graph rvdla_schemas
  PRIVATE onnx_proto rvdla_compiler_operators rvdla_compiler_target)
