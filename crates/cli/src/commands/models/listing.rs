//! `tenon models`: what can be used.

use std::fmt::Write as _;

use indicatif::{DecimalBytes, HumanCount};
use serde::Serialize;
use tenon_engine::models::{
    ConnectionStatus, CurrentModel, ModelListing, Price, Suggestion, WhichConnection, WhichModel,
};
use tenon_engine::{Empty, Engine, Error, Result};

use crate::output::Output;

#[derive(Serialize)]
struct Overview {
    /// What a run would use.
    model: Option<CurrentModel>,
    /// Why the chosen model cannot be used.
    problem: Option<Error>,
    connections: Vec<ConnectionStatus>,
    /// Those of local servers.
    models: Vec<ModelListing>,
    #[serde(flatten)]
    suggestion: Suggestion,
}

pub async fn overview(engine: &Engine, out: Output) -> Result<()> {
    let connections = engine.list_connections(Empty {}).await?;
    let mut models = Vec::new();
    for status in connections.iter().filter(|status| status.local && status.usable) {
        models.extend(
            engine.list_models(WhichConnection { connection: status.name.clone(), base_url: None }).await?,
        );
    }
    let model = engine.current_model(WhichModel::default()).await;
    let (problem, model) = (model.clone().err(), model.ok().flatten());
    let suggestion = engine.suggest_model(Empty {}).await?;
    out.result(&Overview { model, problem, connections, models, suggestion }, describe);
    Ok(())
}

pub async fn of(connection: String, base_url: Option<String>, engine: &Engine, out: Output) -> Result<()> {
    let models = engine.list_models(WhichConnection { connection, base_url }).await?;
    out.result(
        &models,
        |models| if models.is_empty() { "The server lists no models.".into() } else { table(models) },
    );
    Ok(())
}

fn describe(overview: &Overview) -> String {
    let mut text = match (&overview.model, &overview.problem) {
        (Some(model), _) => {
            let found =
                if model.discovered { " (found; choose another with `tenon config set model`)" } else { "" };
            format!("Model: {}{found}\n\n", model.label)
        }
        (None, Some(problem)) => format!("Model: not usable. {} {}\n\n", problem.message, problem.hint),
        (None, None) => "Model: none. Agent projects need none; code projects do.\n\n".into(),
    };
    let row = |status: &ConnectionStatus| match status.summary() {
        Ok(detail) => vec![status.name.clone(), "ready".into(), detail],
        Err(problem) => {
            vec![status.name.clone(), "no".into(), format!("{} {}", problem.message, problem.hint)]
        }
    };
    text += &columns(&["PROVIDER", "USABLE", "DETAIL"], overview.connections.iter().map(row));
    if !overview.models.is_empty() {
        text = text + "\n" + &table(&overview.models);
    }
    text += "\n`tenon models PROVIDER` lists a provider's models, and tests its key.\n";
    let installed = |name: &str| overview.models.iter().any(|model| model.id == name);
    if let Some(fits) = overview.suggestion.suggestion.as_ref().filter(|fits| !installed(&fits.model)) {
        let (size, memory) =
            (DecimalBytes(fits.download_bytes), DecimalBytes(overview.suggestion.memory_bytes));
        let _ = write!(
            text,
            "`tenon models pull` downloads {} ({size}), which fits in {memory} of memory.",
            fits.model
        );
    }
    text
}

fn table(models: &[ModelListing]) -> String {
    let row = |model: &ModelListing| {
        let price = match model.price {
            None => "unknown".into(),
            Some(Price { input: 0.0, output: 0.0, .. }) => "free".into(),
            Some(Price { input, output, .. }) => format!("{input} in, {output} out"),
        };
        let context = model.context_tokens.map_or("?".into(), |tokens| HumanCount(tokens.into()).to_string());
        let tools = model.has_tools.map_or("?", |has| if has { "yes" } else { "no" });
        vec![model.label.clone(), context, tools.into(), price]
    };
    columns(&["MODEL", "CONTEXT", "TOOLS", "USD PER MILLION TOKENS"], models.iter().map(row))
}

fn columns(heads: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        [heads.iter().map(|&head| head.into()).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..heads.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
