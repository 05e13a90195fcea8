//! What the engine tells its listeners.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::TestReport;
use tenon_core::spec::Repair;
use ts_rs::TS;

use crate::{Error, Verdict};

/// Something that happened in this engine.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Notice {
    Run {
        event: Event,
    },
    /// A project, a version, a run's state or a setting changed, in this process or another.
    LibraryChanged,
    /// A model or an image is being fetched.
    Download {
        name: String,
        status: String,
        done: u64,
        total: Option<u64>,
    },
    /// A program that the user started printed something.
    Console {
        session: String,
        text: String,
    },
    /// That program ended.
    ConsoleClosed {
        session: String,
        status: Option<i32>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "RunEvent")]
pub struct Event {
    pub run: String,
    /// Counts a run's stored events from 1. A `delta` is not stored, and repeats the number before it.
    pub seq: u64,
    /// Milliseconds since 1970.
    pub at: i64,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    /// For the user, who asked to review the plan.
    Waiting,
    Stopped,
    Done,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    Plan,
    Render,
    Install,
    WriteTests,
    WriteCode,
    Test,
    Repair,
    /// Independent drafts are written, and run beside the code.
    Compare,
    Review,
    Check,
    Save,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A stage began, which ends the one before it. Rounds of testing and repair count from 1.
    Stage {
        stage: Stage,
        round: Option<u32>,
    },
    /// Something that the user should know, as a sentence.
    Note {
        text: String,
    },
    /// The plan stands. `repairs` is what the normaliser changed; `unmet` is what the plan leaves out.
    Planned {
        repairs: Vec<Repair>,
        unmet: Vec<String>,
    },
    CallStarted {
        role: String,
        model: String,
    },
    /// More of the current call's reply.
    Delta {
        text: String,
    },
    /// The current call failed and will be made again after this wait. Its text so far is void.
    Waiting {
        seconds: f64,
        reason: String,
    },
    /// `usd` is null where the price is unknown.
    CallFinished {
        role: String,
        input_tokens: u64,
        output_tokens: u64,
        usd: Option<f64>,
    },
    /// These files of the run's draft changed.
    Files {
        paths: Vec<String>,
        reason: String,
    },
    Tests {
        report: TestReport,
    },
    /// The last event until the run is resumed. `error` says why a `stopped` run stopped.
    Ended {
        state: RunState,
        verdict: Option<Verdict>,
        error: Option<Error>,
    },
}
