//! Measures the disk space that a command on this machine takes.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;

use super::folder::Folder;
use super::usage::Tree;
use crate::disk::{Free, Gauge, Used};

#[derive(Clone)]
pub struct Disk {
    pub workspace: PathBuf,
    /// The shared cache, if the command may write it.
    pub cache: Option<PathBuf>,
    /// The user's own folders, of which only the disks' reserve is guarded.
    pub granted: Vec<PathBuf>,
    pub began: SystemTime,
    /// The command's first process, once it has started.
    pub process: Arc<OnceLock<u32>>,
}

impl Disk {
    fn count(&self, with_cache: bool) -> Used {
        let mut used = Used::default();
        let cache = self.cache.iter().filter(|_| with_cache).map(|cache| (cache, Some(self.began)));
        for (path, since) in cache.chain([(&self.workspace, None)]) {
            match Folder::at(path) {
                Ok(folder) => folder.count(&mut used, since),
                Err(_) => used.partial = true,
            }
        }
        if let Some(&id) = self.process.get() {
            Tree::new(id).count_deleted_files(&mut used);
        }
        used
    }
}

#[async_trait]
impl Gauge for Disk {
    const PAUSE: Duration = Duration::from_millis(20);

    async fn free(&self) -> Option<Vec<Free>> {
        let folders = [&self.workspace].into_iter().chain(&self.cache).chain(&self.granted);
        Some(folders.map(|folder| Free::at(folder)).collect())
    }

    async fn used(&self, with_cache: bool) -> Used {
        let disk = self.clone();
        let counted = tokio::task::spawn_blocking(move || disk.count(with_cache)).await;
        counted.unwrap_or(Used { bytes: 0, partial: true })
    }
}
