//! A log of each run, for a bug report. It takes Tenon's own `tracing` events inside the span `run`, by its `id`.
//!
//! A log that cannot be written is given up, and never stops a run.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, Once};
use std::thread::{self, JoinHandle};

use tenon_core::text::head_and_tail;
use tracing::field::{Field, Visit};
use tracing::{Metadata, span};
use tracing_subscriber::Registry;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt as _};

use crate::Engine;
use crate::data_directory::{self, LOGS};
use crate::threads::locked;

const MAX_LINE_BYTES: usize = 4_000;
/// A log has two parts of at most this size. When the newer is full, it replaces the older.
const MAX_PART_BYTES: u64 = 1_000_000;
const MAX_LOGS: usize = 20;

/// Where each run's lines go, by its id.
static OPEN: Mutex<BTreeMap<String, Sender<String>>> = Mutex::new(BTreeMap::new());

/// Dropping this waits for the last line to be written.
pub(crate) struct DebugLog {
    run: String,
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Engine {
    /// Starts the run's log, or adds to it. Call this before making the span.
    ///
    /// `redact` runs on a thread of its own, so code may log while it holds a lock that `redact` takes.
    pub(crate) fn debug_log(&self, run: &str, redact: impl Fn(&str) -> String + Send + 'static) -> DebugLog {
        static SUBSCRIBE: Once = Once::new();
        // A program that embeds the engine may have a subscriber of its own, which then gets the events.
        SUBSCRIBE
            .call_once(|| drop(tracing::subscriber::set_global_default(Registry::default().with(Router))));
        let ((sender, lines), parts) = (mpsc::channel(), parts(self.home(), run));
        locked(&OPEN).insert(run.into(), sender);
        let writer = thread::Builder::new().spawn(move || write(&parts?, lines, redact)).ok();
        DebugLog { run: run.into(), writer }
    }
}

impl Drop for DebugLog {
    fn drop(&mut self) {
        locked(&OPEN).remove(&self.run);
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

/// The older and the newer part. An id can come from a restored library, so it is not trusted as a file name.
fn parts(home: &Path, run: &str) -> io::Result<[PathBuf; 2]> {
    if !run.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    Ok(["old", "log"].map(|extension| home.join(LOGS).join(format!("{run}.{extension}"))))
}

/// Empty if the run has none.
pub(crate) fn read(home: &Path, run: &str) -> String {
    let bytes: Vec<u8> = parts(home, run).into_iter().flatten().flat_map(fs::read).flatten().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(crate) fn delete(home: &Path, run: &str) {
    parts(home, run).into_iter().flatten().for_each(|part| drop(fs::remove_file(part)));
}

fn write(
    [older, newer]: &[PathBuf; 2],
    lines: Receiver<String>,
    redact: impl Fn(&str) -> String,
) -> io::Result<()> {
    let folder = newer.parent().unwrap_or(newer);
    fs::create_dir_all(folder)?;
    let mut file = append_privately(newer)?;
    delete_oldest(folder, newer)?;
    for line in lines {
        // Cutting or indenting first could leave a secret in a form that is not recognised.
        let line = head_and_tail(&redact(&line), MAX_LINE_BYTES).replace('\n', "\n    ") + "\n";
        if file.metadata()?.len() + line.len() as u64 > MAX_PART_BYTES {
            fs::rename(newer, older)?;
            file = append_privately(newer)?;
        }
        file.write_all(line.as_bytes())?;
    }
    Ok(())
}

fn append_privately(path: &Path) -> io::Result<fs::File> {
    if !path.exists() {
        data_directory::write(path, b"")?;
    }
    fs::File::options().append(true).open(path)
}

fn delete_oldest(folder: &Path, current: &Path) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut others: Vec<_> =
        paths.filter(|path| path != current && path.extension() == current.extension()).collect();
    others.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    for path in others.iter().skip(MAX_LOGS - 1) {
        let _ = (fs::remove_file(path), fs::remove_file(path.with_extension("old")));
    }
    Ok(())
}

struct Router;

/// Kept with a span `run`.
struct RunId(String);

impl Layer<Registry> for Router {
    /// Libraries' events are left out, since those of HTTP hold headers.
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> tracing::subscriber::Interest {
        use tracing::subscriber::Interest;
        if metadata.target().starts_with("tenon_") { Interest::always() } else { Interest::never() }
    }

    fn on_new_span(&self, attributes: &span::Attributes, id: &span::Id, context: Context<Registry>) {
        if let Some(span) = context.span(id).filter(|span| span.name() == "run") {
            attributes.record(&mut |field: &Field, value: &dyn fmt::Debug| {
                if field.name() == "id" {
                    span.extensions_mut().insert(RunId(format!("{value:?}")));
                }
            });
        }
    }

    fn on_event(&self, event: &tracing::Event, context: Context<Registry>) {
        let mut spans = context.event_scope(event).into_iter().flatten();
        let log = spans.find_map(|span| locked(&OPEN).get(&span.extensions().get::<RunId>()?.0).cloned());
        if let Some(log) = log {
            let mut line = Line(format!("{:.3} {}:", jiff::Timestamp::now(), event.metadata().target()));
            event.record(&mut line);
            let _ = log.send(line.0);
        }
    }
}

struct Line(String);

impl Visit for Line {
    /// Without escapes, for the sake of redaction.
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let _ = match field.name() {
            "message" => write!(self.0, " {value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(engine: &Engine, run: &str, events: impl FnOnce()) -> String {
        let open = engine.debug_log(run, |line| line.replace("pass\"word", "[hidden]"));
        tracing::info_span!("run", id = %run).in_scope(events);
        drop(open);
        read(engine.home(), run)
    }

    #[test]
    fn a_log_has_its_own_runs_events_redacted() {
        let home = tempfile::tempdir().unwrap();
        let engine = Engine::at(home.path());
        let outer = log(&engine, "outer", || {
            tracing::debug!(value = "pass\"word", "first");
            tracing::debug!(target: "hyper", "a header");
            assert!(log(&engine, "inner", || tracing::debug!("second")).ends_with(": second\n"));
        });
        assert!(outer.ends_with(": first value=[hidden]\n") && outer.lines().count() == 1, "{outer}");
        assert!(log(&engine, "outer", || tracing::debug!("resumed")).starts_with(&outer));
        assert_eq!(log(&engine, "../escape", || tracing::debug!("lost")), "");
    }

    #[test]
    fn logs_are_bounded_in_size_and_number() {
        let home = tempfile::tempdir().unwrap();
        let (engine, long) = (Engine::at(home.path()), "x".repeat(10_000));
        let text = log(&engine, "long", || (0..700).for_each(|number| tracing::debug!(number, "{long}")));
        assert!((MAX_PART_BYTES..=2 * MAX_PART_BYTES).contains(&(text.len() as u64)));
        assert!(text.ends_with("number=699\n"));

        let long_ago = std::time::SystemTime::UNIX_EPOCH;
        append_privately(&home.path().join("logs/long.log")).unwrap().set_modified(long_ago).unwrap();
        for number in 0..MAX_LOGS {
            log(&engine, &format!("run-{number}"), || tracing::debug!("one"));
        }
        assert_eq!(read(home.path(), "long"), "");
        assert_eq!(fs::read_dir(home.path().join(LOGS)).unwrap().count(), MAX_LOGS);
    }
}
