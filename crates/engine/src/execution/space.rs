//! How much of the disk workspaces and caches may take, and how long a step may.

use std::time::Duration;

use tenon_sandbox::Limits;

use crate::{Code, Result};

pub const MORE_DISK: &str =
    "Free some space, or raise the limit with TENON_DISK_LIMIT (--disk, for tenon exec).";

/// What the workspace of a check may hold.
pub fn disk_limit() -> Result<u64> {
    Ok(amount("TENON_DISK_LIMIT", "megabytes", 8192)? * Limits::MB)
}

/// What the package caches may hold.
pub fn cache_limit() -> Result<u64> {
    Ok(amount("TENON_CACHE_LIMIT", "megabytes", 10_240)? * Limits::MB)
}

/// How long one step of a check may take.
pub fn time_limit() -> Result<Duration> {
    amount("TENON_TIME_LIMIT", "seconds", 600).map(Duration::from_secs)
}

fn amount(variable: &str, unit: &str, usual: u64) -> Result<u64> {
    let Some(text) = std::env::var_os(variable).filter(|text| !text.is_empty()) else { return Ok(usual) };
    let given = text.to_str().and_then(|text| text.trim().parse::<u32>().ok()).filter(|&given| given > 0);
    given.map(u64::from).ok_or_else(|| {
        let message = format!("{variable} is {text:?}, which is not a number of {unit}.");
        Code::BadLimit
            .error(message, format!("Set it to a whole number above 0, such as {usual}, or unset it."))
    })
}
