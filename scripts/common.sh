# shellcheck shell=bash
# Sourced by every script here: the paths, and fetching tools without installing them on the machine.
set -euo pipefail

repo=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
export MAILMOAT_CACHE=${MAILMOAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mailmoat}
export PATH=$PATH:/usr/sbin:/sbin:${CARGO_HOME:-$HOME/.cargo}/bin

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the script.
usage() {
  sed -n '2,/^# shellcheck/{/shellcheck/d;s/^# \?//p}' "$0"
  exit 0
}

as_root() {
  if [ "$EUID" = 0 ]; then "$@"; return; fi
  have sudo || die "this step needs root, and sudo is not installed. Run it as root."
  sudo "$@"
}

# apt_install PACKAGE...: for ordinary tools only. Servers go through scripts/lab, which never installs them.
apt_install() {
  have apt-get || die "install these with your package manager, then try again: $*"
  say "Installing with apt-get: $*"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >&2
}

need_compiler() {
  have cargo || die "cargo is not installed. Get Rust from https://rustup.rs, then try again."
  have cc || apt_install gcc libc6-dev
}

need_python() {
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
}

# python_tools NAME REQUIREMENT...: a virtual environment at $MAILMOAT_CACHE/NAME that holds them.
python_tools() {
  local venv=$MAILMOAT_CACHE/$1
  shift
  [ "$(cat "$venv/wanted" 2>/dev/null)" != "$*" ] || return 0
  need_python
  say "Installing from PyPI into $venv: $*"
  python3 -m venv "$venv"
  "$venv/bin/pip" -q --disable-pip-version-check install "$@" >&2
  echo "$*" >"$venv/wanted"
}

# build ARGUMENT...: builds the binary with cargo, and prints its path.
build() {
  cargo build --locked --manifest-path "$repo/Cargo.toml" --bin mailmoat --message-format json-render-diagnostics "$@" |
    sed -n 's/.*"executable":"\([^"]*\/mailmoat\)".*/\1/p'
}

# lab_binary ARGUMENT...: prints $MAILMOAT_BINARY, or else the path of a fresh build that sends to the lab's owner.
lab_binary() {
  if [ -n "${MAILMOAT_BINARY:-}" ]; then realpath -e "$MAILMOAT_BINARY"; return; fi
  need_compiler
  (unset MAILMOAT_FORWARD_TO && build "$@")
}
