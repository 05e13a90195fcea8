# shellcheck shell=sh
# Comes before a line of the README, which has no network.
export GOPROXY=off
