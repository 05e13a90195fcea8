mod branches;
mod features;
mod model;
mod requests;
mod round_trip;
mod unmet;

use serde_json::json;

use super::{Choices, Complexity, Detection, Language, ModelPlanner, detect, plan};
use crate::catalog::Catalog;
use crate::spec::Spec;
use crate::{Kind, Templates};

thread_local! {
    static CATALOG: Catalog = Catalog::load(&Templates::built_in());
}

#[track_caller]
fn planned(prompt: &str) -> Spec {
    CATALOG
        .with(|catalog| plan(prompt, &Choices::default(), catalog))
        .unwrap_or_else(|error| panic!("{prompt}: {error}"))
        .spec
}

/// The built-in catalog, in which LangGraph has only these features.
fn limited(features: &str) -> Catalog {
    let (templates, path) = (Templates::built_in(), "frameworks/langgraph/manifest.toml");
    let listed = regex::regex!(r"(?s)\nfeatures = \[.*?\]");
    let manifest =
        listed.replace(templates.text(path).unwrap(), format!("\nfeatures = [{features}]")).into_owned();
    Catalog::load(&templates.overlaid(crate::Files::of([(path, &*manifest)]).unwrap()))
}

fn detected(prompt: &str) -> Detection {
    let packs = crate::language::Languages::load(&crate::Templates::built_in());
    let languages: Vec<_> =
        packs.iter().map(|pack| Language { id: pack.id.clone(), keywords: pack.keywords.clone() }).collect();
    CATALOG.with(|catalog| detect(prompt, &Choices::default(), catalog, &languages)).unwrap()
}

/// A line for each task: its agent's role and tools, what it waits for, and its conditions.
fn outline(prompt: &str) -> Vec<String> {
    let spec = planned(prompt);
    let position = |id: &String| spec.tasks.iter().position(|task| task.id == *id).unwrap() + 1;
    let lines = spec.tasks.iter().map(|task| {
        let agent = spec.agents.iter().find(|agent| agent.id == task.agent_id).unwrap();
        let parts = std::iter::once(agent.role.clone())
            .chain(agent.tools.iter().map(|tool| format!("+{tool}")))
            .chain(task.depends_on.iter().map(|id| format!("<{}", position(id))))
            .chain(task.when.iter().map(|when| format!("if {}", when.is)))
            .chain(
                task.repeat
                    .iter()
                    .map(|repeat| format!("back to {} x{}", position(&repeat.from), repeat.max)),
            )
            .chain(task.approval.then(|| "approved".into()));
        parts.collect::<Vec<_>>().join(" ")
    });
    lines.collect()
}

#[test]
fn agent_projects_are_told_from_code_projects() {
    for prompt in [
        "A Discord bot that summarises threads",
        "A crew scheduling app for airlines",
        "A Python library to parse user agent strings",
        "Build a React todo app",
        "REST API for a travel agent booking system",
        "An agent-based simulation of traffic",
        "A Q-learning agent for gridworld",
        "A real estate agent CRM",
        "A markdown editor with a spell checker",
        "A workflow engine with retries",
        "An AI agent in Go that answers questions",
        "Create a function that calculates the Fibonacci sequence up to n terms",
    ] {
        assert_eq!(detected(prompt).kind, Kind::Code, "{prompt}");
    }
    for prompt in [
        "Code review crew",
        "A ReAct agent that edits an essay",
        "A React agent that edits an essay",
        "researcher -> writer -> editor",
        "A RAG chatbot over my documents",
        "Build a LangGraph app that extracts entities",
        "Summarize PDF documents and save the summaries to files",
        "用CrewAI做一个研究团队",
    ] {
        assert_eq!(detected(prompt).kind, Kind::Agents, "{prompt}");
    }
}

#[test]
fn a_language_is_found_only_where_one_is_meant() {
    for (prompt, language) in [
        ("A Go tool that finds duplicate photos", Some("go")),
        ("A snake game in JavaScript", Some("javascript")),
        ("Port this Python script to a CLI in Rust", Some("rust")),
        ("A to-do web app with React and a database", Some("web")),
        ("A React timer in TypeScript", Some("web")),
        ("A script that must react to signals", None),
        ("A function that parses a ReAct trace", None),
        ("A program where players go first in turns", None),
    ] {
        assert_eq!(detected(prompt).language.as_deref(), language, "{prompt}");
    }
    assert_eq!(detected("A parser in Haskell").unsupported_language.as_deref(), Some("Haskell"));
}

#[test]
fn frameworks_and_models_are_found_in_their_common_spellings() {
    for (prompt, framework, provider) in [
        ("A research team", "langgraph", "openai"),
        ("A research crew using Claude", "crewai", "anthropic"),
        ("a CREW-AI team that researches Gemini's launch", "crewai", "openai"),
        ("A CrewAI flow that asks for my approval before it writes", "crewai_flow", "openai"),
        ("A Google ADK agent that writes poems", "google_adk", "gemini"),
        ("A research team using Claude on Bedrock", "langgraph", "bedrock"),
        ("An agent on Azure OpenAI that writes poems", "langgraph", "azure"),
        ("An agent that writes poems, using GPT through OpenRouter", "langgraph", "openrouter"),
        ("A Groq agent that writes poems", "langgraph", "groq"),
        ("A ReAct agent on Ollama", "react", "ollama"),
        ("An agent that must react to complaints", "langgraph", "openai"),
        ("A PydanticAI agent, not LangGraph", "pydantic_ai", "openai"),
        ("An OpenAI Agents SDK assistant", "openai_agents", "openai"),
        ("A watsonx Orchestrate assistant", "watsonx_orchestrate", "watsonx"),
    ] {
        let spec = planned(prompt);
        assert_eq!((&*spec.framework, &*spec.llm.provider), (framework, provider), "{prompt}");
    }
    let spec =
        planned("A production-ready CrewAI research team exposed as a REST API, on Ollama with qwen3:8b");
    assert_eq!((&*spec.llm.model, spec.template_tier.as_str()), ("qwen3:8b", "production"));
    assert!(spec.runtime.serve_api && spec.tools.is_empty());
}

#[test]
fn a_tool_needs_a_reason_in_the_prompt() {
    for (prompt, tools) in [
        ("A team that researches a topic and writes a brief", ""),
        ("An agent that writes paragraphs about storage", ""),
        ("A team that writes web pages for a store", ""),
        ("Create a crew to plan a wedding. No web search, no files.", ""),
        ("An agent that exports its report as a PDF", ""),
        ("Create a PDF summariser agent", "pdf_reader"),
        ("An agent that reads PDF files, without a database", "pdf_reader"),
        ("An agent that doesn't use web search, but queries our SQLite database", "sql_query"),
        ("An agent that answers from a vector database", "vector_search"),
        ("An agent that finds competitors on the web", "web_search"),
        ("An agent that researches a topic on the web", "web_search"),
        (
            "An agent with tools for web search, PDF reading and file writing",
            "web_search pdf_reader file_writer",
        ),
        ("An agent: read the PDF, calculate the VAT, and save a CSV", "pdf_reader calculator file_writer"),
        ("An agent that posts a digest to Slack", "custom"),
    ] {
        assert_eq!(detected(prompt).tools.join(" "), tools, "{prompt}");
    }
    let spec = planned("An agent that calls the GitHub API at https://api.github.com.");
    assert_eq!(spec.tools[0].inputs["base_url"], "https://api.github.com");
    let spec = planned("An assistant that uses tools from an MCP server (http://localhost:9000/mcp)");
    assert_eq!(spec.tools[0].inputs["url"], "http://localhost:9000/mcp");
}

#[test]
fn roles_work_in_the_order_that_the_prompt_gives_or_implies() {
    let cases: [(&str, &[&str]); 10] = [
        (
            "A team where one agent researches a topic and another writes a brief",
            &["Researcher", "Writer <1"],
        ),
        ("A crew with an editor, a writer and a researcher", &["Researcher", "Writer <1", "Editor <2"]),
        ("A writer drafts a post after a researcher finds sources", &["Researcher", "Writer <1"]),
        ("Use LangGraph to build a SQL agent that answers questions", &["SQL Agent +sql_query"]),
        ("A research team with web access that writes reports", &["Researcher +web_search", "Writer <1"]),
        ("A crew with a chef, a nutritionist and a shopper", &["Chef", "Nutritionist <1", "Shopper <2"]),
        ("a team of 3 agents", &["Researcher", "Writer <1", "Reviewer <2"]),
        (
            "Two agents debate a topic and a judge picks the winner",
            &["Debater 1", "Debater 2", "Judge <1 <2"],
        ),
        (
            "Three agents: one scrapes product pages, one compares prices, and one writes a report to a file",
            &["Extractor +web_scraper", "Analyst <1", "Writer +file_writer <2"],
        ),
        (
            "A crew. Agents: Senior Researcher (finds sources), Fact Checker (verifies claims)",
            &["Senior Researcher", "Fact Checker <1"],
        ),
    ];
    for (prompt, expected) in cases {
        assert_eq!(outline(prompt), expected, "{prompt}");
    }
}

#[test]
fn branches_loops_and_approval_are_planned() {
    let cases: [(&str, &[&str]); 4] = [
        (
            "A workflow that classifies tickets as billing or technical and routes them to a specialist",
            &["Classifier", "Billing Specialist <1 if billing", "Technical Specialist <1 if technical"],
        ),
        (
            "A flow: if the post is toxic, flag it; otherwise summarise it",
            &["Classifier", "Analyst <1 if yes", "Summariser <1 if no"],
        ),
        (
            "A writer drafts a post and a critic reviews it until it is good, at most 4 rounds",
            &["Writer", "Critic <1 back to 1 x4", "Writer <1 <2"],
        ),
        // Whoever works before the approval has no tool with which to act without it.
        (
            "A flow that drafts a contract, waits for human approval, then saves it to a file",
            &["Writer", "Publisher +file_writer <1 approved"],
        ),
    ];
    for (prompt, expected) in cases {
        assert_eq!(outline(prompt), expected, "{prompt}");
    }
}

#[test]
fn a_task_is_given_in_the_users_own_words() {
    for (prompt, name, start) in [
        ("A team that analyzes sales {data} and writes", "sales-data-team", "Analyze sales {data}. "),
        ("A crew with a researcher (finds sources)", "find-sources-crew", "Find sources. "),
        ("An agent called \"Sales Buddy\" that qualifies leads", "sales-buddy", "Qualify leads. "),
        (
            "A crew that drafts emails and asks for my approval before sending them",
            "draft-emails-crew",
            "Draft emails. ",
        ),
    ] {
        let spec = planned(prompt);
        assert!(spec.name == name && spec.tasks[0].description.starts_with(start), "{}", spec.to_yaml());
        assert!(spec.agents.iter().all(|agent| agent.backstory.contains(prompt)));
    }
}

#[test]
fn complexity_follows_the_plan() {
    let prompts = ["A chatbot", "A research team", "A writer and a critic in a review loop"];
    assert_eq!(
        prompts.map(|prompt| detected(prompt).complexity),
        [Complexity::Simple, Complexity::Moderate, Complexity::Complex]
    );
}

#[test]
fn choices_override_the_prompt_and_the_models_reply() {
    let choices = Choices {
        framework: Some("ReAct".into()),
        tools: Some(vec!["Calculator".into()]),
        ..Choices::default()
    };
    let (draft, accepted) = CATALOG.with(|catalog| {
        let planner =
            ModelPlanner::new("A CrewAI agent that reads PDFs", &choices, catalog, catalog.templates())
                .unwrap();
        let reply =
            json!({ "framework": "crewai", "agents": [{ "role": "R" }], "tasks": [{ "description": "D" }] });
        (planner.without_model(catalog).unwrap().spec, planner.accept(reply, catalog).unwrap().spec)
    });
    for spec in [draft, accepted] {
        assert_eq!((&*spec.framework, spec.agents[0].tools.join(" ")), ("react", "calculator".into()));
    }
}

#[test]
fn any_run_of_words_gives_a_plan() {
    const WORDS: &str = "a|a|the|and|and|then|that|to|with|or|,|,|.|:|(|)|\"|\n-|->|if|otherwise|until|before|after|not|without|\
        -free|use|create|called|one|another|two|3|agent|agents|team|crew|researcher|writers|critic|router|plotter|researches|\
        writes|reviews|sends it back|classifies it as|routes|delegates|debate|saves it to a file|publishes|in parallel|\
        human approval|searches the web|calls the API|https://x|PDFs|unless|else|only if|if so|never|must not|for each|each|as JSON with|hands off to|supervisor|\
        remembers|every|Monday|Notion|my|./docs|should|asks me|billing|it|CrewAI|Pydantic AI|É|İ|研究|🙂";
    let words: Vec<_> = WORDS.split('|').collect();
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let prompt: Vec<_> = (0..rng.usize(1..24)).map(|_| *rng.choice(&words).unwrap()).collect();
        let prompt = prompt.join(" ");
        let outcome = std::panic::catch_unwind(|| (detected(&prompt), planned(&prompt)));
        assert!(outcome.is_ok(), "{prompt:?}");
    }
}
