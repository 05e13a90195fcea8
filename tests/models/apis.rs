//! A hosted provider works as soon as its usual variable is set.

use serde_json::json;

use crate::server::Server;
use crate::user::{KEY, User};

#[test]
fn a_vendors_key_is_enough_to_make_a_project_and_its_cost_is_worked_out() {
    let bearer = format!("Bearer {KEY}");
    // Millionths of a dollar: uncached, cached and cache-writing input, then output, at the list prices.
    let with_writes = 30.0 * 2.0 + 80.0 * 0.1 + 10.0 * 2.5 + 45.0 * 10.0;
    for (api, url_variable, model, path, (header, value), millionths) in [
        (
            "openai",
            "OPENAI_BASE_URL",
            "gpt-6.2-sol",
            "/v1/responses",
            ("authorization", &*bearer),
            with_writes,
        ),
        (
            "anthropic",
            "ANTHROPIC_BASE_URL",
            "claude-sonnet-5-5",
            "/v1/messages",
            ("authorization", &bearer),
            with_writes,
        ),
        (
            "gemini",
            "GOOGLE_GEMINI_BASE_URL",
            "gemini-3.8-flash",
            "/v1/models/gemini-3.8-flash:streamGenerateContent",
            ("x-goog-api-key", KEY),
            40.0 * 0.75 + 80.0 * 0.075 + 45.0 * 3.75,
        ),
        (
            "watsonx",
            "WATSONX_URL",
            "ibm/granite-4-h-small",
            "/ml/v1/text/chat_stream",
            ("authorization", "Bearer issued-token"),
            120.0 * 0.0636 + 45.0 * 0.265,
        ),
    ] {
        let (mut user, server) = (User::new(), Server::planning(api));
        user.export(url_variable, &server.url)
            .export(&format!("{}_API_KEY", api.to_uppercase()), &format!(" {KEY}\r\n"));
        user.export("WATSONX_IAM_URL", &format!("{}/identity/token", server.url))
            .export("WATSONX_PROJECT_ID", "p-1");
        let project = user.made(&[]);
        assert_eq!(project["model"], format!("{api}/{model}"));
        let [call] = &server.calls()[..] else { panic!("{:?}", server.seen()) };
        assert_eq!(
            (call.uri.path(), call.header(header), call.header("x-tenon-role")),
            (path, value, "planner")
        );
        let spend = &project["spend"];
        assert_eq!((&spend["input_tokens"], &spend["output_tokens"]), (&json!(120), &json!(45)));
        assert!((spend["usd"].as_f64().unwrap() * 1e6 - millionths).abs() < 1e-3, "{api}: {spend}");
        assert!(user.vendors.seen().is_empty());
    }
}

#[test]
fn a_provider_that_lacks_something_says_what_and_is_not_called() {
    let mut user = User::new();
    for api in ["openai", "anthropic", "gemini", "watsonx"] {
        user.make(&["--model", api]).exits(3).says(&format!("{}_API_KEY", api.to_uppercase()));
    }
    user.export("WATSONX_APIKEY", KEY).export("OPENAI_API_KEY", "Bearer two words");
    user.make(&["--model", "watsonx"]).exits(3).says("tenon config set connections.watsonx.project");
    user.make(&["--model", "openai"]).exits(3).says("OPENAI_API_KEY holds spaces");
    user.make(&["--model", "compatible/m"]).exits(2).says("--base-url");
    user.make(&["--model", "gpt-6-luna"]).exits(2).says("CONNECTION/MODEL");
    user.tenon(&["new", "A Python function that adds two numbers", "--kind", "code"])
        .exits(3)
        .says("tenon key set");
    assert_eq!(user.tenon(&["list", "--json"]).json(), json!([]));
    assert!(user.vendors.seen().is_empty());
}
