//! The user's answers to a run's questions. Each binds like an example of theirs, and outranks the tests.

use itertools::Itertools as _;
use tenon_core::agreement::Question;
use tenon_core::examples::{Example, ExampleStatus};
use tenon_core::verdict::Author;

use super::appeal::{self, Objection};
use super::overruled;
use super::test_lookup::Located;
use super::workspace::Workspace;
use crate::Result;

/// Puts the answers into the receipt, and clears away the tests that assert another one.
pub(super) async fn bind(work: &mut Workspace<'_>) -> Result<()> {
    for question in &work.request.answers {
        let (mut receipt, mut folder) = (work.receipt()?, String::new());
        for part in &mut receipt.parts {
            if let Some(asked) = part.questions.iter_mut().find(|asked| asked.id == question.id) {
                asked.answer.clone_from(&question.answer);
                part.examples.extend(question.example());
                folder.clone_from(&part.folder);
            }
        }
        receipt.write(&mut work.files);
        work.save(&format!("Your answer to {}.", question.id))?;
        let Some(answer) = question.example() else { continue };
        work.analysis.examples.push(answer.clone());
        let Example { call, result, .. } = &answer;
        work.analysis
            .edge_cases
            .push(format!("The user has decided, whatever else is said here: {call} gives {result}."));
        work.record("user", &format!("{call} gives {result}."));

        let part = work.runner.part_at(&folder);
        let results = work.runner.examples(part, &work.files, std::slice::from_ref(&answer)).await?;
        if results.iter().flatten().any(|result| result.status == ExampleStatus::Failed) {
            work.corrections.push(answer.clone());
            overrule_tests(work, question, &answer).await?;
        }
    }
    Ok(())
}

/// The judge corrects each test that asserts the code's guess. One that it will not correct goes.
async fn overrule_tests(work: &mut Workspace<'_>, question: &Question, answer: &Example) -> Result<()> {
    let guess = Example { result: question.options.first().cloned().unwrap_or_default(), ..answer.clone() };
    let asserts_guess =
        |test: &Located| guess.is_asserted_in(&test.source) && !answer.is_asserted_in(&test.source);
    for id in
        work.test_functions(|_| true).into_iter().filter(asserts_guess).map(|test| test.id()).collect_vec()
    {
        appeal::hear(work, &id, Objection::Answers(vec![answer.clone()])).await?;
        if let Some(test) = work.locate(&id).filter(asserts_guess) {
            let why = format!("contradicts your answer: {} gives {}", answer.call, answer.result);
            overruled::remove(work, &test, Author::User, &why, std::slice::from_ref(answer))?;
        }
    }
    Ok(())
}
