//! Finds an image on the engine, or pulls it.

use std::collections::HashMap;

use bollard::errors::Error::DockerResponseServerError;
use bollard::query_parameters::CreateImageOptionsBuilder;
use futures_util::StreamExt as _;

use super::{Docker, explain, lost};
use crate::{Error, Progress, Result};

impl Docker {
    pub async fn has_image(&self, image: &str) -> Result<bool> {
        match self.client.inspect_image(image).await {
            Ok(_) => Ok(true),
            Err(DockerResponseServerError { .. }) => Ok(false),
            Err(cause) => Err(lost(cause)),
        }
    }

    /// Makes sure that the engine has the image, and gives the image's `PATH`.
    pub(super) async fn obtain(&self, image: &str, progress: Progress<'_>) -> Result<String> {
        if !self.has_image(image).await? {
            self.pull(image, progress).await?;
        }
        let variables =
            self.client.inspect_image(image).await.map_err(lost)?.config.and_then(|config| config.env);
        let path = variables.iter().flatten().find_map(|variable| variable.strip_prefix("PATH="));
        Ok(path.unwrap_or("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin").into())
    }

    async fn pull(&self, image: &str, progress: Progress<'_>) -> Result<()> {
        // With no tag, the engine would pull every one.
        let tagged = image.rsplit('/').next().is_some_and(|name| name.contains(':'));
        let name = if tagged { image.to_owned() } else { format!("{image}:latest") };
        let mut events = self.client.create_image(
            Some(CreateImageOptionsBuilder::new().from_image(&name).build()),
            None,
            None,
        );
        let mut layers = HashMap::new();
        progress("pulling", 0, None);
        while let Some(event) = events.next().await {
            let event = event.map_err(|cause| Error::Image { image: image.into(), cause: explain(cause) })?;
            let (Some(layer), Some(status)) = (event.id, event.status) else { continue };
            let bytes = |count: Option<i64>| count.unwrap_or(0).unsigned_abs();
            match (status.as_str(), event.progress_detail) {
                ("Downloading", Some(detail)) => {
                    _ = layers.insert(layer, (bytes(detail.current), bytes(detail.total)))
                }
                ("Download complete", _) => {
                    _ = layers.entry(layer).and_modify(|(done, total)| *done = *total)
                }
                _ => continue,
            }
            let (done, total) = layers.values().fold((0, 0), |sum, layer| (sum.0 + layer.0, sum.1 + layer.1));
            progress("pulling", done, Some(total).filter(|&total| total > 0));
        }
        let total = layers.values().map(|layer| layer.1).sum();
        progress("done", total, Some(total));
        Ok(())
    }
}
