//! Each route is tested for the task that it reaches.

use super::{limited, planned};
use crate::planner::{Choices, plan};

/// The question that is put, and for each choice the first words of the tasks that it leads to.
fn routes(prompt: &str) -> Vec<String> {
    let spec = planned(prompt);
    assert!(spec.unmet.iter().all(|line| crate::spec::is_stub_note(line)), "{prompt}: {:?}", spec.unmet);
    let mut lines = Vec::new();
    for chooser in spec.tasks.iter().filter(|task| !task.choices.is_empty()) {
        lines.extend(chooser.description.strip_prefix("Decide whether ").map(String::from));
        for choice in &chooser.choices {
            let reached = spec.tasks.iter().filter(|task| {
                task.when.as_ref().is_some_and(|when| when.task == chooser.id && when.is == *choice)
            });
            let verbs: Vec<_> =
                reached.filter_map(|task| task.description.split([' ', '.']).next()).collect();
            lines.push(format!("{choice}: {}", verbs.join(" ")));
        }
    }
    lines
}

#[test]
fn each_answer_to_a_condition_leads_to_its_own_task() {
    for (condition, question, yes, no) in [
        ("If it is urgent, escalate it; otherwise summarise it", "it is urgent.", "Escalate", "Summarise"),
        (
            "If it is not urgent, summarise it; otherwise escalate it",
            "it is not urgent.",
            "Summarise",
            "Escalate",
        ),
        ("If it isn't urgent, summarise it, else escalate it", "it isn't urgent.", "Summarise", "Escalate"),
        ("If not urgent, summarise it. Otherwise escalate it", "it is not urgent.", "Summarise", "Escalate"),
        ("If it is urgent, escalate it. If not, summarise it", "it is urgent.", "Escalate", "Summarise"),
        (
            "If it is urgent, escalate it. If it is not urgent, summarise it",
            "it is urgent.",
            "Escalate",
            "Summarise",
        ),
        (
            "If it is not urgent, summarise it; if it is, escalate it",
            "it is not urgent.",
            "Summarise",
            "Escalate",
        ),
        ("If it is urgent escalate it else summarise it", "it is urgent.", "Escalate", "Summarise"),
        ("Unless it is urgent, summarise it", "it is urgent.", "", "Summarise"),
        (
            "Unless it is urgent, summarise it; otherwise escalate it",
            "it is urgent.",
            "Escalate",
            "Summarise",
        ),
        (
            "Summarise it unless it is urgent, in which case escalate it",
            "it is urgent.",
            "Escalate",
            "Summarise",
        ),
        ("Escalate it if it is urgent, otherwise summarise it", "it is urgent.", "Escalate", "Summarise"),
        ("Escalate it if it is urgent, and summarise it otherwise", "it is urgent.", "Escalate", "Summarise"),
        ("Escalate it if it is urgent and summarise it if not", "it is urgent.", "Escalate", "Summarise"),
        ("Escalate it only if it is urgent", "it is urgent.", "Escalate", ""),
        ("Only if it is urgent, escalate it", "it is urgent.", "Escalate", ""),
        ("Do not escalate it unless it is urgent", "it is urgent.", "Escalate", ""),
        ("Do not translate it if it is spam", "it is spam.", "", "Translate"),
        ("If it is spam, do not reply; otherwise draft a reply", "it is spam.", "", "Draft"),
        (
            "Check whether it is spam. If not, translate it. If so, flag it",
            "it is spam.",
            "Flag",
            "Translate",
        ),
    ] {
        let prompt = format!("A flow that reads a ticket. {condition}.");
        assert_eq!(
            routes(&prompt),
            [question.into(), format!("yes: {yes}"), format!("no: {no}")],
            "{prompt}"
        );
    }
}

#[test]
fn a_chain_of_conditions_is_one_decision_and_separate_ones_are_two() {
    let chain = ["billing: Draft", "technical: Explain", "none of these: Summarise"];
    for prompt in [
        "A flow: if it is billing, draft a note; else if it is technical, explain the fix; otherwise summarise it",
        "A flow: if it is billing, draft a note. If it is technical, explain the fix. Otherwise summarise it.",
    ] {
        assert_eq!(routes(prompt), chain, "{prompt}");
    }
    assert_eq!(
        routes("A flow: if it is long, shorten it. If it is not in English, translate it."),
        ["it is long.", "yes: Shorten", "no: ", "it is not in English.", "yes: Translate", "no: "]
    );
}

#[test]
fn a_label_does_not_take_the_work_of_its_opposite() {
    assert_eq!(
        routes(
            "A flow that triages tickets as urgent or non-urgent, summarises the non-urgent tickets and escalates \
             the urgent tickets"
        ),
        ["urgent: Escalate", "non-urgent: Summarise"]
    );
}

#[test]
fn a_branch_that_hands_over_is_the_colleagues_task() {
    let spec = planned(
        "A flow: unless it is about billing, hand it to the sales agent; else pass it to the billing agent",
    );
    let routes = spec.tasks.iter().filter_map(|task| Some((&*task.when.as_ref()?.is, &*task.agent_id)));
    assert_eq!(routes.collect::<Vec<_>>(), [("no", "sales_agent"), ("yes", "billing_agent")]);
}

#[test]
fn work_after_a_branch_sees_what_the_branch_started_from() {
    let spec = planned("A flow that drafts a post. If it is long, shorten it. Finally, translate it.");
    assert_eq!(spec.tasks.last().unwrap().depends_on, ["draft", "shorten"]);
}

#[test]
fn without_branches_each_task_is_told_its_own_case() {
    let prompt = "A LangGraph flow: unless it is spam, translate it; otherwise flag it";
    let spec = plan(prompt, &Choices::default(), &limited("")).unwrap().spec;
    assert!(
        spec.tasks[0]
            .description
            .starts_with("Translate it. Do this only if it is not the case that it is spam")
    );
    assert!(spec.tasks[1].description.starts_with("Flag it. Do this only if it is the case that it is spam"));
    assert!(spec.unmet[0].contains("LangGraph does not support branches"), "{:?}", spec.unmet);
}
