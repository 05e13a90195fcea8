# shellcheck shell=bash
# The agents suite renders under other clocks and locales; the render benchmark reads peak memory from GNU time.
packages faketime locales time tzdata
