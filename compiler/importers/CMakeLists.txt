rvdla_library(compiler_importers
  SOURCES builder.cpp builder_operators.cpp descriptor_file.cpp fpgaconvnet.cpp onnx.cpp
          onnx_arithmetic.cpp onnx_arrays.cpp onnx_node.cpp tflite.cpp tflite_tensors.cpp
          weights.cpp
  PUBLIC rvdla_compiler_graph rvdla_schemas
  PRIVATE onnx_proto rvdla_compiler_target)
