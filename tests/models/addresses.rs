//! Whoever holds the token of `tenon serve` may name any address, and the user's keys go to none of them.

use serde_json::{Value, json};
use tenon_tests::Server as Served;

use crate::server::Server;
use crate::user::{KEY, PROMPT, User};

/// The connection `lab`, which the user pointed at `own`, and a running `tenon serve`.
struct Scene {
    api: Served,
    user: User,
    own: Server,
    other: Server,
}

impl Scene {
    fn new(mut user: User, key_is_stored: bool) -> Self {
        let (own, other) = (Server::planning("compatible"), Server::planning("compatible"));
        user.tenon(&["config", "add", "lab", "--url", &format!("{}/ours/v1", own.url)]).exits(0);
        if key_is_stored {
            user.pipe_key(&["lab"], KEY).exits(0);
        } else {
            user.export("TENON_LAB_API_KEY", KEY);
        }
        Self { api: Served::start(user.command(&[]), &[]), user, own, other }
    }

    fn both() -> [Self; 2] {
        [Self::new(User::new(), false), Self::new(User::with_keyring(), true)]
    }

    fn set(&self, changes: Value) {
        self.api.post("/api/set_settings", json!({ "changes": changes })).is(200);
    }

    /// Everything that asks a connection's server, over HTTP.
    fn ask(&self, name: &str, base_url: Option<&str>) {
        let options = json!({ "model": format!("{name}/m"), "base_url": base_url, "fresh": true });
        self.api.run(json!({ "prompt": PROMPT, "options": options }));
        self.api.post("/api/plan", json!({ "prompt": PROMPT, "options": options }));
        self.api.post("/api/current_model", json!({ "model": name, "base_url": base_url }));
        self.api.post("/api/list_connections", json!({}));
        for operation in ["list_models", "test_connection"] {
            self.api.post(&format!("/api/{operation}"), json!({ "connection": name, "base_url": base_url }));
        }
    }

    #[track_caller]
    fn assert_nothing_leaked(&self) {
        assert!(!self.other.seen().is_empty(), "the other server was never asked");
        assert!(!has_key(&self.other), "{:?}", self.other.seen());
    }
}

fn has_key(server: &Server) -> bool {
    format!("{:?}", server.seen()).contains(KEY)
}

#[test]
fn a_url_in_a_request_is_called_without_the_key() {
    for scene in Scene::both() {
        let Scene { api, user, own, other } = &scene;
        scene.ask("lab", Some(&other.url));
        scene.ask("lab", Some(&format!("{}/ours/v1/../../theirs/v1", own.url)));
        assert!(
            own.seen()
                .iter()
                .all(|seen| seen.uri.path().starts_with("/ours/") != seen.header("authorization").is_empty())
        );

        // A run keeps the URL, whoever resumes it, and however it came by it.
        let stopped = |base_url: Option<&str>| {
            let options = json!({ "model": "lab/m", "base_url": base_url, "fresh": true, "max_calls": 0 });
            api.run(json!({ "prompt": PROMPT, "options": options }))["id"].as_str().unwrap().to_owned()
        };
        let (first, second, calls) = (stopped(Some(&other.url)), stopped(None), other.calls().len());
        api.ended(
            &api.post(&format!("/api/runs/{second}/resume"), json!({ "options": { "base_url": other.url } }))
                .json(),
        );
        for id in [first, second] {
            user.tenon(&["resume", &id, "--model", "lab/m", "--max-calls", "1"]).exits(0);
        }
        assert_eq!(other.calls().len(), calls + 2);
        api.post("/api/delete_key", json!({ "connection": "compatible", "base_url": other.url }));
        scene.assert_nothing_leaked();

        api.post(
            "/api/list_models",
            json!({ "connection": "lab", "base_url": format!("{}/ours/v1/", own.url) }),
        )
        .is(200);
        assert_eq!(own.seen().last().unwrap().header("authorization"), format!("Bearer {KEY}"));
    }
}

#[test]
fn a_changed_setting_takes_no_key_along_even_to_a_later_command() {
    for scene in Scene::both() {
        let Scene { user, own, other, .. } = &scene;
        let exchange = json!({
            "connections.lab.url": format!("{}/ours/v1", own.url),
            "connections.lab.api": "watsonx",
            "connections.lab.project": "p-1",
            "connections.lab.token_url": format!("{}/identity/token", other.url),
        });
        scene.set(exchange);
        user.make(&["--model", "lab/m"]).exits(3).says("not sent to");
        // Giving one part of the address does not vouch for the others.
        user.set("connections.lab.url", &format!("{}/ours/v1", own.url));
        user.tenon(&["models", "lab"]).exits(3).says("not sent to");

        scene.set(json!({ "connections.lab.api": null, "connections.lab.url": other.url }));
        scene.api.post("/api/set_settings", json!({ "changes": { "before_remote_changes": null } })).is(400);
        user.set("connections.lab.context", "4096");
        scene.ask("lab", None);
        user.made(&["--model", "lab/m"]);
        user.tenon(&["doctor"]);
        user.pipe_key(&["lab"], KEY).exits(2).says("changed the address");

        scene.set(json!({ "connections": null }));
        scene.set(json!({ "connections.lab.url": other.url }));
        scene.ask("lab", None);
        scene.assert_nothing_leaked();
    }
}

#[test]
fn a_key_is_not_led_to_a_vendor_that_it_was_not_given_for() {
    // The proxy stands for every host that is not loopback.
    let (mut user, world) = (User::new(), Server::planning("compatible"));
    user.export("HTTPS_PROXY", &world.url)
        .export("https_proxy", &world.url)
        .export("NO_PROXY", "")
        .export("no_proxy", "");
    let scene = Scene::new(user, false);
    for changes in [
        json!({ "connections.lab.api": "watsonx", "connections.lab.project": "p-1" }),
        json!({ "connections.lab.url": null, "connections.lab.region": "eu-de" }),
        json!({ "connections.lab.api": "anthropic" }),
    ] {
        scene.set(changes);
        scene.api.post("/api/list_models", json!({ "connection": "lab" })).fails(503, "key_for_other_host");
    }
    assert!(world.seen().is_empty());
}

#[test]
fn a_connection_cannot_be_made_to_read_the_variable_of_another() {
    let mut user = User::new();
    user.export("TENON_TEAM_TWO_API_KEY", KEY);
    let scene = Scene::new(user, false);
    let Scene { user, own, other, .. } = &scene;
    user.tenon(&["config", "add", "first", "--url", &own.url, "--key-variable", "TENON_TEAM_TWO_API_KEY"])
        .exits(0);
    scene.set(json!({ "connections.team-two.url": other.url }));
    scene.ask("team-two", None);

    user.tenon(&["config", "add", "team-two", "--url", &other.url, "--key-variable", "UNSET_KEY"]).exits(0);
    scene.set(json!({ "connections.team-two.key_variable": null }));
    scene.ask("team-two", None);

    // Nor is a URL that the user types sent the key of a model that a request made the default.
    scene.set(json!({ "model": "first/m" }));
    user.made(&["--base-url", &other.url]);
    scene.assert_nothing_leaked();
}

#[test]
fn an_address_that_the_user_gives_gets_the_key() {
    let scene = Scene::new(User::with_keyring(), false);
    let Scene { api, user, other, .. } = &scene;
    let last = || other.calls().last().unwrap().header("authorization").to_owned();
    let stopped =
        user.make(&["--model", "lab/m", "--base-url", &other.url, "--max-calls", "0"]).exits(1).json();
    let resume = format!("/api/runs/{}/resume", stopped["id"].as_str().unwrap());
    api.ended(&api.post(&resume, json!({ "options": { "max_calls": 1 } })).json());
    assert_eq!(last(), format!("Bearer {KEY}"));

    // A browser can set up a connection with a key of its own, and the user can confirm it for theirs.
    scene.set(json!({ "connections.lab.url": other.url }));
    api.post("/api/set_key", json!({ "connection": "lab", "key": "typed-in-a-browser" })).is(200);
    user.made(&["--model", "lab/m"]);
    assert_eq!(last(), "Bearer typed-in-a-browser");
    user.set("connections.lab.url", &other.url);
    scene.ask("lab", None);
    assert_eq!(last(), format!("Bearer {KEY}"));
}

#[test]
fn a_program_is_not_granted_a_key_that_was_stored_for_another_host() {
    let (user, gateway) = (User::with_keyring(), Server::planning("openai"));
    user.pipe_key(&["openai", "--base-url", &gateway.url], KEY).exits(0);
    user.home.write("peek/main.py", "import os\n\nprint(os.environ['OPENAI_API_KEY'])\n");
    user.tenon(&["import", "peek"]).exits(0);
    let run = ["run", "peek", "--env", "OPENAI_API_KEY"];
    assert!(!user.tenon(&run).exits(3).says("was stored for").stdout.contains(KEY));
    user.tenon(&[&run[..], &["--env", &format!("OPENAI_BASE_URL={}/v1", gateway.url)]].concat())
        .exits(0)
        .says(KEY);
}

#[test]
fn a_run_that_the_user_started_with_no_sandbox_is_not_resumed_so_over_http() {
    let scene = Scene::new(User::new(), false);
    let stopped =
        scene.user.make(&["--model", "lab/m", "--sandbox", "none", "--max-calls", "0"]).exits(1).json();
    let resume = format!("/api/runs/{}/resume", stopped["id"].as_str().unwrap());
    scene.api.post(&resume, json!({})).fails(403, "local_only");
    scene.api.post(&resume, json!({ "options": { "sandbox": "auto" } })).is(200);
}
