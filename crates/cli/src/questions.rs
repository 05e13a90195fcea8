//! A run's questions on the terminal.

use tenon_engine::runs::{ANY, Answer, Question};

use crate::output::Output;
use crate::wizard;

/// Asks each in turn. Gives the answers, of which there are none after Ctrl-C.
pub async fn ask(out: Output, questions: &[Question]) -> Vec<Answer> {
    let questions = questions.to_vec();
    let asking =
        tokio::task::spawn_blocking(move || questions.iter().filter_map(|it| ask_one(out, it)).collect());
    tokio::select! {
        answers = asking => answers.unwrap_or_default(),
        _ = tokio::signal::ctrl_c() => Vec::new(),
    }
}

fn ask_one(out: Output, question: &Question) -> Option<Answer> {
    out.note(format_args!("\n{}: {}", question.id, question.text));
    out.note(match question.options.first() {
        Some(guess) => {
            format!("The code gives {guess}. Type the result, {ANY} if it does not matter, or Enter to skip.")
        }
        None => "Type your answer, or Enter to skip.".into(),
    });
    loop {
        let answer = wizard::line(">").ok().filter(|typed| !typed.is_empty())?;
        match question.answered(&answer) {
            Err(error) if question.call.is_some() => out.note(format_args!("{error} {}", error.hint)),
            _ => return Some(Answer { question: question.id.clone(), answer }),
        }
    }
}

/// A line to follow a verdict, if there is anything to answer.
pub fn how_to_answer(project: &str, questions: &[Question]) -> String {
    let line = |first: &Question| format!("\nTo go on: tenon answer {project} {} ANSWER", first.id);
    questions.first().map(line).unwrap_or_default()
}
