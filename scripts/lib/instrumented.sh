# shellcheck shell=bash
source scripts/lib/packages.sh

# Usage: build_instrumented FOLDER SANITIZERS TARGET
build_instrumented() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" libclang-rt-14-dev llvm
  CC=clang CXX=clang++ cmake -S . -B "$1" -G Ninja --log-level=WARNING -DRVDLA_TESTS=ON \
    -DRVDLA_SANITIZE="$2" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DPython3_EXECUTABLE=/usr/bin/python3
  cmake --build "$1" --target "$3"
}

export UBSAN_OPTIONS=print_stacktrace=1
