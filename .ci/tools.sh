# shellcheck shell=bash
# Sourced by scripts that need programs beyond Rust. Each is installed once, under $TRICKBOOK_TOOLS.

TRICKBOOK_ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
TRICKBOOK_TOOLS="${TRICKBOOK_TOOLS:-$TRICKBOOK_ROOT/target/tools}"
export TRICKBOOK_TOOLS

# need_conda NAME PACKAGE...: puts conda-forge's packages on PATH.
need_conda() {
  local prefix="$TRICKBOOK_TOOLS/$1"
  shift
  if [[ ! -e "$prefix/.installed" ]]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    touch "$prefix/.installed"
  fi
  PATH="$prefix/bin:$PATH"
}

# Puts a virtual environment with the packages of requirements.txt on PATH.
need_python() {
  local prefix="$TRICKBOOK_TOOLS/venv" requirements="$TRICKBOOK_ROOT/requirements.txt"
  if ! cmp --silent "$requirements" "$prefix/.installed"; then
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
    cp "$requirements" "$prefix/.installed"
  fi
  PATH="$prefix/bin:$PATH"
}

# Puts Node and the programs of package.json on PATH. Node finds packages only in the checkout.
need_npm_packages() {
  need_node
  local modules="$TRICKBOOK_ROOT/node_modules" lock="$TRICKBOOK_ROOT/package-lock.json"
  if ! cmp --silent "$lock" "$modules/.installed"; then
    npm ci --prefix "$TRICKBOOK_ROOT" --no-audit --no-fund --loglevel error >&2
    cp "$lock" "$modules/.installed"
  fi
  PATH="$modules/.bin:$PATH"
}

# need_pypi NAME PACKAGE...: puts the programs of some Python packages on PATH, behind any `python`.
need_pypi() {
  local prefix="$TRICKBOOK_TOOLS/$1"
  shift
  if [[ ! -e "$prefix/.installed" ]]; then
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    touch "$prefix/.installed"
  fi
  PATH="$PATH:$prefix/bin"
}

# need_npm NAME PACKAGE...: puts the programs of some npm packages on PATH.
need_npm() {
  local prefix="$TRICKBOOK_TOOLS/$1"
  shift
  if [[ ! -e "$prefix/.installed" ]]; then
    npm install --no-audit --no-fund --ignore-scripts --prefix "$prefix" "$@" >&2
    touch "$prefix/.installed"
  fi
  PATH="$prefix/node_modules/.bin:$PATH"
}

# need_debian PACKAGE...: installs the Debian packages that are missing.
need_debian() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -o DPkg::Lock::Timeout=300 -qq --yes --no-install-recommends "$@" >&2
}

need_mongodb() { need_conda "mongo${MONGODB_VERSION:-8}" "mongodb=${MONGODB_VERSION:-8}"; }
need_node() { need_conda node nodejs=22; }
need_kubernetes() { need_conda kubernetes kubernetes-server kubernetes-client etcd kubernetes-helm traefik; }

# Bluesky's own PDS and AppView, with the stores that they need. Their SQLite binding is compiled
# against our Node's headers, because its prebuilt one comes from outside the registry.
need_atproto() {
  need_node
  need_conda atproto-stores postgresql redis-server
  need_npm atproto @atproto/dev-env@0.6.7
  local prefix="$TRICKBOOK_TOOLS/atproto"
  if [[ ! -e "$prefix/.compiled" ]]; then
    npm_config_nodedir="$TRICKBOOK_TOOLS/node" \
      npm rebuild --prefix "$prefix" --build-from-source better-sqlite3 >&2
    touch "$prefix/.compiled"
  fi
}

# Unpacked and not installed, because Debian's package would start a Prometheus server.
need_promtool() {
  local prefix="$TRICKBOOK_TOOLS/prometheus"
  if [[ ! -e "$prefix/.installed" ]]; then
    rm -rf "$prefix"
    mkdir -p "$prefix"
    ((EUID != 0)) || apt-get update -qq >&2
    (cd "$prefix" && apt-get download -qq prometheus && dpkg --extract ./*.deb . && rm ./*.deb) >&2
    touch "$prefix/.installed"
  fi
  PATH="$prefix/usr/bin:$PATH"
}
