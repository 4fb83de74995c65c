# shellcheck shell=bash
# What the scripts share: installing Debian packages, and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${SORTCL_BUILD_DIR:-$root/build}
# shellcheck disable=SC2034  # used by the scripts that source this
downloads=$(realpath -m "${SORTCL_DOWNLOADS:-$build/downloads}")

library_packages=(g++ make cmake pkg-config ocl-icd-opencl-dev opencl-clhpp-headers libhwy-dev libtbb-dev
  libclblast-dev)
# shellcheck disable=SC2034  # used by the scripts that source this
bench_packages=(libcli11-dev libboost-dev)

# Prints the script's own "Usage" comment, and ends it.
usage() {
  sed -n 's/^# Usage/Usage/p' "$0" >&2
  exit 2
}

# Installs the library's packages and those named, if they are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. The build needs the equivalents of: ${library_packages[*]} $*"
    return
  fi
  for package in "${library_packages[@]}" "$@"; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # Scripts may run side by side, but apt may not.
  flock "$root/scripts" "${as_root[@]}" apt-get update -qq
  flock "$root/scripts" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes a Python environment in the folder $1, with the packages that the file $2 lists.
install_python_packages() {
  if cmp -s "$2" "$1/requirements.txt"; then return; fi
  install_packages python3-venv
  echo "Installing with pip, into $1: $(xargs <"$2")"
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$2"
  cp "$2" "$1/requirements.txt"
}

# Makes an environment in the folder $1, with conda-forge's package $2.
install_conda_package() {
  if [ -e "$1/installed" ]; then return; fi
  echo "Installing with micromamba, into $1: $2" >&2
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
  touch "$1/installed"
}

# Unpacks packages of the Debian suite $2, with all that they need, into the folder $1. They come from
# the system's own Debian mirror, for the architecture in ARCHITECTURE or else the system's.
unpack_debian_packages() {
  local folder=$1 suite=$2 state=$1/apt architecture=${ARCHITECTURE:-$(dpkg --print-architecture)} mirror
  shift 2
  if [ -e "$folder/unpacked" ]; then return; fi
  echo "Unpacking from Debian $suite, into $folder: $*" >&2
  # shellcheck disable=SC2016  # the format is apt's
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) ||
    mirror=https://deb.debian.org/debian/
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
  cat >"$state/apt.conf" <<EOF
Dir::State "$state"; Dir::State::status "$state/status"; Dir::Cache "$state";
Dir::Etc::SourceList "$state/sources.list"; Dir::Etc::SourceParts "-";
APT::Architecture "$architecture"; APT::Architectures "$architecture";
APT::Install-Recommends "false"; APT::Sandbox::User "$(id -un)"; Acquire::Languages "none";
EOF
  apt-get -qq -c "$state/apt.conf" update >&2
  apt-get -qq -c "$state/apt.conf" install --download-only "$@" >&2
  find "$state/archives" -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I{} dpkg-deb --extract {} "$folder"
  rm -r "$state"
  touch "$folder/unpacked"
}

# Sets `launcher` to what runs a program with the libraries that were unpacked into the folder $1, and
# then the system's. They need the loader of their own C library.
with_libraries_of() {
  local own=$1/usr/lib/x86_64-linux-gnu:$1/lib/x86_64-linux-gnu
  # shellcheck disable=SC2034  # used by the scripts that source this
  launcher=("$(find "$1" -type f -name ld-linux-x86-64.so.2 -print -quit)"
    --library-path "$own:$1/usr/local/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/lib/x86_64-linux-gnu")
}

# Configures with the given options. CUB is left out where there is no GPU to run it on.
configure() {
  local cub=OFF
  if nvidia-smi -L >/dev/null 2>&1; then cub=ON; fi
  cmake -S "$root" -B "$build" -DSORTCL_BENCH_CUB=$cub "$@"
}

build_target() {
  cmake --build "$build" --parallel "$(nproc)" --target "$1"
}
