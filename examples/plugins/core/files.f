// rvdla's own core stands in for yours. Put your files in place of the next four lines.
+incdir+${RVDLA_HOME}/rtl
+incdir+${RVDLA_HOME}/rtl/core
${RVDLA_HOME}/rtl/rvdla_spec.sv
${RVDLA_HOME}/rtl/core/rvdla_core_pkg.sv
core_wrapper.sv
