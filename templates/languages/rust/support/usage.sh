# shellcheck shell=sh
# Comes before a line of the README, which has no network.
export CARGO_NET_OFFLINE=true
