# Sourced by scripts/start and scripts/test. Written for bash 3.2, which macOS ships.
# Everything goes into .venv and .tools in the checkout.

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
VENV=$ROOT/.venv
TOOLS=$ROOT/.tools
export PATH="$PATH:$TOOLS/bin"

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }
has_redis() { has valkey-server || has redis-server; }

# MLX has no build for an Intel Python, which a Mac may be running through Rosetta.
suits() {
  "$1" -I -c 'import platform, sys
sys.exit(sys.version_info < (3, 11) or (sys.platform == "darwin" and platform.machine() != "arm64"))' 2>/dev/null
}

# The newest Python comes last, because libraries take months to publish builds for it.
find_python() {
  local name
  for name in python3.12 python3.13 python3.11 python3 python3.14 /opt/homebrew/bin/python3; do
    if has "$name" && suits "$name"; then
      "$name" -I -c 'import sys; print(sys.executable)'
      return
    fi
  done
  fail "voicebooth needs Python 3.11 or later, built for Apple silicon on a Mac. Install it from python.org."
}

find_uv() {
  local uv
  for uv in uv "$TOOLS/uv/bin/uv"; do
    case $("$uv" pip install --help 2>/dev/null) in *--group*) echo "$uv"; return ;; esac
  done
  say "Installing uv into $TOOLS..."
  if "$1" -I -m venv --clear "$TOOLS/uv" >/dev/null 2>&1; then
    "$TOOLS/uv/bin/python" -I -m pip install --quiet --disable-pip-version-check uv >&2
  else # Debian and Ubuntu leave venv out of their Python
    curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$TOOLS/uv/bin" sh >&2
  fi || fail "uv could not be installed. Check the connection, or install uv yourself, and try again."
  echo "$uv"
}

# install_packages [GROUP...]: adds the app and those dependency groups, and removes nothing.
# A stamp for each lets later runs start at once, with no network.
install_packages() {
  local stamp group python uv missing=
  stamp="$(cksum <"$ROOT/pyproject.toml") $ROOT"
  suits "$VENV/bin/python" || missing=environment
  for group in app "$@"; do
    [ "$(cat "$VENV/installed-$group" 2>/dev/null)" = "$stamp" ] || missing=${missing:-packages}
  done
  [ -n "$missing" ] || return 0

  python=$(find_python) || exit 1
  uv=$(find_uv "$python") || exit 1
  # A moved checkout's commands still point at its old place.
  if [ "$missing" = environment ] || { [ -f "$VENV/installed-app" ] && ! grep -qF "$VENV/" "$VENV/bin/voicebooth"; }; then
    rm -rf "$VENV"
    "$uv" venv --quiet --python "$python" "$VENV"
  fi
  say "Installing voicebooth's packages. The first time takes a few minutes."
  (cd "$ROOT" && "$uv" pip install --python "$VENV/bin/python" --compile-bytecode --editable . ${1+"${@/#/--group=}"}) ||
    fail "The packages could not be installed. The reason is above."
  for group in app "$@"; do
    printf '%s\n' "$stamp" >"$VENV/installed-$group"
  done
}
