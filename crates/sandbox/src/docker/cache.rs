//! The volumes that hold packages, one for each image and user.
//!
//! A volume's name ends in the time at which it was made. Making a later one retires it, and the engine refuses
//! to remove it for as long as any container has it.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use bollard::models::VolumeCreateRequest;
use bollard::query_parameters::{ListVolumesOptionsBuilder, RemoveVolumeOptions};

use super::{Docker, lost, user};
use crate::{CACHE_KEPT, Result};

const PREFIX: &str = "tenon-cache-";

#[derive(Clone, PartialEq, Eq)]
pub struct CacheVolume {
    cache: String,
    /// In seconds since 1970, or 0 for a name that does not say.
    made: u64,
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

impl CacheVolume {
    /// The volume that a new workspace uses. Those that are retired or old are removed on the way.
    pub async fn current(docker: &Docker, cache: &str) -> Result<Self> {
        let filters = HashMap::from([("name", vec![PREFIX])]);
        let options = ListVolumesOptionsBuilder::new().filters(&filters).build();
        let listed =
            docker.client.list_volumes(Some(options)).await.map_err(lost)?.volumes.unwrap_or_default();
        let all: Vec<_> = listed.iter().filter_map(|volume| Self::parse(&volume.name)).collect();
        let mut current = Self { cache: cache.into(), made: now() };
        for volume in &all {
            let is_retired = all.iter().any(|other| other.cache == volume.cache && other.made > volume.made);
            if is_retired || now().saturating_sub(volume.made) > CACHE_KEPT.as_secs() {
                let _ = docker.client.remove_volume(&volume.name(), None::<RemoveVolumeOptions>).await;
            } else if volume.cache == cache {
                current = volume.clone();
            }
        }
        Ok(current)
    }

    /// None for a volume that is not this user's.
    fn parse(name: &str) -> Option<Self> {
        let mut parts = name.strip_prefix(PREFIX)?.split('-');
        let (cache, _user, made) = (parts.next()?, parts.next()?, parts.next().unwrap_or("0"));
        Some(Self { cache: cache.into(), made: made.parse().ok()? }).filter(|volume| volume.name() == name)
    }

    pub fn name(&self) -> String {
        let made = if self.made == 0 { String::new() } else { format!("-{}", self.made) };
        format!("{PREFIX}{}-{}{made}", self.cache, user())
    }

    pub async fn retire(&self, docker: &Docker) {
        let next = Self { cache: self.cache.clone(), made: now().max(self.made + 1) };
        // If this fails, the next install tries again.
        let _ = docker
            .client
            .create_volume(VolumeCreateRequest { name: Some(next.name()), ..Default::default() })
            .await;
    }
}
