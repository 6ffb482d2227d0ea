#!/bin/sh
# Runs the first canon that it finds. The plugin does not carry the program.
plugin=$(cd "$(dirname "$0")/.." && pwd)

for candidate in "$CANON_BIN" "$plugin/bin/canon" "$(command -v canon)" \
  "$HOME/.local/bin/canon" /opt/homebrew/bin/canon /usr/local/bin/canon; do
  if [ -f "$candidate" ] && [ -x "$candidate" ]; then exec "$candidate" "$@"; fi
done

cat >&2 <<'TEXT'
The canon program was not found. In a checkout of Canon, run:
  npm install && npm link
or set CANON_BIN to that checkout's bin/canon.js. Then restart Claude Code.
TEXT
exit 127
