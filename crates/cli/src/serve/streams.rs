//! The WebSockets. Each has a task of its own, so a client that stops reading holds up only itself.

use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocketUpgrade, close_code};
use futures_util::{Stream, StreamExt as _, stream};
use serde::{Deserialize, Serialize};
use tenon_engine::Result;
use tenon_engine::runs::next_batch;
use tokio::time::timeout;

use super::Shared;
use super::failure::{Failure, Reply};
use super::routes::{Fields, Id, unreadable};

/// A client that takes nothing for this long is dropped. It can come back and ask for what it missed.
const STALL: Duration = Duration::from_secs(60);
/// Notices go in batches this far apart, since a flood of messages would stall a page.
const BATCH: Duration = Duration::from_millis(50);

type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

#[derive(Deserialize)]
pub struct After {
    #[serde(default)]
    after: u64,
}

/// One run's events, from the one after `after` to its end.
pub async fn run(State(server): State<Shared>, id: Id, query: Fields<After>, upgrade: Upgrade) -> Reply {
    let feed = server.engine.follow(&id.map_err(unreadable)?, query.map_err(unreadable)?.after).await?;
    send_all(
        upgrade,
        stream::try_unfold(feed, |mut feed| async { Ok(feed.next().await?.map(|event| (event, feed))) }),
    )
}

/// Everything that happens from now on, as the UI needs it.
pub async fn notices(State(server): State<Shared>, upgrade: Upgrade) -> Reply {
    let batches = stream::unfold(server.engine.subscribe(), |mut receiver| async {
        tokio::time::sleep(BATCH).await;
        Some((Ok(next_batch(&mut receiver).await?), receiver))
    });
    send_all(upgrade, batches)
}

fn send_all<T: Serialize + Send>(
    upgrade: Upgrade,
    items: impl Stream<Item = Result<T>> + Send + 'static,
) -> Reply {
    let upgrade =
        upgrade.map_err(|cause| Failure::bad_request(format!("This address is a WebSocket. {cause}.")))?;
    // Clients have nothing to say here.
    Ok(upgrade.max_message_size(1024).max_frame_size(1024).on_upgrade(|mut socket| async move {
        let mut items = std::pin::pin!(items);
        let (code, reason) = loop {
            let item = tokio::select! {
                item = items.next() => item,
                heard = socket.recv() => if matches!(heard, Some(Ok(_))) { continue } else { return },
            };
            let text = match item {
                Some(Ok(item)) => serde_json::json!(item).to_string(),
                Some(Err(error)) => break (close_code::ERROR, error.code.to_string()),
                None => break (close_code::NORMAL, String::new()),
            };
            if !matches!(timeout(STALL, socket.send(Message::text(text))).await, Ok(Ok(()))) {
                return;
            }
        };
        let farewell = async {
            socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await.ok()?;
            // Hanging up before the client answers could cost it the last messages.
            while socket.recv().await?.is_ok() {}
            Some(())
        };
        let _ = timeout(STALL, farewell).await;
    }))
}
