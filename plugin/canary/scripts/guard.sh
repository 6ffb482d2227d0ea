#!/bin/sh
# Claude Code lets a call through when its hook fails, so this answers for guard.mjs whenever that cannot run.
call=$(command -p cat)
printf '%s' "$call" | node "${0%/*}/guard.mjs"
verdict=$?
case $verdict in 0 | 2) exit $verdict ;; esac

# With no JSON reader it goes by names alone, and so refuses all that guard.mjs would, and the desk's reads too.
PATH=$(command -p getconf PATH)
folder=$(printf '%s\n' "$call" | grep -o '"cwd": *"[^"]*/desk["/]')
socket=${CANARY_SOCKET##*/}
# A line that is continued, then JSON's line breaks and tabs, then the shell's quotes.
spoken=$(printf '%s\n' "${call#*\"tool_input\"}" | sed -e 's/\\\\\\n//g' -e 's/\\\\//g' -e 's/\\[nt]/ /g' -e "s/[\\\\\"']//g")
printf '%s\n' "$folder" "${spoken:-canary}" | grep -qiwF -e canary -e canary_bin -e desk -e launch.sh -e "${socket:-desk}"
[ $? -eq 1 ] && exit 0
echo "The canary plugin's hook needs Node 20 or later on the PATH. Until then it refuses every call that names the desk." >&2
exit 2
