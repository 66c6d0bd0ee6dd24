# What the hub sends to `sh` on another machine. It finds Node, and runs $bootstrap with it.
# $known_node, $build and $bootstrap have been set. Nothing here may read standard input, which is the bootstrap's.
say() { printf '\nsennit-says %s\n' "$1"; }
is_usable() {
  [ -x "$1" ] && "$1" -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' </dev/null >/dev/null 2>&1
}
# A login over ssh has a bare PATH, and version managers are set up only for an interactive shell.
of_login_shell() { "${SHELL:-sh}" -lic 'command -v node' </dev/null 2>/dev/null | grep '^/.*/node$' | tail -n 1; }

find_node() {
  for node in "$known_node" "$(command -v node)"; do is_usable "$node" && return; done
  for node in "$(of_login_shell)" /opt/homebrew/bin/node /usr/local/bin/node "$HOME"/.local/bin/node \
    "$HOME"/.volta/bin/node "$HOME"/.nvm/versions/node/*/bin/node "$HOME"/.local/share/mise/installs/node/*/bin/node \
    "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node "$HOME"/.asdf/installs/nodejs/*/bin/node; do
    is_usable "$node" && return
  done
  return 1
}

if ! find_node; then
  say '{"failure":"It has no Node 22 or later.","hint":"Install Node 22 there, for the user that ssh logs in as."}'
  exit 1
fi
exec "$node" -e "$bootstrap" "$build"
