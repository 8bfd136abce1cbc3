# shellcheck shell=bash
# Shared by the scripts: moves to the repository's root, and installs missing tools into a cache.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

cache="${XDG_CACHE_HOME:-$HOME/.cache}/audiobookshelf-mcp"
tools="$cache/tools"
export PATH="$tools/bin:$tools/nodejs/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
# The tests and the program's build script look for what was built under target/.
unset CARGO_TARGET_DIR

fail() {
  echo "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

run() {
  echo "+ $*" >&2
  "$@"
}

# For a script that lists its `stages`, and has a function stage_NAME for each.
choose_stages() {
  for stage in "$@"; do
    has "stage_$stage" || fail "There is no stage $stage. The stages are: ${stages[*]}"
  done
  if (($#)); then stages=("$@"); fi
}

run_stages() {
  for stage in "${stages[@]}"; do
    echo "== $stage, $SECONDS s in" >&2
    "stage_$stage"
  done
  echo "Passed in $SECONDS s: ${stages[*]}"
}

has cargo || fail "Rust is missing. Install it with rustup: https://rustup.rs"

need_target() {
  [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1"
}

# need_crate COMMAND CRATE VERSION [arguments for cargo install]
need_crate() {
  local command=$1 crate=$2 version=$3
  shift 3
  if ! "$command" --version 2>/dev/null | grep -qwF "$version"; then
    echo "Installing $crate $version into $tools. This happens once." >&2
    CARGO_PROFILE_DEV_DEBUG=0 cargo install --locked --force --root "$tools" "$crate@$version" "$@"
  fi
}

# Few features, for a quicker build. Its `serve` therefore needs -Opooling-allocator=n.
need_wasmtime() {
  need_crate wasmtime wasmtime-cli 48.0.8 --no-default-features \
    --features run,serve,component-model-async,cranelift,parallel-compilation,cache,clap/default,clap/wrap_help
}

# from_conda_forge PACKAGE[=VERSION] ADVICE
from_conda_forge() {
  has micromamba || fail "$2"
  micromamba create --quiet --yes --prefix "$tools/${1%=*}" --channel conda-forge "$1" >&2
  hash -r
}

# need_checker COMMAND, where conda-forge's package has the command's name.
need_checker() {
  PATH="$tools/$1/bin:$PATH"
  has "$1" || from_conda_forge "$1" "The checks need $1. Install it with your package manager, or install micromamba."
}

# from_apt ADVICE PACKAGE...
from_apt() {
  if ! has apt-get || ((EUID != 0)); then fail "$1"; fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "${@:2}" >&2
}

need_chromium() {
  if [[ -n ${CHROMIUM:-} ]] || has chromium || has chromium-browser || has google-chrome; then return; fi
  from_apt "The browser tests need Chromium. Install it with your package manager, or set CHROMIUM to its path." chromium
}

# Zig is the C compiler and the linker for other systems.
need_zig() {
  if [[ ! -x $tools/zig/bin/cargo-zigbuild ]]; then
    python3 -m venv "$tools/zig"
    "$tools/zig/bin/pip" install --quiet cargo-zigbuild==0.24.1 ziglang==0.15.2 >&2
  fi
  PATH="$tools/zig/bin:$PATH"
}

need_node_packages() {
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 22 || (major === 22 && minor >= 19) ? 0 : 1)' 2>/dev/null ||
    from_conda_forge nodejs=24 \
      "The Worker needs Node.js 22.19 or later. Install it from https://nodejs.org, or install micromamba."
  if [[ ! -e node_modules/.package-lock.json || package-lock.json -nt node_modules/.package-lock.json ]]; then
    npm ci --no-audit --no-fund
  fi
}

# shellcheck disable=SC2034 # The scripts use it.
component=target/wasm32-wasip2/release/audiobookshelf_mcp.wasm

build_component() {
  need_target wasm32-wasip2
  cargo rustc --release --package audiobookshelf-mcp-core --target wasm32-wasip2 \
    --config .cargo/component.toml --crate-type cdylib
}

# These two go together in every cargo command. Either one alone gets other features from its
# dependencies, and compiles wasmtime again.
# shellcheck disable=SC2034 # The scripts use it.
program=(--release --package audiobookshelf-mcp --package audiobookshelf-mcp-host)
