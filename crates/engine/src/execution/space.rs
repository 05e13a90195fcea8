//! How much of the disk workspaces and caches may take.

use tenon_sandbox::Limits;

use crate::{Code, Result};

/// What the workspace of a check may hold.
pub fn disk_limit() -> Result<u64> {
    megabytes("TENON_DISK_LIMIT", 8192)
}

/// What the package caches may hold.
pub fn cache_limit() -> Result<u64> {
    megabytes("TENON_CACHE_LIMIT", 10_240)
}

/// In bytes.
fn megabytes(variable: &str, usual: u64) -> Result<u64> {
    let Some(text) = std::env::var_os(variable).filter(|text| !text.is_empty()) else {
        return Ok(usual * Limits::MB);
    };
    let given = text.to_str().and_then(|text| text.trim().parse::<u32>().ok()).filter(|&given| given > 0);
    given.map(|given| u64::from(given) * Limits::MB).ok_or_else(|| {
        let message = format!("{variable} is {text:?}, which is not a number of megabytes.");
        Code::BadLimit
            .error(message, format!("Set it to a whole number above 0, such as {usual}, or unset it."))
    })
}
