# Sourced by the launchers for macOS and Linux, with $download and $program set. It finds a Python for launch.py.

is_fit() {
  "$1" -c 'import sys, venv, ensurepip, sqlite3; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

fetch() {
  if command -v curl >/dev/null; then curl -LsSf "$1"; else wget -qO- "$1"; fi
}

launch() {
  for name in python3.13 python3.12 python3.11 python3.14 python3; do
    python=$(command -v "$name") || continue
    # On a Mac this one is too old, and running it offers to install the developer tools.
    [ "$(uname)$python" != Darwin/usr/bin/python3 ] && is_fit "$python" || continue
    "$python" "$download/scripts/launch.py" "$program" "$@"
    return
  done
  # uv fetches a Python. Both stay in the program's folder, and change nothing else on this computer.
  if [ ! -x "$program/uv/uv" ]; then
    echo "Fetching Python, which Leywarden needs ..."
    fetch https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$program/uv" sh
  fi
  if [ ! -x "$program/uv/uv" ]; then
    echo "That failed. Check the internet connection, or install Python from python.org, and try again."
    return 1
  fi
  UV_PYTHON_INSTALL_DIR="$program/python" "$program/uv/uv" run --no-project --no-cache --python 3.13 \
    python "$download/scripts/launch.py" "$program" "$@"
}

launch "$@" && exit
# Its window would close before the reason could be read.
[ ! -t 0 ] || { printf '\nPress Enter to close this window. ' && read -r _; }
exit 1
