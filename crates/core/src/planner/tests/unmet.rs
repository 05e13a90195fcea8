//! The keyword planner owns up to what it does not do, and to nothing else.

use super::planned;

#[test]
fn what_the_plan_does_not_do_is_unmet_in_the_users_words() {
    for (wish, words) in [
        ("and saves it to Notion", "notion"),
        ("and files it in Quuxbase", "quuxbase"),
        ("from our Blorptastic account", "blorptastic"),
        ("and charges the customer", "charge_customer"),
        ("and waters my plants", "water_plants"),
        ("and stores it in the database", "store_database"),
        ("and generates a logo", "generate_logo"),
        ("and exports it as a PDF", "pdf"),
        (", which is emailed to the board", "email_board"),
        ("to update the CRM", "update_crm"),
        (", built with Frobnicator", "frobnicator"),
        ("using frobnicator", "frobnicator"),
        (", on Mistral Large", "mistral large"),
        ("with a Pinecone vector database", "pinecone"),
        ("every second Tuesday", "every second tuesday"),
        ("at 7:30 am", "7:30 am"),
        ("whenever a form is submitted", "whenever a form is submitted"),
        (", with a web dashboard", "web dashboard"),
        (", with single sign-on", "sign-on"),
        (", with gpt-4o for the draft and Claude for the review", "claude"),
        ("and retries three times", "retries three times"),
        ("from a photo", "from a photo"),
        ("and passes it on over MQTT", "mqtt"),
        ("and saves it in the session state", "session_state"),
        (". Deploy it on a Raspberry Pi", "raspberry pi"),
        (". It must cost under a cent", "cost under a cent"),
        ("from the documents in /srv/docs", "srv/docs"),
        (
            "and issues refunds, but never issues refunds over 100 euros",
            "never issues refunds over 100 euros",
        ),
    ] {
        let prompt = format!("An agent that writes an answer {wish}").replace(" ,", ",").replace(" .", ".");
        let unmet = planned(&prompt).unmet.join("\n");
        assert!(unmet.to_lowercase().contains(words), "{prompt}: {unmet}");
    }
    for framework in ["An AutoGen", "A llamaindex", "A Zorblax"] {
        let unmet = planned(&format!("{framework} team that writes a brief")).unmet.join("\n");
        assert!(unmet.contains(framework), "{unmet}");
    }
    assert_eq!(planned("用CrewAI做一个研究团队").unmet.len(), 1);
}

#[test]
fn a_tool_of_the_users_own_is_described_in_their_words() {
    let spec = planned("An agent that writes a digest and posts it to our Slack channel every morning");
    assert_eq!(spec.tools[0].inputs["description"], "Post it to our Slack channel.");
    assert_eq!(spec.agents[0].tools, ["post_slack_channel"]);
}

#[test]
fn a_request_that_is_met_has_nothing_unmet() {
    for prompt in [
        "A LangGraph team where one agent researches a topic and another writes a brief",
        "Please build me a simple multi-agent system with a researcher, a writer and an editor",
        "Create a PDF summariser agent",
        "A ReAct agent that edits an essay and checks the word count",
        "AN INVOICE TEAM IN CREWAI THAT READS PDFS, WRITES A BRIEF AND SAVES IT TO A FILE",
        "A Crew AI team that reads PDFs without a database",
        "Create a crew to plan a wedding. No web search, no files.",
        "A team that plans a trip to Japan and writes an itinerary in French, in a friendly tone",
        "An agent that writes a LinkedIn post about Tesla",
        "An agent that plans a weekly menu with a recipe for each day",
        "An agent that qualifies leads and explains its reasoning",
        "An agent that writes a video script and saves it to script.md",
        "An orchestrator with sub-agents for sales, returns and shipping",
        "An agent that writes a speech for a wedding",
        "A crew. Agents: Senior Researcher (finds sources), Fact Checker (verifies claims)",
        "An agent that calls the GitHub API at https://api.github.com.",
        "A production-ready CrewAI research team exposed as a REST API, on Ollama with qwen3:8b",
        "An agent on Groq with llama-3.3-70b-versatile that writes haikus and streams its answers",
        "A writer drafts a post and a critic reviews it until it is good, at most 4 rounds",
        "I run a small bakery. I want an agent that writes product descriptions. Keep them under 50 words.",
        "Given a list of companies, a team researches each one and writes a comparison",
        "A writer agent and a critic agent. If the draft is weak, the critic sends it back to the writer.",
        "An agent that answers questions. If you do not know, say so.",
    ] {
        assert_eq!(planned(prompt).unmet, [""; 0], "{prompt}");
    }
}
