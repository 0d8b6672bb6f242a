# shellcheck shell=bash
# Installs missing tools into .tools/ and node_modules/, and as root some of the system's packages.
# Sourced by ./dev and .ci/run, in the project's root.

TOOLS=$PWD/.tools
WASM_TARGET=wasm32-unknown-unknown
TRUNK_VERSION=0.21.14
WEBKIT_ADVICE="They need Linux with WebKitWebDriver and Xvfb. On Debian and Ubuntu, install xvfb and webkitgtk-webdriver, \
which older releases call webkit2gtk-driver."
export PATH=$TOOLS/bin:$TOOLS/conda/bin:$PATH

step() { printf '\n== %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

conda_install() {
  local action=create
  if [ -d "$TOOLS/conda/conda-meta" ]; then action=install; fi
  step "Installing $* into .tools/conda"
  "$(find_conda)" "$action" --yes --quiet --prefix "$TOOLS/conda" --override-channels -c conda-forge "$@"
  hash -r
}

cargo_install() {
  step "Installing $1 into .tools/bin (takes a few minutes, once)"
  cargo install --debug --force --root "$TOOLS" "$@"
  hash -r
}

apt_install() {
  step "Installing $* with apt"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  hash -r
}

need_rust() {
  if have rustc && [ -d "$(rustc --print target-libdir --target "$WASM_TARGET")" ]; then
    return
  elif find_conda >/dev/null; then
    conda_install rust=1.96 "rust-std-$WASM_TARGET=1.96" "trunk=$TRUNK_VERSION" binaryen=121
  elif have rustup; then
    step "Adding Rust's $WASM_TARGET target"
    rustup target add "$WASM_TARGET"
  else
    fail "Rust is missing. Install rustup or micromamba, then try again."
  fi
}

# Trunk fetches wasm-opt itself where it is not on the PATH.
need_wasm_tools() {
  need_rust
  if ! have trunk; then
    if find_conda >/dev/null; then
      conda_install "trunk=$TRUNK_VERSION" binaryen=121
    else
      cargo_install "trunk@$TRUNK_VERSION" --locked
    fi
  fi
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    cargo_install "wasm-bindgen-cli@$version" --bin wasm-bindgen
  fi
}

need_node_modules() {
  have npm || fail "Node.js is missing. Install version 20.19 or later, then try again."
  if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    step "Installing node_modules"
    npm ci
    cp package-lock.json node_modules/.installed-lock.json
  fi
}

need_shellcheck() {
  if have shellcheck; then return; fi
  find_conda >/dev/null || fail "shellcheck is missing. Install it with your package manager, then try again."
  conda_install shellcheck
}

need_chromium() {
  if node tools/browsers.js chromium; then return; fi
  step "Installing Playwright's Chromium"
  npx playwright install chromium
}

need_firefox() {
  if node tools/browsers.js firefox; then return; fi
  find_conda >/dev/null || fail "Firefox is missing. Install it or set FIREFOX to its path, then try again."
  conda_install firefox
}

# The package of WebKit's driver has another name in newer releases of Debian and Ubuntu.
apt_install_webkit() {
  apt-get update -qq
  local driver=webkit2gtk-driver
  if apt-get install --simulate webkitgtk-webdriver >/dev/null 2>&1; then driver=webkitgtk-webdriver; fi
  apt_install "$driver" xvfb
}

# WebKit comes only as a package of a Linux system. Elsewhere its tests are skipped, but never in CI.
need_webkit() {
  if node tools/browsers.js webkit; then return; fi
  if have apt-get && [ "$(id -u)" = 0 ]; then
    apt_install_webkit
  elif [ -n "${CI:-}" ]; then
    fail "WebKit is missing, and CI may not skip its tests. $WEBKIT_ADVICE"
  fi
}

warn_if_no_webkit() {
  node tools/browsers.js webkit || step "WebKit is missing, so its tests were skipped. $WEBKIT_ADVICE"
}

# The programs that exports are meant for, which the tests have read the exports back. jq runs a filter of the recipe for CI.
need_test_programs() {
  local debian=() conda=()
  have go || { debian+=(golang-go) && conda+=(go-nocgo); }
  have dot || { debian+=(graphviz) && conda+=(graphviz); }
  have callgrind_annotate || { debian+=(valgrind) && conda+=(valgrind); }
  have jq || { debian+=(jq) && conda+=(jq); }
  if [ ${#debian[@]} = 0 ]; then
    return
  elif have apt-get && [ "$(id -u)" = 0 ]; then
    apt_install "${debian[@]}"
  elif find_conda >/dev/null; then
    conda_install "${conda[@]}"
  else
    fail "The tests need ${debian[*]}. Install them with your package manager, then try again."
  fi
}

need_cargo_fuzz() {
  have cargo-fuzz || cargo_install cargo-fuzz --locked
}
