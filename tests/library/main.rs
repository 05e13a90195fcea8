//! The library, through the command line: versions, search, import, export, and what it survives.

mod browsing;
mod disks;
mod exports;
mod fixture;
mod format_1;
mod imports;
mod killer;
mod kills;
mod merges;
mod round_trip;
mod sharing;
mod upkeep;
mod versions;
mod zips;
