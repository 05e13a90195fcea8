//! Every operation, with who may call it.

use serde_json::Value;

use super::schemas::Generators;
use super::{Operation, access, parse};
use crate::events::Event;
use crate::execution::*;
use crate::library::*;
use crate::models::*;
use crate::planning::*;
use crate::runs::*;
use crate::verify::{CancelVerify, Verification, Verify};
use crate::{Empty, Error};

/// Each row names a method `async fn(&self, Request) -> Result<Reply>` of `Engine`,
/// and after `=>` the rule in [`access`] that a remote caller's request must pass.
macro_rules! operations {
    ($($name:ident($request:ty) -> $reply:ty => $rule:ident;)*) => {
        pub(super) const OPERATIONS: &[Operation] = &[$(Operation {
            name: stringify!($name),
            call: |engine, request| Box::pin(async move {
                let request: $request = parse(stringify!($name), request)?;
                engine.caller().check(access::$rule, &request)?;
                let reply: $reply = engine.$name(request).await?;
                serde_json::to_value(reply).map_err(Error::internal)
            }),
            declare: |types| [types.add::<$request>(), types.add::<$reply>()],
            schemas: Generators::pair::<$request, $reply>,
        }),*];
    };
}

operations! {
    // planning
    catalog(Empty) -> Catalog => anyone;
    spec_schema(Empty) -> Value => anyone;
    detect(Detect) -> Detection => anyone;
    check_spec(CheckSpec) -> SpecCheck => anyone;
    render(RenderSpec) -> Preview => anyone;
    // runs
    read_attachment(Attachment) -> Attachment => anyone;
    start_run(StartRun) -> RunInfo => start_run;
    resume_run(ResumeRun) -> RunInfo => resume_run;
    answer_questions(AnswerQuestions) -> RunInfo => answer_questions;
    cancel_run(RunId) -> Empty => anyone;
    guide_run(GuideRun) -> RunInfo => anyone;
    get_run(RunId) -> RunInfo => anyone;
    list_runs(ListRuns) -> Vec<RunInfo> => anyone;
    run_events(RunEvents) -> Vec<Event> => anyone;
    run_files(RunId) -> Vec<DraftFile> => anyone;
    plan(StartRun) -> Plan => start_run;
    plan_diagram(Plan) -> String => anyone;
    amend_test(AmendTest) -> Project => anyone;
    // verify
    verify(Verify) -> Verification => verify;
    cancel_verify(CancelVerify) -> Empty => anyone;
    // library
    list_projects(ListProjects) -> ProjectPage => anyone;
    library_overview(Empty) -> LibraryOverview => anyone;
    get_project(WhichVersion) -> Project => anyone;
    read_file(ReadFile) -> FileContents => anyone;
    edit_files(EditFiles) -> Project => anyone;
    list_versions(ListVersions) -> Vec<Version> => anyone;
    compare_versions(CompareVersions) -> Comparison => anyone;
    version_patch(CompareVersions) -> String => anyone;
    restore_version(RestoreVersion) -> Project => anyone;
    rerender_project(WhichProject) -> Updated => anyone;
    update_project(UpdateProject) -> ProjectSummary => anyone;
    duplicate_project(DuplicateProject) -> Project => anyone;
    trash_project(WhichProject) -> ProjectSummary => anyone;
    untrash_project(WhichProject) -> ProjectSummary => anyone;
    empty_trash(EmptyTrash) -> EmptiedTrash => anyone;
    import_zip(ImportZip) -> Imported => anyone;
    export_project(ExportProject) -> Exported => anyone;
    download_project(WhichVersion) -> Download => anyone;
    version_conflicts(WhichVersion) -> Vec<Conflict> => anyone;
    pull_project(PullProject) -> Updated => anyone;
    check_library(Empty) -> LibraryReport => anyone;
    // models
    get_settings(Empty) -> Settings => anyone;
    set_settings(ChangeSettings) -> Settings => set_settings;
    list_connections(Empty) -> Vec<ConnectionStatus> => anyone;
    set_key(SetKey) -> ConnectionStatus => anyone;
    delete_key(WhichConnection) -> ConnectionStatus => anyone;
    test_connection(WhichConnection) -> ConnectionTest => anyone;
    list_models(WhichConnection) -> Vec<ModelListing> => anyone;
    current_model(WhichModel) -> Option<CurrentModel> => anyone;
    suggest_model(Empty) -> Suggestion => anyone;
    pull_model(PullModel) -> Empty => anyone;
    cancel_pull(PullModel) -> Empty => anyone;
    // execution
    doctor(Empty) -> Doctor => anyone;
    readiness(CheckReadiness) -> Readiness => anyone;
    languages(Empty) -> Vec<LanguageName> => anyone;
    start_program(StartProgram) -> ProgramStarted => start_program;
    program_input(ProgramInput) -> Empty => anyone;
    stop_program(ProgramSession) -> Empty => anyone;
}
