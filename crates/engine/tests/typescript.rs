//! The window's TypeScript types are those of this engine.

use std::fs;
use std::path::Path;

#[test]
fn the_windows_types_are_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/backend/types.ts");
    let current = tenon_engine::api::typescript();
    if std::env::var_os("TENON_UPDATE_TYPES").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    assert!(stored == current, "ui/src/backend/types.ts is stale; run scripts/generate");
}
