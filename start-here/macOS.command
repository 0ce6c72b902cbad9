#!/bin/sh
# Installs Leywarden if need be, starts it and opens its page. With arguments, it runs that `leywarden` command.
download=$(cd "$(dirname "$0")/.." && pwd)
program="$HOME/Library/Application Support/leywarden-program"
. "$download/scripts/launch.sh"
