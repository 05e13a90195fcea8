//! The library, through the command line: versions, search, import, export, and what it survives.

mod browsing;
mod conflicts;
mod damage;
mod disks;
mod exports;
mod fixture;
mod formats;
mod imports;
mod killer;
mod kills;
mod links;
mod merges;
mod privacy;
mod rerender;
mod round_trip;
mod sharing;
mod upkeep;
mod versions;
mod zips;
