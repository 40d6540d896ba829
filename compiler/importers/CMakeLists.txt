rvdla_library(compiler_importers
  SOURCES builder.cpp builder_layout.cpp builder_moves.cpp builder_operators.cpp
          builder_transposed.cpp builder_windows.cpp import_options.cpp roundings.cpp

          compositions.cpp compositions_recurrent.cpp

          descriptor_file.cpp fpgaconvnet.cpp partition_file.cpp partitions.cpp weights.cpp

          onnx/arithmetic.cpp onnx/constants.cpp onnx/control_flow.cpp onnx/convolutions.cpp
          onnx/external_data.cpp onnx/families.cpp onnx/functions.cpp onnx/indexing.cpp
          onnx/integer_products.cpp onnx/literal.cpp onnx/local_functions.cpp onnx/matrices.cpp
          onnx/model.cpp onnx/moves.cpp onnx/node.cpp onnx/node_order.cpp onnx/normalisation.cpp
          onnx/operand_arithmetic.cpp onnx/operand_moves.cpp onnx/operands.cpp onnx/pooling.cpp
          onnx/quantised_layers.cpp onnx/quantising.cpp onnx/recurrent_layers.cpp
          onnx/reductions.cpp onnx/resizing.cpp onnx/scales.cpp onnx/types.cpp onnx/walker.cpp

          tflite.cpp tflite_arithmetic.cpp tflite_control.cpp tflite_detection.cpp tflite_fields.cpp
          tflite_functions.cpp tflite_images.cpp tflite_integers.cpp tflite_interpreter.cpp
          tflite_joins.cpp tflite_lstm.cpp tflite_operator.cpp tflite_recurrent.cpp
          tflite_reductions.cpp tflite_shapes.cpp tflite_slices.cpp tflite_table.cpp
          tflite_tensors.cpp tflite_weights.cpp
  PUBLIC rvdla_compiler_graph rvdla_schemas
  PRIVATE onnx_proto rvdla_compiler_operators rvdla_compiler_target rvdla_host_kernels
          Boost::json)
