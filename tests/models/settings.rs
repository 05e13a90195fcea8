//! `tenon config`: named connections, and a model for each role.

use serde_json::json;
use tenon_tests::ScriptedModel;

use crate::grades;
use crate::server::Server;
use crate::user::User;

#[test]
fn two_compatible_services_each_have_their_own_address_and_key() {
    let (mut user, first, second) =
        (User::new(), Server::planning("compatible"), Server::planning("compatible"));
    user.export("TENON_LAB_ONE_API_KEY", "key-of-the-first")
        .export("ROUTER_KEY", "key-of-the-second")
        .export("TENON_API_KEY", "neither");
    user.tenon(&["config", "add", "lab-one", "--url", &first.url]).exits(0);
    user.tenon(&[
        "config",
        "add",
        "router",
        "--url",
        &format!("{}/api/v1/", second.url),
        "--key-variable",
        "ROUTER_KEY",
    ])
    .exits(0);
    user.set("model", "lab-one/m");
    assert_eq!(user.made(&[])["model"], "lab-one/m");
    assert_eq!(user.made(&["--model", "router/vendor/big:free"])["model"], "router/vendor/big:free");
    for (server, path, key, model) in [
        (&first, "/v1/chat/completions", "Bearer key-of-the-first", "m"),
        (&second, "/api/v1/chat/completions", "Bearer key-of-the-second", "vendor/big:free"),
    ] {
        let [call] = &server.calls()[..] else { panic!("{:?}", server.seen()) };
        assert_eq!(
            (call.uri.path(), call.header("authorization"), &call.body["model"]),
            (path, key, &json!(model))
        );
    }

    user.tenon(&["config", "remove", "lab-one"]).exits(2).says("would name a connection that does not exist");
    user.tenon(&["config", "remove", "router"]).exits(0);
    assert_eq!(
        (&user.connection("lab-one")["usable"], user.connection("router")),
        (&json!(true), json!(null))
    );
}

#[test]
fn a_watsonx_connection_has_its_own_project_and_never_the_vendors_key() {
    let (mut user, server) = (User::new(), Server::planning("watsonx"));
    let token_url = format!("{}/identity/token", server.url);
    user.tenon(&[
        "config",
        "add",
        "work",
        "--api",
        "watsonx",
        "--url",
        &server.url,
        "--token-url",
        &token_url,
        "--project",
        "p-7",
    ])
    .exits(0);
    user.export("WATSONX_API_KEY", "private-key").export("WATSONX_PROJECT_ID", "private");
    user.make(&["--model", "work"]).exits(3).says("TENON_WORK_API_KEY");
    let project = user.export("TENON_WORK_API_KEY", "work-key").made(&["--model", "work"]);
    assert_eq!(project["model"], "work/ibm/granite-4-h-small");
    assert!(project["spend"]["usd"].as_f64().unwrap() > 0.0);
    assert!(server.seen()[0].body.as_str().unwrap().ends_with("apikey=work-key"));
    assert_eq!(server.calls()[0].body["project_id"], "p-7");
}

#[test]
fn a_role_uses_its_own_model_unless_the_command_names_one() {
    let (user, usual, special) =
        (User::new(), ScriptedModel::start(grades::rightly), ScriptedModel::start(grades::rightly));
    user.set("connections.usual.url", &usual.url);
    user.set("connections.special.url", &special.url);
    user.set("model", "usual/scripted");
    user.set("roles.tester", "special/scripted");
    user.home.write("data/prices.toml", "['special/*']\ninput = 10\noutput = 0\n");
    let project = user.tenon(&["new", grades::PROMPT, "--quick", "--json"]).exits(1).json();
    assert_eq!(
        (usual.roles().join(" "), special.roles().join(" ")),
        ("analyzer writer".into(), "tester".into())
    );
    assert_eq!(project["model"], "usual/scripted, special/scripted");
    let spend = &project["spend"];
    assert_eq!(
        [&spend["usd"], &spend["known_usd"], &spend["roles"]["tester"]["usd"]],
        [&json!(null), &json!(0.01), &json!(0.01)]
    );

    user.set("roles.analyzer", "special/scripted");
    user.tenon(&["plan", grades::PROMPT, "--model", "usual/scripted"]).exits(0);
    assert_eq!((usual.received().len(), special.received().len()), (3, 1));
}

#[test]
fn a_setting_is_kept_until_it_is_unset_and_a_bad_one_changes_nothing() {
    let user = User::new();
    let get = |name| user.tenon(&["config", "get", name]).exits(0).stdout;
    assert_eq!([get("budget.usd"), get("budget.calls"), get("budget.minutes")], ["2.0\n", "200\n", ""]);
    assert!(!user.home.path("data").exists(), "reading settings creates nothing");
    user.set("budget.usd", " $0.50 ");
    let before = user.tenon(&["config"]).exits(0).says("budget.usd = 0.5").stdout;
    for (name, value, advice) in [
        ("budget.usd", "-1", "a number such as"),
        ("budget.usd", "1,50", "a number such as"),
        ("budget.calls", "0", "at least 1"),
        ("budget.dollars", "1", "budget.usd"),
        ("model", "nowhere/m", "CONNECTION/MODEL"),
        ("roles.poet", "openai/m", "reviewer"),
        ("connections.ollama.context", "32k", "in digits"),
        ("connections.openai.api", "gemini", "another name"),
        ("connections.My Lab.api", "compatible", "small letters"),
        ("connections.lab.url", "nonsense", "Give a URL"),
    ] {
        user.tenon(&["config", "set", name, value]).exits(2).says(advice);
    }
    user.tenon(&["config", "add", "lab", "--url", &user.vendors.url, "--context", "many"]).exits(2);
    assert_eq!(user.tenon(&["config"]).stdout, before);
    user.tenon(&["config", "unset", "budget.usd"]).exits(0);
    assert_eq!(get("budget.usd"), "2.0\n");
}
