# shellcheck shell=bash
# Installs packages and builds the project, for the scripts that source it.
#
#   LLPERF_BUILD_DIR  the build folder (default: build)
#   LLPERF_LLVM       LLVM's major version (default: the newest installed, or 22)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${LLPERF_BUILD_DIR:-$root/build}")

installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

llvm_major() {
  local major
  for major in 22 21 20 19; do
    if installed "llvm-$major-dev"; then
      echo "$major"
      return
    fi
  done
  echo 22
}

# LLVM's archives link against zlib and zstd, yet its package depends on neither.
# shellcheck disable=SC2034
build_packages=(
  g++ make cmake ninja-build pkg-config "llvm-${LLPERF_LLVM:-$(llvm_major)}-dev"
  zlib1g-dev libzstd-dev liblzma-dev libisal-dev libabsl-dev libcli11-dev
  libprotozero-dev libboost-math-dev libtraceevent-dev libsimdjson-dev
  libncurses-dev
)
# lit and FileCheck come with LLVM. lit needs psutil to stop a test that hangs.
# shellcheck disable=SC2034
test_packages=(catch2 python3 python3-psutil)
# CPack finds a .deb's dependencies with these.
# shellcheck disable=SC2034
deb_packages=(dpkg-dev file)

install_missing() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here; assuming that the equivalents of these are installed: $*"
    return
  fi
  for package in "$@"; do
    installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq ||
    echo "Not every package list could be refreshed; trying with what there is." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure [CMAKE_OPTION...]
configure() {
  # Unlike -G, the variable yields to the generator of an existing build folder.
  if command -v ninja >/dev/null; then
    local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING \
    ${LLPERF_LLVM:+"-DLLVM_DIR=/usr/lib/llvm-$LLPERF_LLVM/lib/cmake/llvm"} "$@"
}

# compile TARGET...
compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "$@"
}
