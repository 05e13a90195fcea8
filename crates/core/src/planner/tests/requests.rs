//! Requests of the kind that people post, with the wishes that each holds. None may be dropped in silence.

use serde_json::json;

use super::planned;

/// A prompt, what its spec shows of the wishes that are met, and a word of each line of `unmet`.
const REQUESTS: [(&str, &[&str], &[&str]); 20] = [
    (
        "A CrewAI crew that takes a question and lists its possible outcomes. For each outcome, a \
         researcher searches the web and a predictor estimates its probability, as JSON with outcome and \
         probability.",
        &["framework: crewai", "field: outcomes", "template: web_search", "probability:"],
        &[],
    ),
    (
        "A crew where a programmer writes code and a tester runs the code and gives feedback, in a loop \
         until the tests pass.",
        &["role: Programmer", "role: Tester", "repeat:"],
        &["run_code"],
    ),
    (
        "A poet writes a poem and a critic gives feedback, and the poet revises it until the critic is \
         satisfied, at most 3 rounds.",
        &["role: Poet", "role: Critic", "from: write", "max: 3"],
        &[],
    ),
    (
        "A CrewAI crew that outlines the sections of a proposal, then writes each section, and finally \
         combines them into one document.",
        &["framework: crewai", "field: sections", "Combine them"],
        &[],
    ),
    (
        "A crew that identifies the themes in each of several articles and saves the themes to a Markdown \
         file.",
        &["field: articles", "template: file_writer"],
        &[],
    ),
    (
        "A CrewAI crew that breaks a goal into sub-goals, and for each sub-goal works out a solution.",
        &["framework: crewai", "field: goals", "Work out a solution"],
        &[],
    ),
    (
        "A CrewAI literature review assistant that answers questions from a folder of PDFs, and remembers \
         the conversation so that I can ask follow-up questions.",
        &["framework: crewai", "template: vector_search", "chat: true"],
        &[],
    ),
    (
        "A CrewAI flow that researches a chapter and generates a list of topics. For each topic, a writer \
         writes a section.",
        &["framework: crewai_flow", "Research a chapter", "field: topics"],
        &[],
    ),
    (
        "A Langflow agent that lets me chat with my Postgres database.",
        &["chat: true", "template: sql_query"],
        &["Langflow"],
    ),
    (
        "An assistant on DeepSeek that classifies each question. If it is about company data, query the SQL \
         database; otherwise answer from the documents in ./docs.",
        &["when:", "template: sql_query", "folder: docs"],
        &["DeepSeek"],
    ),
    (
        "An airport assistant that remembers the conversation, looks up flights in our database and books a \
         ticket, but asks the user to confirm before booking.",
        &["chat: true", "template: sql_query", "approval: true"],
        &["book_ticket"],
    ),
    (
        "A customer support chatbot that answers from our policy documents, checks purchases in Stripe and \
         issues refunds. Refunds need human approval, through a support dashboard.",
        &["chat: true", "template: vector_search", "approval: true"],
        &["stripe", "issue_refunds", "dashboard"],
    ),
    (
        "A LangGraph team that answers questions about a story book: one agent finds the characters in the \
         question, another retrieves facts from a knowledge graph in Neo4j, and a validator checks whether \
         the facts are enough.",
        &["framework: langgraph", "Find the characters", "role: Validator"],
        &["neo4j"],
    ),
    (
        "A CrewAI crew where a writer drafts an article and an editor reviews it and sends it back until it \
         is good.",
        &["framework: crewai", "role: Editor", "from: draft"],
        &[],
    ),
    (
        "A LangGraph content team: a manager splits a topic into subtopics, a researcher searches the web \
         with Tavily for each subtopic, and a writer combines the findings into an article.",
        &["framework: langgraph", "field: subtopics", "template: web_search", "Combine the findings"],
        &[],
    ),
    (
        "An agent that finds the marketing emails in my inbox, summarises them and sends the summary to me \
         in Slack.",
        &["ummarise them"],
        &["inbox", "slack"],
    ),
    (
        "A Google ADK system for Go programming help, where a coordinator delegates to a coding agent or a \
         review agent. Use Cerebras for the model.",
        &["framework: google_adk", "handoffs:", "role: Coding Agent", "role: Review Agent"],
        &["Cerebras"],
    ),
    (
        "A RAG agent that answers questions from a knowledge base. It must never answer off-topic \
         questions, and answers must not contain personal data.",
        &[
            "template: vector_search",
            "rule: It must never answer off-topic questions. Answers must not contain personal data.",
        ],
        &[],
    ),
    (
        "A chatbot on vLLM that can answer from my documents, read a web page from a URL and run Python \
         code.",
        &["chat: true", "provider: openai", "template: vector_search", "template: web_scraper"],
        &["run_python_code"],
    ),
    (
        "An Agno agent that reads messages from a Slack channel and posts a status update there whenever a \
         deployment fails.",
        &[],
        &["Agno", "slack", "post_status_update", "whenever a deployment fails"],
    ),
];

#[test]
fn each_wish_is_in_the_plan_or_in_unmet() {
    for (prompt, met, unmet) in REQUESTS {
        let spec = planned(prompt);
        // These two repeat the prompt, which meets nothing.
        let yaml = spec.to_yaml();
        let copies = |line: &&str| line.starts_with("description:") || line.contains("backstory:");
        let shown: Vec<_> = yaml.lines().filter(|line| !copies(line)).collect();
        for wish in met {
            assert!(shown.iter().any(|line| line.contains(wish)), "{wish} in {yaml}");
        }
        let is_listed = |word: &&str| spec.unmet.iter().any(|line| line.contains(word));
        assert!(
            unmet.iter().all(is_listed) && unmet.len() == spec.unmet.len(),
            "{prompt}: {}",
            json!(spec.unmet)
        );
    }
}
