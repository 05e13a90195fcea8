//! Who may use the server, and what nobody may do through it.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, Server};

use crate::{build, planned_by, serve, spec, text};

#[test]
fn every_route_needs_the_token() {
    let (server, _home) = serve(&[]);
    assert!(server.host.starts_with("127.0.0.1:") && server.token.len() >= 40, "{}", server.link);
    let document = server.get("/api/openapi.json").json();
    let (short, long) = (format!("Bearer {}", &server.token[1..]), format!("{}x", server.bearer()));
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let refused = server.send(&method.to_uppercase(), &path.replace("{id}", "x"), &[], "{}");
            assert_eq!(refused.fails(401, "unauthorized").headers["www-authenticate"], "Bearer");
        }
    }
    for wrong in ["Bearer", "Bearer ", &short, &long, &server.token, &format!("Basic {}", server.token)] {
        server.send("GET", "/api/projects", &[("authorization", wrong)], "").fails(401, "unauthorized");
    }
    server.send("GET", &format!("/api/projects?token={}", server.token), &[], "").fails(401, "unauthorized");
    server.send("GET", "/api/nothing", &[], "").fails(401, "unauthorized");
    assert!(!server.send("GET", "/", &[], "").is(200).text().contains(&server.token));
    assert_ne!(serve(&[]).0.token, server.token);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let (server, _home) = serve(&[]);
    let (bearer, port) = (server.bearer(), server.host.rsplit(':').next().unwrap());
    let with =
        |path, name, value: &str| server.send("GET", path, &[("authorization", &bearer), (name, value)], "");
    for path in ["/api/projects", "/"] {
        for host in
            [format!("example.test:{port}"), format!("localhost.example.test:{port}"), "127.0.0.1".into()]
        {
            with(path, "host", &host).fails(403, "foreign_host");
        }
        for origin in
            ["http://example.test", "null", "http://127.0.0.1:1", &format!("https://{}", server.host)]
        {
            let refused = with(path, "origin", origin).fails(403, "foreign_origin");
            assert!(!refused.headers.contains_key("access-control-allow-origin"));
        }
        with(path, "host", &format!("localhost:{port}")).is(200);
        let page = with(path, "origin", &format!("http://{}", server.host)).is(200);
        assert!(page.headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    }
}

#[test]
fn a_ticket_opens_one_download_and_nothing_else() {
    let (server, _home) = serve(&[]);
    let run = server.run(build("ticketed"));
    let issued = server.post("/api/tickets", json!({})).json();
    let with_ticket =
        |method, path| server.send(method, &format!("{path}?ticket={}", text(&issued, "ticket")), &[], "");
    with_ticket("GET", "/api/projects").fails(401, "unauthorized");
    with_ticket("POST", "/api/tickets").fails(401, "unauthorized");
    assert_eq!(with_ticket("GET", "/api/projects/ticketed/zip").is(200).bytes, server.zip(&run));
    with_ticket("GET", "/api/projects/ticketed/zip").fails(401, "unauthorized");
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    let (server, _home) = serve(&[]);
    let status = |framing: &str, body: &[u8]| {
        let mut socket = TcpStream::connect(&server.host).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let (host, bearer) = (&server.host, server.bearer());
        write!(
            socket,
            "POST /api/runs HTTP/1.1\r\nHost: {host}\r\nAuthorization: {bearer}\r\n{framing}\r\n\r\n"
        )
        .unwrap();
        socket.write_all(body).unwrap();
        BufReader::new(socket).lines().next().unwrap().unwrap()
    };
    // None of these bodies is ever finished, so a server that waited for its end would never answer.
    assert_eq!(status("Content-Length: 16000001", b""), "HTTP/1.1 413 Payload Too Large");
    assert_eq!(
        status("Content-Length: 9000000000\r\nExpect: 100-continue", b""),
        "HTTP/1.1 413 Payload Too Large"
    );
    let chunk = [&b"2000000\r\n"[..], &vec![b' '; 17_000_000]].concat();
    assert_eq!(status("Transfer-Encoding: chunked", &chunk), "HTTP/1.1 413 Payload Too Large");

    assert!(
        server
            .ask("POST", "/api/runs", vec![b' '; 20_000_000])
            .fails(413, "over_limit")
            .text()
            .contains("16 MB")
    );
    let long = server.post("/api/runs", json!({ "prompt": "x".repeat(2_000_001) }));
    assert!(long.fails(413, "over_limit").text().contains("2 MB"));
}

#[test]
fn no_route_gives_a_key() {
    const KEY: &str = "sk-never-to-be-shown-0123456789";
    let model = ScriptedModel::start(|_| Answer::Status(401, format!("Incorrect API key provided: {KEY}")));
    let home = Home::new();
    let mut tenon = home.command(&[]);
    tenon.env("TENON_API_KEY", KEY);
    let server = Server::start(tenon, &[]);
    home.tenon(&["config", "set", "connections.compatible.url", &model.url]).exits(0);
    let run = server.run(planned_by(&model));
    assert_eq!(model.received()[0].headers["authorization"], format!("Bearer {KEY}"));
    let replies = [
        server.get("/api/settings"),
        server.get("/api/runs"),
        server.get(&format!("/api/runs/{}/events", text(&run, "id"))),
        server.post("/api/list_connections", json!({})),
        server.post("/api/doctor", json!({})),
    ];
    for reply in replies {
        let text = reply.is(200).text();
        assert!(!text.contains(KEY), "{text}");
    }
    let grants = json!({ "env": ["TENON_API_KEY"] });
    server
        .post("/api/start_program", json!({ "id": run["project"], "grants": grants }))
        .fails(403, "local_only");
    let changes = json!({ "connections.compatible.key_variable": "HOME" });
    server.post("/api/set_settings", json!({ "changes": changes })).fails(403, "local_only");
}

#[test]
fn no_route_takes_a_path_or_lifts_the_sandbox() {
    let (server, home) = serve(&[]);
    let private = home.write("private.txt", "not for the API");
    server.run(build("confined"));
    for path in ["../../private.txt", private.to_str().unwrap()] {
        server.get(&format!("/api/projects/confined/file?path={path}")).fails(400, "bad_request");
    }
    server.get("/..%2fprivate.txt").fails(404, "unknown_route");
    server
        .post("/api/export_project", json!({ "id": "confined", "folder": home.path("out") }))
        .fails(400, "bad_request");
    server
        .post("/api/render", json!({ "spec": spec("confined"), "output": home.path("out") }))
        .fails(400, "bad_request");
    server
        .post("/api/set_settings", json!({ "changes": { "export_folder": home.path("out") } }))
        .fails(400, "bad_setting");
    for path in ["/api/runs", "/api/runs/confined/resume"] {
        server.post(path, json!({ "destination": { "folder": home.path("out") } })).fails(400, "bad_request");
    }
    assert!(!home.path("out").exists());

    let options = json!({ "sandbox": "none" });
    let refused = [
        ("/api/runs", json!({ "prompt": "A Python tool", "options": options })),
        ("/api/plan", json!({ "prompt": "A Python tool", "options": options })),
        ("/api/runs/confined/resume", json!({ "options": options })),
        ("/api/projects/confined/verify", options.clone()),
        ("/api/start_program", json!({ "id": "confined", "sandbox": "none" })),
        ("/api/start_program", json!({ "id": "confined", "grants": { "display": true } })),
        ("/api/set_settings", json!({ "changes": { "sandbox": " None " } })),
        ("/api/set_settings", json!({ "changes": { "editor": "code" } })),
    ];
    for (path, request) in refused {
        server.post(path, request).fails(403, "local_only");
    }
    let settings = server
        .post("/api/set_settings", json!({ "changes": { "sandbox": "native", "editor": null } }))
        .json();
    assert_eq!(settings["sandbox"], "native");
}
