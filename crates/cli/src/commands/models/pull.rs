//! `tenon models pull`.

use indicatif::{ProgressBar, ProgressStyle};
use tenon_engine::models::PullModel;
use tenon_engine::runs::Notice;
use tenon_engine::{Code, Empty, Engine, Error, Result};

use crate::output::Output;

pub async fn run(model: Option<String>, engine: &Engine, out: Output) -> Result<()> {
    let model = match model {
        Some(model) => model,
        None => engine.suggest_model(Empty {}).await?.suggestion.map(|fits| fits.model).ok_or_else(|| {
            let message = "This machine has too little memory for any model that can write code.";
            Code::NoModelFits.error(message, "Use a hosted provider, or name a model to pull anyway.")
        })?,
    };
    out.note(format_args!("Pulling {model}"));
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    let bar = ProgressBar::no_length().with_style(style.map_err(Error::internal)?);
    let mut shown = None;
    let mut notices = engine.subscribe();
    let request = PullModel { model };
    let mut pull = std::pin::pin!(engine.pull_model(request.clone()));
    let mut show = |notice| {
        let Notice::Download { done, total: Some(total), .. } = notice else { return };
        bar.set_length(total);
        bar.set_position(done);
        // A log gets a line for each tenth in place of the bar.
        let tenths = done.saturating_mul(10) / total;
        if bar.is_hidden() && shown.replace(tenths) != Some(tenths) {
            out.note(format_args!("{}%", tenths * 10));
        }
    };
    let pulled = loop {
        tokio::select! {
            Ok(notice) = notices.recv() => show(notice),
            pulled = &mut pull => break pulled,
        }
    };
    std::iter::from_fn(|| notices.try_recv().ok()).for_each(show);
    bar.finish_and_clear();
    pulled?;
    out.result(&request, |request| format!("Ollama now has {}.", request.model));
    Ok(())
}
