# shellcheck shell=bash
# Installs missing tools into .tools/ and node_modules/, and as root some of the system's packages.
# Sourced by ./dev and .ci/run, in the project's root.

TOOLS=$PWD/.tools
WASM_TARGET=wasm32-unknown-unknown
TRUNK_VERSION=0.21.14
WEBKIT_ADVICE="They need Linux with WebKitWebDriver and Xvfb. On Debian and Ubuntu, install xvfb and webkitgtk-webdriver, \
which older releases call webkit2gtk-driver."
skipped_tests=()
export PATH=$TOOLS/bin:$TOOLS/python/bin:$TOOLS/conda/bin:$PATH:$TOOLS/conda/lib/dotnet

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

# Prints the names of Debian's packages.
missing_test_packages() {
  have go || echo golang-go
  have dot || echo graphviz
  have callgrind_annotate || echo valgrind
  have jq || echo jq
  have heaptrack || echo heaptrack
  have javac || echo default-jdk-headless
  php -n -d zend_extension=xdebug -r 'exit(function_exists("xdebug_info") ? 0 : 1);' >/dev/null 2>&1 || echo php-cli php-xdebug
  ruby -rstackprof -e '' 2>/dev/null || echo ruby ruby-stackprof
  python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv
  # Ubuntu has a perf for each kernel.
  if ! perf --version >/dev/null 2>&1; then
    if grep -qs '^ID=ubuntu' /etc/os-release; then echo "linux-tools-$(uname -r)"; else echo linux-perf; fi
  fi
}

apt_install_test_programs() {
  local packages
  read -ra packages <<<"$(missing_test_packages | xargs)"
  if [ ${#packages[@]} -gt 0 ]; then apt_install "${packages[@]}"; fi
}

# The profilers that `record` runs, and the programs that read our exports back. jq runs a filter of the recipe for CI.
# Without root, the programs come from conda-forge. The tests of those that it lacks are skipped, but never in CI.
need_test_programs() {
  if have apt-get && [ "$(id -u)" = 0 ]; then apt_install_test_programs; fi
  local package conda=()
  for package in $(missing_test_packages); do
    case $package in
      golang-go) conda+=(go-nocgo) ;;
      default-jdk-headless) conda+=(openjdk) ;;
      graphviz | valgrind | jq) conda+=("$package") ;;
      heaptrack) skipped_tests+=(--skip both_profilers_of_a_c_programs_memory) ;;
      php-xdebug) skipped_tests+=(--skip of_a_php_program) ;;
      ruby-stackprof) skipped_tests+=(--skip of_a_ruby_program) ;;
    esac
  done
  if [ ${#conda[@]} -gt 0 ] && ! find_conda >/dev/null || [[ -n ${CI:-} && ${#skipped_tests[@]} -gt 0 ]]; then
    fail "The tests need programs of the system. On Debian and Ubuntu, run: sudo apt install $(missing_test_packages | xargs)"
  elif [ ${#conda[@]} -gt 0 ]; then
    conda_install "${conda[@]}"
  fi
  need_dotnet
  need_python_tools
}

# Debian has no .NET. conda-forge's keeps its command outside `bin`.
need_dotnet() {
  if have dotnet; then
    return
  elif find_conda >/dev/null; then
    conda_install dotnet-sdk=10
  elif [ -n "${CI:-}" ]; then
    fail "The tests need the .NET SDK. Install it or micromamba, then try again."
  else
    skipped_tests+=(--skip of_a_dotnet_program)
  fi
}

warn_if_tests_were_skipped() {
  [ ${#skipped_tests[@]} = 0 ] || step "Some tests of recording were skipped. They need: $(missing_test_packages | xargs) $(have dotnet || echo dotnet)"
}

need_python_tools() {
  if cmp -s tools/requirements.txt "$TOOLS/python/requirements.txt"; then return; fi
  step "Installing Python's tools into .tools/python"
  python3 -m venv --clear "$TOOLS/python"
  "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check --requirement tools/requirements.txt
  cp tools/requirements.txt "$TOOLS/python"
  hash -r
}

need_cargo_fuzz() {
  have cargo-fuzz || cargo_install cargo-fuzz --locked
}
