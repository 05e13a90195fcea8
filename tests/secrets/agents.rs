//! Another coding agent, over MCP.

use std::io::{BufRead as _, BufReader, Write as _};
use std::process::Stdio;

use serde_json::{Value, json};
use tenon_tests::Home;

use crate::project::*;

#[test]
fn an_agent_gets_markers_and_its_edits_keep_the_values() {
    let (home, secret) = (Home::new(), key(1));
    let settings = format!("NAME = 'shop'\r\nKEY = '{secret}'\r\n");
    import(
        &home,
        [
            ("settings.py", settings.as_str()),
            (".pypirc", "[pypi]\npassword = made-up-4-me\n"),
            (".env", "A=1\n"),
        ],
    );
    let mut command = home.command(&["mcp"]);
    let mut server =
        command.current_dir(home.path("shop")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }))
        .unwrap();
    output.next().unwrap().unwrap();
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
    let mut id = 0;
    let mut call = |name: &str, arguments: Value| {
        id += 1;
        let params = json!({ "name": name, "arguments": arguments });
        writeln!(
            input,
            "{}",
            json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
        )
        .unwrap();
        let line = output.next().unwrap().unwrap();
        [secret.as_str(), "made-up-4-me"].iter().for_each(|secret| assert_withheld(name, &line, secret));
        serde_json::from_str::<Value>(&line).unwrap()["result"]["structuredContent"].take()
    };

    let shown = call("show", json!({ "id": "shop", "file": ".pypirc" }));
    assert!(shown.to_string().contains("password = [withheld-1]"), "{shown}");
    let read = call("read_file", json!({ "path": "settings.py" }));
    assert_eq!(read["withheld"]["secrets"], json!(["an API key in settings.py"]));
    assert_eq!(call("grep_files", json!({ "pattern": "KEY|password" }))["ok"], true);
    assert_eq!(call("run_command", json!({ "command": "cut -d = -f 2 .pypirc settings.py" }))["ok"], true);

    let text = format!("{}PORT = 80\n", read["output"].as_str().unwrap().replace('\r', ""));
    assert_eq!(call("write_file", json!({ "path": "copy.py", "text": text }))["ok"], false);
    assert_eq!(call("write_file", json!({ "path": "settings.py", "text": text }))["kept"], true);
    assert_eq!(home.read("shop/settings.py"), format!("{settings}PORT = 80\r\n"));
    call("write_file", json!({ "path": ".env", "text": "B=2\n" }));
    assert_eq!(home.read("shop/.env"), "A=1\n", "a file that it cannot see is not replaced");
    drop(input);
    server.wait().unwrap();
}
