# shellcheck shell=bash
# The Debian 12 packages that each script needs, and their installation.

# shellcheck disable=SC2034  # Used by the scripts that source this file.
{
  build_packages=(
    ccache clang cmake flatbuffers-compiler g++ gcc-riscv64-unknown-elf libasmjit-dev
    libboost-iostreams1.81-dev libboost-json1.81-dev libboost-locale1.81-dev
    libboost-program-options1.81-dev libdw-dev libelf-dev libexif-dev libflatbuffers-dev libfmt-dev
    libhwy-dev libicu-dev libjpeg62-turbo-dev libonnx-dev libpng-dev libprotobuf-dev
    libsamplerate0-dev libsndfile1-dev libsqlite3-dev libsystemc-dev libzip-dev make nettle-dev
    ninja-build picolibc-riscv64-unknown-elf pkgconf protobuf-compiler python3 python3-numpy
    verilator zlib1g-dev
  )
  test_packages=(
    chromium chromium-driver python3-markdown-it python3-selenium
    dataset-fashion-mnist dpkg-dev file gdb-multiarch groff-base lcov libbenchmark-dev
    libgmock-dev libgtest-dev libonnx-testdata python3-distributed python3-numpy python3-onnx
    python3-pil python3-pytest python3-pytest-xdist qemu-system-misc time yosys
  )
  lint_packages=(clang-format clang-tidy eslint flake8 git mypy shellcheck)
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; assuming that these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'install ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing ${missing[*]}" >&2
  if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
