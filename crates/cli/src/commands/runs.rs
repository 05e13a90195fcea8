//! `new`, `plan`, `refine`, `resume`, `answer`, `guide`, `cancel` and `amend`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Subcommand, ValueEnum};
use serde_json::json;
use tenon_engine::library::WhichVersion;
use tenon_engine::runs::{
    AmendTest, Answer, AnswerQuestions, GuideRun, Plan, ResumeRun, RunId, RunInfo, RunOutcome, RunState,
    StartRun,
};
use tenon_engine::{Engine, Error, LocalPath, ProjectPath, Result};

use super::library;
use super::run_options::{Building, Checking, ModelOptions, Planning, Prompt, options};
use crate::options::Destination;
use crate::output::{self, Output};
use crate::progress::Follower;
use crate::{questions, wizard};

#[derive(Subcommand)]
pub enum Command {
    /// Plan, build, check and save a project
    ///
    /// On a terminal, with no prompt and no plan, it asks a few questions first.
    #[command(after_help = "Examples:
  tenon new \"A LangGraph team where one agent researches a topic and another writes a brief\" --no-llm -o brief
  tenon new \"A Go tool that finds duplicate files\" --model anthropic/claude-sonnet-5-5 --budget 1 --zip tool.zip
  tenon new --plan edited.json -o project")]
    New {
        #[command(flatten)]
        prompt: Prompt,
        /// Build this spec or analysis, as `tenon plan` printed it and you edited it
        #[arg(long, value_name = "FILE", conflicts_with_all = ["kind", "framework", "language"])]
        plan: Option<PathBuf>,
        #[command(flatten)]
        planning: Planning,
        #[command(flatten)]
        building: Building,
        #[command(flatten)]
        means: ModelOptions,
        #[command(flatten)]
        destination: Destination,
    },
    /// Print the plan for a prompt: an agent project's spec, or a code project's analysis
    #[command(after_help = "Examples:
  tenon plan \"A CrewAI team that summarises PDFs\" --no-llm > spec.json
  tenon plan \"A CrewAI team that summarises PDFs\" --no-llm --format mermaid")]
    Plan {
        #[command(flatten)]
        prompt: Prompt,
        /// How to print it
        #[arg(long, value_enum, default_value_t = Format::Json)]
        format: Format,
        #[command(flatten)]
        planning: Planning,
        #[command(flatten)]
        means: ModelOptions,
    },
    /// Change a project or a folder, or ask a question about it
    #[command(
        after_help = "A folder is taken with your uncommitted work, and gets the change unless that is failing.

Examples:
  tenon refine . \"Dates before 1970 are shown a day late\"
  tenon refine notes \"Add a search command\" --only 'src/**'"
    )]
    Refine {
        /// A project's id, the start of it or its name; or else a folder
        #[arg(value_name = "ID|DIR")]
        target: PathBuf,
        #[command(flatten)]
        prompt: Prompt,
        /// Let only this path, or the files that match this glob, change (repeatable)
        #[arg(long, value_name = "GLOB")]
        only: Vec<String>,
        #[command(flatten)]
        building: Building,
        #[command(flatten)]
        means: ModelOptions,
        #[command(flatten)]
        destination: Destination,
    },
    /// Go on with a stopped run, or with the repair of a failing project
    ///
    /// The run keeps its options, -o and --zip among them, unless you give them again. Limits count from here on.
    #[command(after_help = "Examples:\n  tenon resume notes\n  tenon resume notes --budget 5 -o elsewhere")]
    Resume {
        /// The project's id, the start of it, or its name
        id: String,
        /// Tell the agents this, as `tenon guide` does
        #[arg(long, value_name = "TEXT")]
        guidance: Option<String>,
        #[command(flatten)]
        checking: Checking,
        #[command(flatten)]
        means: ModelOptions,
        #[command(flatten)]
        destination: Destination,
    },
    /// Answer a question that a run asked, and go on from there
    ///
    /// The answer binds like an example of yours. The run keeps its options, as with `resume`.
    #[command(after_help = "Examples:\n  tenon answer parity Q1 True\n  tenon answer parity Q2 \"an error\"")]
    Answer {
        /// The project's id, the start of it, or its name
        id: String,
        /// The question's id, such as Q1
        question: String,
        /// One of its options, another value as code writes it, or "any" if the result does not matter
        #[arg(allow_hyphen_values = true)]
        answer: String,
        #[command(flatten)]
        checking: Checking,
        #[command(flatten)]
        means: ModelOptions,
        #[command(flatten)]
        destination: Destination,
    },
    /// Add a word of guidance to a run that is under way, or that you will resume
    #[command(after_help = "Example:\n  tenon guide notes \"Keep the dates in UTC\"")]
    Guide {
        /// The project's id, the start of it, or its name
        id: String,
        /// What the agents should know
        text: String,
    },
    /// Stop a project's run, in whichever process it is. Finished work is kept
    #[command(after_help = "Example:\n  tenon cancel notes")]
    Cancel {
        /// The project's id, the start of it, or its name
        id: String,
    },
    /// Replace a locked test file, and record that in the project's receipt
    #[command(
        after_help = "Example:\n  tenon amend notes tests/test_notes.py --from fixed.py --reason \"It expected the wrong order\""
    )]
    Amend {
        /// The project's id, the start of it, or its name
        id: String,
        /// The test file's path in the project
        path: String,
        /// The file as you amended it
        #[arg(long, value_name = "FILE")]
        from: PathBuf,
        /// Why the test was wrong
        #[arg(long)]
        reason: String,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// What `tenon new --plan` reads
    Json,
    /// A flowchart of the tasks, or of the files
    Mermaid,
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    let mut follower = Follower::new(engine, out);
    let (run, destination) = match command {
        Command::New { prompt, plan, planning, building, means, mut destination } => {
            let is_open = !prompt.is_given() && plan.is_none();
            let mut request = prompt.request(engine, options(planning, building, means)).await?;
            if is_open && wizard::can_ask(out) {
                wizard::ask(engine, out, &mut request, &mut destination).await?;
            }
            if let Some(file) = plan {
                request.plan = Some(engine.read_plan(LocalPath::new(file)).await?);
            }
            library::check(engine, None, &destination).await?;
            request.destination = (&destination).into();
            (engine.start_run(request).await?, destination)
        }
        Command::Refine { target, prompt, only, building, means, destination } => {
            let request = prompt.request(engine, options(Planning::default(), building, means)).await?;
            let request = StartRun { only, destination: (&destination).into(), ..request };
            let request = match engine.means_folder(&target).await? {
                true => engine.in_folder(LocalPath::new(target), request).await?,
                false => StartRun { project: Some(target.to_string_lossy().into()), ..request },
            };
            let destination = request.destination.clone().into();
            library::check(engine, request.project.as_deref(), &destination).await?;
            (engine.start_run(request).await?, destination)
        }
        Command::Guide { id, text } => {
            out.result(&engine.guide_run(GuideRun { id, text }).await?, |run| match run.state {
                RunState::Running => format!("The run of {} follows it from its next call on.", run.title),
                _ => format!("Noted. `tenon resume {}` goes on with it.", run.project),
            });
            return Ok(ExitCode::SUCCESS);
        }
        Command::Resume { id, guidance, checking, means, destination } => {
            let (options, to) = (options(Planning::default(), checking.into(), means), (&destination).into());
            let destination = or_remembered(engine, &id, &destination).await?;
            let request = ResumeRun { id, plan: None, guidance, options, destination: to };
            (engine.resume_run(request).await?, destination)
        }
        Command::Answer { id, question, answer, checking, means, destination } => {
            let (options, to) = (options(Planning::default(), checking.into(), means), (&destination).into());
            let destination = or_remembered(engine, &id, &destination).await?;
            let request =
                AnswerQuestions { id, answers: vec![Answer { question, answer }], options, destination: to };
            (engine.answer_questions(request).await?, destination)
        }
        Command::Plan { prompt, format, planning, means } => {
            let request = prompt.request(engine, options(planning, Building::default(), means)).await?;
            match (follower.during(engine.plan(request)).await?, format) {
                (plan, Format::Mermaid) => out.result(&engine.plan_diagram(plan).await?, String::clone),
                (Plan::Agents { spec }, Format::Json) => out.result(&spec, output::json),
                (Plan::Code { analysis }, Format::Json) => out.result(&analysis, output::json),
            }
            return Ok(ExitCode::SUCCESS);
        }
        Command::Cancel { id } => {
            engine.cancel_run(RunId { id: id.clone() }).await?;
            out.result(&engine.get_run(RunId { id }).await?, |run| {
                format!("Asked the run of {} to stop, if it is still going.", run.title)
            });
            return Ok(ExitCode::SUCCESS);
        }
        Command::Amend { id, path, from, reason } => {
            let text = engine.text_file(LocalPath::new(from)).await?;
            let project = engine
                .amend_test(AmendTest { project: id, path: ProjectPath::new(path)?, text, reason })
                .await?;
            out.result(&project, |_| {
                "Amended. `tenon verify` checks the project again, and `tenon resume` repairs it.".into()
            });
            return Ok(ExitCode::SUCCESS);
        }
    };
    finish(engine, out, follower, run, &destination).await
}

/// `given`, or else where the project's last run was to put its files, once that is known to be usable.
async fn or_remembered(engine: &Engine, id: &str, given: &Destination) -> Result<Destination> {
    let (project, remembered) = engine.remembered_destination(id.into()).await?;
    let destination = tenon_engine::Destination::from(given).or(remembered).into();
    library::check(engine, Some(&project), &destination).await?;
    Ok(destination)
}

/// Follows a run to its end and delivers its files. On a terminal it asks the run's questions, and goes on with the
/// answers. Then it prints the project.
async fn finish(
    engine: &Engine,
    out: Output,
    mut follower: Follower,
    mut run: RunInfo,
    destination: &Destination,
) -> Result<ExitCode> {
    let (project, error) = loop {
        let stopped = follower.until_end(engine, &run.id).await?;
        run = engine.get_run(RunId { id: run.id }).await?;
        let mut project = engine.get_project(WhichVersion { id: run.project.clone(), version: None }).await?;
        // The project is in the library even if this fails, and the user must hear of it either way.
        let delivered = if project.files.is_empty() {
            Ok(())
        } else {
            library::deliver(engine, out, &mut project, Some(&run), destination).await
        };
        let error = stopped
            .map(|error| Error { hint: format!("{} (tenon resume {})", error.hint, run.project), ..error })
            .or(delivered.err());
        let can_ask = error.is_none() && wizard::can_ask(out);
        let answers = if can_ask { questions::ask(out, &run.questions).await } else { Vec::new() };
        if answers.is_empty() {
            break (project, error);
        }
        follower = Follower::new(engine, out);
        run = engine.answer_questions(AnswerQuestions { id: run.id, answers, ..Default::default() }).await?;
    };

    let mut value = json!(project);
    run.add_outcome(&mut value);
    value["repairs"] = json!(follower.repairs);
    value["conflicts"] = json!(project.conflicts());
    if let Some(error) = &error {
        value["error"] = json!(error);
    }
    let (text, status) = match (run.outcome(), &run.answer, run.questions.first()) {
        (Some(RunOutcome::Answered), Some(answer), _) => (answer.clone(), ExitCode::SUCCESS),
        (Some(RunOutcome::Question), _, Some(question)) => (
            format!(
                "{}\nNothing was changed.{}",
                question.text,
                questions::how_to_answer(&run.project, &run.questions)
            ),
            ExitCode::FAILURE,
        ),
        _ => (library::describe(&project), output::status(project.assessment.verdict)),
    };
    out.result(&value, |_| text);
    Ok(error.map_or(status, |error| out.explain(&error)))
}
