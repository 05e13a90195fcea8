//! The few questions that `tenon new` asks when it has a terminal and no prompt.

use std::io::{self, IsTerminal as _, Write as _};

use tenon_engine::models::WhichModel;
use tenon_engine::planning::Detect;
use tenon_engine::runs::StartRun;
use tenon_engine::{Code, Empty, Engine, Kind, Result};

use crate::commands::library;
use crate::options::Destination;
use crate::output::Output;

pub fn can_ask(out: Output) -> bool {
    !out.json && io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Fills in the prompt, and whatever the options have left open.
pub async fn ask(engine: &Engine, out: Output, request: &mut StartRun, to: &mut Destination) -> Result<()> {
    out.note("Describe a program or a team of agents. Enter takes the answer in brackets; Ctrl-C leaves.");
    while request.prompt.is_empty() {
        request.prompt = line("What shall we build?")?;
    }
    let (prompt, options) = (request.prompt.clone(), &mut request.options);
    let detect = |kind, framework, language| {
        engine.detect(Detect { prompt: prompt.clone(), kind, framework, language, tools: None })
    };
    let mut kind = detect(options.kind, options.framework.clone(), options.language.clone()).await?.kind;
    if options.kind.is_none() && options.framework.is_none() && options.language.is_none() {
        let kinds = ["agents", "code"].map(String::from);
        let usual = if options.no_llm { Kind::Agents } else { kind };
        kind = if choose(out, "Kind", &kinds, &library::word(&usual))? == "code" {
            Kind::Code
        } else {
            Kind::Agents
        };
        options.kind = Some(kind);
    }
    if options.framework.is_none() && options.language.is_none() {
        let detected = detect(Some(kind), None, None).await?;
        if kind == Kind::Agents {
            let all: Vec<_> =
                engine.catalog(Empty {}).await?.frameworks.iter().map(|it| it.id.clone()).collect();
            options.framework =
                Some(choose(out, "Framework", &all, &detected.framework.unwrap_or_default())?);
        } else {
            let all: Vec<_> = engine.languages(Empty {}).await?.into_iter().map(|it| it.id).collect();
            options.language =
                Some(choose(out, "Language", &all, detected.language.as_deref().unwrap_or("python"))?);
        }
    }
    if !options.no_llm {
        let which =
            WhichModel { model: options.model.clone(), base_url: options.base_url.clone(), role: None };
        match engine.current_model(which).await? {
            Some(model) => out.note(format_args!("The model is {}.", model.label)),
            None if kind == Kind::Code => {
                options.model = Some(line("Code takes a model. Which one, as PROVIDER/MODEL?")?)
                    .filter(|it| !it.is_empty())
            }
            None => {}
        }
    }
    while to.output.is_none() && to.zip.is_none() {
        let folder = line("Folder for its files [none: the library only]")?;
        if folder.is_empty() {
            break;
        }
        // No shell has expanded it.
        let in_home = folder.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        to.output = Some(in_home.unwrap_or_else(|| folder.into()));
        if let Err(error) = library::check(engine, None, to).await {
            out.note(format_args!("{error} {}", error.hint));
            to.output = None;
        }
    }
    Ok(())
}

fn choose(out: Output, subject: &str, choices: &[String], usual: &str) -> Result<String> {
    loop {
        let answer = line(&format!("{subject} ({}) [{usual}]", choices.join(", ")))?.to_lowercase();
        let answer = if answer.is_empty() { usual } else { &answer };
        let starts: Vec<_> = choices.iter().filter(|choice| choice.starts_with(answer)).collect();
        match (choices.iter().find(|choice| *choice == answer), &starts[..]) {
            (Some(choice), _) | (None, &[choice]) => return Ok(choice.clone()),
            _ => out.note("Type one of those, or enough of its start to tell it from the others."),
        }
    }
}

pub fn line(question: &str) -> Result<String> {
    let _ = write!(io::stderr(), "{question} ");
    let mut answer = String::new();
    match io::stdin().read_line(&mut answer) {
        Ok(1..) => Ok(answer.trim().to_owned()),
        _ => {
            let hint = "Run `tenon new` again, or give the prompt as its argument.";
            Err(Code::NoAnswer.error("No answer could be read, so nothing was made.", hint))
        }
    }
}
