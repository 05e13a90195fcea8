# shellcheck shell=sh
# Gives Cargo the user's settings about where crates come from, before a project's own install command.
if [ -f "$HOME/.cargo/config.toml" ]; then
  mkdir -p "$CARGO_HOME"
  awk '/^\[/ { kept = /^\[(source|registries|http|net)[].]/ } kept' "$HOME/.cargo/config.toml" >"$CARGO_HOME/config.toml"
fi
