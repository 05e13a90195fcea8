//! The table of tools. Its comments, and those of the tools' inputs, are what the client's model reads.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use tenon_engine::library::ListProjects;
use tenon_engine::{Code, Error, ErrorKind, Result};

use super::{Call, execution, projects};

enum Effect {
    /// Changes nothing of the user's.
    Reads,
    /// Makes projects, versions or files, and loses nothing.
    Adds,
    /// May replace or remove files.
    Changes,
}

/// Each entry names a function `async fn(&Call, Input) -> Result<impl Serialize>`.
macro_rules! tools {
    ($($(#[doc = $doc:literal])+ $effect:ident $module:ident::$name:ident($input:ty);)*) => {
        pub fn list() -> Vec<Tool> {
            vec![$(describe(stringify!($name), concat!($($doc),+), Effect::$effect).with_input_schema::<$input>()),*]
        }

        async fn dispatch(call: &Call<'_>, name: &str, arguments: Value) -> Result<Value> {
            match name {
                $(stringify!($name) => Ok(json!(Box::pin($module::$name(call, read(name, arguments)?)).await?)),)*
                _ => Err(Code::UnknownTool.error(format!("There is no tool {name:?}."), "List the tools.").with_kind(ErrorKind::NotFound)),
            }
        }
    };
}

tools! {
    /// Plan a project from a description, without building it. Gives `spec` for a team of AI agents, or
    /// `analysis` for any other program. Edit either and pass it to `generate`.
    Reads projects::plan(projects::Request);
    /// Turn an agent project's spec into files, with no model and no library. The same spec gives the same
    /// bytes. With neither `output` nor `zip`, the files' text is in the result.
    Adds projects::render(projects::Render);
    /// Plan, build, check and save a project, from a prompt, a spec or an analysis. A code project takes a
    /// model and several minutes. Gives the project's id, verdict, evidence and files.
    Adds projects::generate(projects::Generate);
    /// Change a project of the library as a prompt says, as a new version with its own verdict.
    Adds projects::refine(projects::Refine);
    /// Go on with a project whose run was cancelled or ran out of budget, or repair a failing one. Its
    /// files go to the `output` and `zip` that it had before, unless others are given.
    Adds projects::resume(projects::Resume);
    /// Answer the `questions` of a project, which keep it `unproven`. Put them to the user unless you know what they
    /// meant. Each answer binds like an example of theirs, and the code is made to follow it.
    Adds projects::answer(projects::Answers);
    /// Run the static checks (spec, references, syntax, security) on a spec or a folder. Nothing is run.
    Reads projects::validate(projects::Validate);
    /// Compute the verdict of a folder or a project of the library, with no model: build it, run its tests in
    /// a sandbox, and check that they notice broken code. With `base`, it judges a change: call it before you say
    /// that your edits work. For a project, the verdict is stored.
    Adds projects::verify(projects::Verify);
    /// Search the library of projects, or list it.
    Reads projects::search(ListProjects);
    /// Show a project of the library, with its plan and evidence, or one of its files.
    Reads projects::show(projects::Show);
    /// Write a project of the library to a folder, a ZIP, or both.
    Changes projects::export(projects::Export);
    /// List the frameworks, tools and providers that a spec can use, and give a spec's JSON Schema.
    Reads projects::catalog(tenon_engine::Empty);
    /// List a folder's files, without what .gitignore lists, build output, .git and .env files.
    Reads execution::list_files(execution::Folder);
    /// Read a text file of a folder, or some of its lines.
    Reads execution::read_file(execution::Read);
    /// Find the lines of a folder's files that match a regular expression.
    Reads execution::grep_files(execution::Grep);
    /// Create or replace a text file in a folder.
    Changes execution::write_file(execution::Write);
    /// Replace one piece of text in a file of a folder.
    Changes execution::edit_file(execution::Edit);
    /// Run a shell command in the sandbox, on a copy of a folder, with its dependencies installed and no
    /// network. The folder itself changes only with `keep`.
    Changes execution::run_command(execution::Run);
    /// Run a folder's tests in the sandbox, on a copy, and give the runner's report for each test.
    Reads execution::run_tests(execution::Folder);
    /// Do several actions in order on one copy of a folder, up to the first that fails: read, write, edit, list,
    /// search, run a command, or run a snippet of code. The folder itself changes only with `keep`.
    Changes execution::run_batch(execution::Batch);
}

/// The client hands each answer to its model, so secrets go out as markers and come back in as values.
pub async fn call(call: &Call<'_>, name: &str, arguments: JsonObject) -> Result<Value> {
    let mut arguments = arguments.into();
    call.engine.unmask_for_agent(&mut arguments);
    let mut answer = match dispatch(call, name, arguments).await {
        Err(error) if is_unknown(&error) => return Err(error),
        answer => answer.unwrap_or_else(|error| json!({ "error": error })),
    };
    call.engine.mask_for_agent(&mut answer);
    Ok(answer)
}

fn describe(name: &'static str, description: &'static str, effect: Effect) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(matches!(effect, Effect::Reads))
        .destructive(matches!(effect, Effect::Changes));
    Tool::new(name, description.trim(), JsonObject::new()).annotate(hints)
}

fn read<T: serde::de::DeserializeOwned>(tool: &str, arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|cause| {
        let message = format!("The arguments of {tool} are not valid: {cause}.");
        Code::BadRequest.error(message, "Correct that argument and call it again.")
    })
}

/// Whether the MCP tool does not exist. An unknown tool in a spec has the same code, as a fault of the input.
pub fn is_unknown(error: &Error) -> bool {
    error.code == Code::UnknownTool && error.kind == ErrorKind::NotFound
}
