//! Runs `fixtures/forms.toml`.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::server::{Answer, Server};
use super::{call, client, fixture, requests, shown};
use crate::{FaultKind, Message, Reply, Request, Tool};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Form {
    number: u32,
    about: String,
    api: Option<String>,
    schema: bool,
    body: Option<String>,
    deltas: Vec<String>,
    says: Vec<String>,
    repeat: Option<usize>,
    finish: Option<String>,
    used: Option<u64>,

    text: Option<String>,
    calls: Vec<(String, Value)>,
    json: Option<Value>,
    json_error: Option<String>,
    usage: Option<(u64, u64)>,
    fault: Option<FaultKind>,
    requests: Option<usize>,
    caps: Option<Vec<u64>>,
}

impl Form {
    fn api(&self) -> &str {
        self.api.as_deref().unwrap_or("compatible")
    }

    fn answer(&self) -> Answer {
        let says = self.says.iter().map(|text| json!({ "content": text }));
        let deltas: Vec<_> =
            self.deltas.iter().map(|delta| serde_json::from_str(delta).unwrap()).chain(says).collect();
        let deltas = std::iter::repeat_n(deltas, self.repeat.unwrap_or(1)).flatten();
        let finish = self.finish.as_deref().unwrap_or("stop");
        self.body.as_ref().map_or_else(|| Answer::chat(deltas, finish, self.used.unwrap_or(45)), Answer::ok)
    }

    fn request(&self) -> Request {
        let (mut with_tools, with_schema) = requests();
        let tool =
            |name: &str, parameters| Tool { name: name.into(), description: String::new(), parameters };
        let edit = json!({ "type": "object", "required": ["path", "lines"], "properties": {
            "path": { "type": "string" },
            "lines": { "type": "array", "items": { "type": "integer" } },
            "options": { "anyOf": [{ "type": "object" }, { "type": "null" }] },
        }});
        with_tools.tools.extend([tool("edit", edit), tool("test", json!({ "type": "object" }))]);
        if self.schema { with_schema } else { with_tools }
    }

    fn check(&self, reply: &Reply) {
        #[derive(Deserialize, serde::Serialize)]
        struct Summary {
            summary: String,
        }
        let found = reply.parse::<Summary>().map(|summary| json!(summary));
        match (&self.json, &self.json_error) {
            (Some(json), _) => assert_eq!(found.as_ref(), Ok(json)),
            (_, Some(error)) => assert!(found.as_ref().is_err_and(|why| why.contains(error)), "{found:?}"),
            _ => assert_eq!(reply.text, self.text.clone().unwrap_or_default()),
        }
        assert!(self.text.as_ref().is_none_or(|text| *text == reply.text), "{reply:?}");
        assert_eq!(reply.calls.len(), self.calls.len(), "{reply:?}");
        for (call, (name, expected)) in reply.calls.iter().zip(&self.calls) {
            assert_eq!(call.name, *name);
            match expected.as_str() {
                Some(error) => assert!(call.input.as_ref().is_err_and(|why| why.contains(error)), "{call:?}"),
                None => assert_eq!(call.input.as_ref(), Ok(expected)),
            }
        }
    }
}

fn forms() -> Vec<Form> {
    let mut file: std::collections::HashMap<String, Vec<Form>> =
        toml::from_str(&fixture("forms.toml")).unwrap();
    file.remove("form").unwrap()
}

#[tokio::test]
async fn each_form_has_its_right_result_whole_and_byte_by_byte() {
    let forms = forms();
    assert_eq!(forms.iter().map(|form| form.number).collect::<BTreeSet<_>>(), (1..=35).collect());
    for (form, chunk) in forms.iter().flat_map(|form| [(form, usize::MAX), (form, 1)]) {
        println!("form {}: {}, in chunks of {chunk}", form.number, form.about);
        let server = Server::start([form.answer().in_chunks_of(chunk)]).await;
        let (outcome, _) = call(&client(form.api(), &server), &form.request()).await;
        assert_eq!(outcome.reply.as_ref().err().map(|fault| fault.kind), form.fault, "{outcome:?}");
        assert_eq!(server.received().len(), form.requests.unwrap_or(1));
        outcome.reply.iter().for_each(|reply| form.check(reply));
        if let Some(usage) = form.usage {
            assert_eq!((outcome.usage[0].input, outcome.usage[0].output), usage);
        }
        if let Some(caps) = &form.caps {
            let cap = |body: Value| body["generationConfig"]["maxOutputTokens"].as_u64().unwrap();
            assert_eq!(
                server.received().into_iter().map(|request| cap(request.body)).collect::<Vec<_>>(),
                *caps
            );
        }
    }
}

#[tokio::test]
async fn nothing_of_a_bad_attempt_reaches_the_good_one() {
    for form in forms().iter().filter(|form| form.requests.is_some()) {
        println!("form {}: {}", form.number, form.about);
        let good = Answer::ok(fixture(&format!("{}/answer.txt", form.api())));
        let server = Server::start([form.answer(), good]).await;
        let (outcome, progress) = call(&client(form.api(), &server), &form.request()).await;
        assert_eq!(outcome.reply.unwrap().text, r#"{"summary":"naïve 🙂"}"#);
        assert_eq!(shown(&progress), r#"{"summary":"naïve 🙂"}"#);
    }
}

#[tokio::test]
async fn odd_calls_are_replayed_in_the_specified_form() {
    for form in forms().iter().filter(|form| !form.calls.is_empty()) {
        println!("form {}: {}", form.number, form.about);
        let server = Server::start([form.answer()]).await;
        let (client, mut request) = (client(form.api(), &server), form.request());
        // Twice, since an id must also differ from those of earlier turns.
        for _ in 0..2 {
            let reply = call(&client, &request).await.0.reply.unwrap();
            let results = reply.calls.iter().map(|call| call.result("done")).collect();
            request.messages.extend([reply.message(), Message::results(results)]);
        }
        call(&client, &request).await.0.reply.unwrap();
        let messages = server.received()[2].body["messages"].as_array().unwrap().clone();
        let calls: Vec<_> =
            messages.iter().filter_map(|message| message["tool_calls"].as_array()).flatten().collect();
        let ids: Vec<_> = calls.iter().map(|call| call["id"].as_str().unwrap()).collect();
        assert_eq!(
            ids.iter().filter(|id| !id.is_empty()).collect::<HashSet<_>>().len(),
            form.calls.len() * 2
        );
        assert_eq!(
            messages.iter().filter_map(|message| message["tool_call_id"].as_str()).collect::<Vec<_>>(),
            ids
        );
        for call in calls {
            let arguments: Value =
                serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
            assert!(arguments.is_object(), "{call}");
        }
    }
}

#[tokio::test]
async fn repetitive_data_is_not_taken_for_a_loop() {
    let table = (0..2_000).map(|row| json!({ "content": format!("    ({row}, 0),\n") }));
    let block = [json!({ "content": "0, ".repeat(5_000) })];
    let server = Server::start([Answer::chat(block.into_iter().chain(table), "stop", 45)]).await;
    assert!(
        call(&client("compatible", &server), &requests().0)
            .await
            .0
            .reply
            .unwrap()
            .text
            .ends_with("(1999, 0),\n")
    );
}
