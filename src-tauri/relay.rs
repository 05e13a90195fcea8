//! What the shell tells the page without being asked.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager as _, State};
use tauri_plugin_notification::NotificationExt as _;
use tenon_engine::runs::{Event, EventKind, Notice, RunState, next_batch};
use tenon_engine::{Caller, Engine};

/// Notices cross in batches this far apart, since a flood of messages would stall the page.
const BATCH: Duration = Duration::from_millis(50);

/// The `Signal` of `ui/src/backend/host.ts`.
#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Signal {
    Notices { notices: Vec<Notice> },
    Command { id: String },
    Drag { over: bool },
    Drop,
}

#[derive(Default)]
pub struct Page(Mutex<Option<Channel<Signal>>>);

/// The page calls this each time that it loads.
#[tauri::command]
pub fn listen(page: State<'_, Page>, channel: Channel<Signal>) {
    *page.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(channel);
}

pub fn send(app: &AppHandle, signal: Signal) {
    let channel = app.state::<Page>().0.lock().unwrap_or_else(PoisonError::into_inner).clone();
    // Sending fails only when the page has gone, and the next one asks for everything afresh.
    let _ = channel.map(|channel| channel.send(signal));
}

pub async fn forward_notices(app: AppHandle) {
    let mut receiver = app.state::<Engine>().subscribe();
    while let Some(notices) = next_batch(&mut receiver).await {
        for notice in &notices {
            if let Notice::Run { event: event @ Event { kind: EventKind::Ended { .. }, .. } } = notice {
                tokio::spawn(announce(app.clone(), event.clone()));
            }
        }
        send(&app, Signal::Notices { notices });
        tokio::time::sleep(BATCH).await;
    }
}

/// Tells a user who is in another application that a run has ended.
async fn announce(app: AppHandle, event: Event) {
    let EventKind::Ended { state, verdict, error } = event.kind else { return };
    if app.get_webview_window(crate::WINDOW).is_some_and(|window| window.is_focused().unwrap_or(false)) {
        return;
    }
    // The body is fixed text because some desktops read it as markup; a title never is.
    let body = match (error, verdict) {
        (Some(_), _) => "The run stopped. Open Tenon to see why and to resume it.".into(),
        (None, Some(verdict)) => format!("The run is done: {}.", verdict.as_str()),
        (None, None) if state == RunState::Done => "There is a reply to your request.".into(),
        (None, None) => "The plan is ready for your review.".into(),
    };
    let run =
        app.state::<Engine>().call(Caller::Local, "get_run", serde_json::json!({ "id": event.run })).await;
    let title = run.as_ref().ok().and_then(|run| run["title"].as_str()).unwrap_or("Tenon");
    // A desktop with no notification service shows nothing; the window still shows the result.
    let _ = app.notification().builder().title(title).body(body).show();
}
