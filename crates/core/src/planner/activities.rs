//! The kinds of work that the keyword planner knows. Words are spelled with `s` for `z`.

use super::words::Word;

/// Where work comes in a team's usual order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Route,
    Plan,
    Gather,
    Think,
    Make,
    Adapt,
    Check,
    Deliver,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Activity {
    pub phase: Phase,
    /// The first names the task when the prompt gives no verb.
    pub verbs: &'static str,
    /// The first is the agent's role when the prompt gives none.
    pub roles: &'static str,
    pub goal: &'static str,
    /// Added to the user's own words for the task, or used alone where there are none.
    pub method: &'static str,
    pub output: &'static str,
}

/// Verbs that are as often nouns: "reads invoices and reports".
pub(super) const ALSO_NOUNS: &str = "report review email plan test post draft check answer design code document \
    score outline schedule label tag rate rank chart forecast estimate audit study search route book list \
    update store record process message alert reply research query fix grade filter flag handle track monitor";

pub(super) const ROUTE: Activity = Activity {
    phase: Phase::Route,
    verbs: "classify triage categorise route sort label tag prioritise decide dispatch determine",
    roles: "classifier router dispatcher triager",
    goal: "Work out what each request is about, so that it gets the right treatment.",
    method: "Read the request closely, and decide what kind it is.",
    output: "The decision, with a short reason.",
};
pub(super) const PLAN: Activity = Activity {
    phase: Phase::Plan,
    verbs: "plan outline organise coordinate brainstorm schedule break delegate design",
    roles: "planner strategist coordinator manager supervisor architect orchestrator designer",
    goal: "Turn a request into a plan that others can follow.",
    method: "Set out the steps in order, with what each needs.",
    output: "A clear, ordered plan.",
};
pub(super) const RESEARCH: Activity = Activity {
    phase: Phase::Gather,
    verbs: "research search find gather collect investigate look explore discover study browse google monitor track",
    roles: "researcher investigator searcher scout finder collector gatherer librarian",
    goal: "Find accurate, relevant information.",
    method: "Gather the facts that the request calls for. Say where each comes from, and what you could not confirm.",
    output: "Notes with the key findings and their sources.",
};
pub(super) const READ: Activity = Activity {
    phase: Phase::Gather,
    verbs: "extract read fetch retrieve load parse scrape crawl query pull ingest scan download get call",
    roles: "extractor reader retriever scraper crawler fetcher parser",
    goal: "Get the needed information out of its sources, exactly as it stands there.",
    method: "Take out what the request needs, keeping names and figures exact.",
    output: "The relevant information, with where it was found.",
};
pub(super) const ANALYSE: Activity = Activity {
    phase: Phase::Think,
    verbs: "analyse compare calculate compute assess estimate forecast identify detect rank score rate diagnose \
        interpret filter flag match screen process clean solve select pick choose",
    roles: "analyst analyser scientist statistician economist accountant screener predictor forecaster",
    goal: "Draw sound conclusions from the information at hand.",
    method: "Work through the information, and show the reasoning behind each conclusion.",
    output: "The conclusions, each with its evidence.",
};
const DEBATE: Activity = Activity {
    phase: Phase::Think,
    verbs: "debate argue negotiate discuss",
    roles: "debater negotiator advocate",
    goal: "Make the strongest honest case for a position.",
    method: "Take a position, give your best arguments for it, and answer the likely objections.",
    output: "The position, with its arguments.",
};
pub(super) const SUMMARISE: Activity = Activity {
    phase: Phase::Make,
    verbs: "summarise condense synthesise combine merge compile consolidate aggregate distil",
    roles: "summariser synthesiser aggregator",
    goal: "Say what matters in few words.",
    method: "Keep the main points, and add nothing that the material does not support.",
    output: "A concise, faithful summary.",
};
pub(super) const WRITE: Activity = Activity {
    phase: Phase::Make,
    verbs: "write draft compose create produce generate prepare make build report document turn present",
    roles: "writer author copywriter drafter blogger journalist reporter creator marketer storyteller poet",
    goal: "Write clearly and accurately for the intended reader.",
    method: "Write what the request asks for, using the material that you are given.",
    output: "The finished text, ready to use.",
};
const CODE: Activity = Activity {
    phase: Phase::Make,
    verbs: "implement code program develop fix debug refactor",
    roles: "developer coder programmer engineer debugger",
    goal: "Write correct, readable code.",
    method: "Write the code that the request asks for, and handle its edge cases.",
    output: "The complete code, with a short explanation.",
};
pub(super) const ANSWER: Activity = Activity {
    phase: Phase::Make,
    verbs: "answer respond reply help explain advise recommend suggest propose handle resolve teach assist give offer \
        provide",
    roles: "assistant advisor adviser specialist expert tutor consultant coach responder recommender chatbot concierge \
        chef lawyer doctor nurse teacher trainer therapist recruiter nutritionist moderator interviewer mentor",
    goal: "Give correct, useful answers.",
    method: "Deal with the request directly, and say so if something is not known.",
    output: "A clear, complete answer.",
};
const TRANSLATE: Activity = Activity {
    phase: Phase::Adapt,
    verbs: "translate localise",
    roles: "translator",
    goal: "Carry meaning and tone into another language.",
    method: "Translate all of the text, keeping its meaning, tone and layout.",
    output: "The translation.",
};
const EDIT: Activity = Activity {
    phase: Phase::Check,
    verbs: "edit proofread polish refine improve revise rewrite format optimise correct convert shorten",
    roles: "editor proofreader formatter optimiser",
    goal: "Make the work clear, correct and consistent.",
    method: "Improve the work so far, keeping its meaning.",
    output: "The improved version, in full.",
};
pub(super) const REVIEW: Activity = Activity {
    phase: Phase::Check,
    verbs: "review check verify validate critique evaluate audit test inspect grade judge approve factcheck",
    roles: "reviewer critic checker verifier validator evaluator auditor tester judge grader inspector qa",
    goal: "Catch mistakes and gaps before the work goes out.",
    method: "Check the work against the request for mistakes, gaps and unsupported claims.",
    output: "What you found, followed by the corrected work in full.",
};
pub(super) const DELIVER: Activity = Activity {
    phase: Phase::Deliver,
    verbs: "publish save send post store export email notify alert share deliver submit escalate book issue update \
        archive record add",
    roles: "publisher sender notifier archivist",
    goal: "Get the finished work to where it is needed.",
    method: "Use your tools where they allow it, and never claim an action that you did not take.",
    output: "The final result in full, and what was done with it.",
};
/// Work that is named by a verb of no other activity.
pub(super) const ACT: Activity = Activity {
    verbs: "act",
    roles: "operator",
    goal: "Do what is asked, with the tools at hand.",
    ..DELIVER
};

const ALL: [&Activity; 14] = [
    &ROUTE, &PLAN, &RESEARCH, &READ, &ANALYSE, &DEBATE, &SUMMARISE, &WRITE, &CODE, &ANSWER, &TRANSLATE,
    &EDIT, &REVIEW, &DELIVER,
];

/// The activity that a verb names, with the verb's plain form.
pub(super) fn of_verb(word: &Word) -> Option<(&'static Activity, &'static str)> {
    ALL.into_iter().find_map(|activity| Some((activity, word.base_among(activity.verbs)?)))
}

pub(super) fn of_role(word: &Word) -> Option<&'static Activity> {
    let singular = word.text.strip_suffix('s').unwrap_or(&word.text);
    ALL.into_iter().find(|activity| activity.roles.split(' ').any(|role| role == singular))
}

/// The activity that a word before "agent" names: "research", "analysis", "translation".
pub(super) fn of_topic(word: &Word) -> Option<&'static Activity> {
    let nouns = [
        ("analysis analytics", &ANALYSE),
        ("summary summarisation", &SUMMARISE),
        ("translation", &TRANSLATE),
        ("classification", &ROUTE),
        ("extraction retrieval", &READ),
        ("verification validation quality compliance", &REVIEW),
        ("content", &WRITE),
    ];
    let named = nouns.into_iter().find(|(nouns, _)| word.is(nouns)).map(|(_, activity)| activity);
    named.or_else(|| of_role(word)).or_else(|| Some(of_verb(word)?.0))
}

impl Activity {
    pub fn verb(&self) -> &'static str {
        self.verbs.split(' ').next().unwrap_or_default()
    }

    pub fn role(&self) -> &'static str {
        self.roles.split(' ').next().unwrap_or_default()
    }
}
