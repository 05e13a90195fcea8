//! Holds the conversation of `fixtures/conversation.json` with a server, for `scripts/compare-sdks`.
//!
//! Usage: `converse API URL KEY`. It prints what it made of each answer, as a line of JSON.

use std::error::Error;
use std::time::Duration;

use serde_json::json;
use tenon_llm::{Client, Endpoint, Fault, Message, Profile, Reply, Request, Secret, Watch, providers};
use tokio_util::sync::CancellationToken;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [api, url, key] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: converse API URL KEY".into());
    };
    let provider = providers::find(api).ok_or("no such API")?;
    let mut endpoint = Endpoint::new(url.parse()?, Some(Secret::new(key)), Duration::from_secs(300));
    let token_url = endpoint.url.join("/identity/token")?;
    endpoint.options = [("project".into(), "p-1".into()), ("token_url".into(), token_url.into())].into();
    let profile = Profile {
        model: "m".into(),
        context_tokens: 100_000,
        max_output_tokens: 50_000,
        reasoning_tokens: 0,
        must_call: false,
    };
    let client = Client::new(provider, endpoint.clone(), profile);

    let both: Request = serde_json::from_str(include_str!("../fixtures/conversation.json"))?;
    let mut request = Request { schema: None, ..both.clone() };
    let reply = ask(&client, &request).await?;
    let [first, second] = &reply.calls[..] else { return Err("two calls were expected".into()) };
    let results = vec![first.result("print(1)"), second.error("No such file.")];
    request.messages.extend([reply.message(), Message::results(results)]);
    ask(&client, &request).await?;
    ask(&client, &Request { tools: Vec::new(), ..both }).await?;
    provider.models(&endpoint).await?;
    Ok(())
}

async fn ask(client: &Client, request: &Request) -> Result<Reply, Fault> {
    let watch = Watch { progress: &mut drop, cancel: &CancellationToken::new(), affordable: &|_| u32::MAX };
    let outcome = client.call("writer", request, watch).await;
    let (reply, usage) = (outcome.reply?, outcome.usage[0]);
    let calls: Vec<_> =
        reply.calls.iter().map(|call| json!([call.id, call.name, call.input.as_ref().ok()])).collect();
    println!("{}", json!({ "text": reply.text, "calls": calls, "usage": [usage.input, usage.output] }));
    Ok(reply)
}
