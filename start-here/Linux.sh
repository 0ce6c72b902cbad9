#!/bin/sh
# Installs Leywarden if need be, starts it and opens its page. With arguments, it runs that `leywarden` command.
self=$(readlink -f "$0")
download=$(dirname "$(dirname "$self")")
program="${XDG_DATA_HOME:-$HOME/.local/share}/leywarden-program"

# A file manager gives it no terminal, in which to show its progress or a failure.
if [ $# = 0 ] && [ ! -t 1 ] && [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
  for terminal in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "xterm -e"; do
    command -v "${terminal% *}" >/dev/null && exec $terminal sh "$self" start
  done
fi
. "$download/scripts/launch.sh"
