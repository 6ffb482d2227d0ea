#!/bin/sh
# Runs the first canary that it finds. The plugin does not carry the program.
plugin=$(cd "$(dirname "$0")/.." && pwd)

for candidate in "$CANARY_BIN" "$plugin/bin/canary" "$(command -v canary)" \
  "$HOME/.local/bin/canary" /opt/homebrew/bin/canary /usr/local/bin/canary; do
  if [ -f "$candidate" ] && [ -x "$candidate" ]; then exec "$candidate" "$@"; fi
done

cat >&2 <<'TEXT'
The canary program was not found. It comes with Canon. In a checkout of Canon, run:
  npm install && npm link
or set CANARY_BIN to that checkout's bin/canary.js. Then restart Claude Code.
TEXT
exit 127
