# Sourced by the other scripts, with $root set to the checkout.

python="$root/.venv/bin/python"

fail() {
  echo "$*" >&2
  exit 1
}

is_new_enough() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

make_venv() {
  for base in python3 python3.14 python3.13 python3.12 python3.11 python ""; do
    [ -n "$base" ] || fail "Leywarden needs Python 3.11 or later, and found $(python3 --version 2>/dev/null || echo none). Get it from python.org."
    is_new_enough "$base" && break
  done
  "$base" -c 'import venv, ensurepip' 2>/dev/null ||
    fail "This Python lacks its venv module. On Debian or Ubuntu, run: sudo apt install python3-venv"
  "$base" -m venv --clear "$root/.venv"
}

# Installs the checkout with the extras in $1, unless that was done for this pyproject.toml in this folder.
install_package() {
  is_new_enough "$python" || make_venv
  stamp="$root/.venv/installed$1"
  wanted="$root $(cksum <"$root/pyproject.toml")"
  [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  echo "Installing Leywarden's libraries into $root/.venv ..." >&2
  "$python" -c 'import pip' 2>/dev/null || "$python" -m ensurepip >&2
  "$python" -m pip install --quiet --disable-pip-version-check --editable "$root$1" >&2 ||
    fail "The installation failed for the reason above. It needs the internet; run this again to retry."
  printf '%s\n' "$wanted" >"$stamp"
}

install_for_tests() {
  node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null ||
    fail "The tests need Node 20 or later, and found $(node --version 2>/dev/null || echo none)."
  install_package "[test]"
  [ "$root/node_modules/.package-lock.json" -nt "$root/package-lock.json" ] || (cd "$root" && npm ci --no-audit --no-fund >&2)
}
