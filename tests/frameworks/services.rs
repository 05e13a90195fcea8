//! The files and servers that the tools work on, a call for each tool, and what each call must give.

use std::fmt::Write as _;
use std::fs;
use std::path::PathBuf;

use axum::http::HeaderMap;
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tenon_tests::Routes;

use crate::project::Project;

pub struct Services {
    url: String,
    saved: PathBuf,
    _routes: Routes,
}

pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    gives: &'static str,
}

impl Services {
    /// Also writes the project's `.env`, as Notepad would save it.
    pub fn start(project: &Project) -> Self {
        let header = |headers: &HeaderMap, name: &str| headers[name].to_str().unwrap().to_uppercase();
        let search = async move |headers: HeaderMap, Json(body): Json<Value>| {
            let found =
                json!({ "title": body["query"], "url": "/b", "content": header(&headers, "authorization") });
            Json(json!({ "results": [found] }))
        };
        let order = async move |headers: HeaderMap, body: String| {
            format!("{body} for {}", header(&headers, "x-shop"))
        };
        let page = async || Html("<title>Hives</title><script>hidden()</script><p>Wax &amp; <b>comb</b>");
        let app = Router::new()
            .route("/search", post(search))
            .route("/shop/orders", post(order))
            .route("/page", get(page));
        let routes = Routes::serve(app);
        let address = routes.address;

        let url = format!("http://{address}");
        let settings = format!(
            "\u{feff}SEARCH_KEY=search-key\r\nWEB_SEARCH_BASE_URL={url}\r\nAPI_BASE_URL={url}/shop\r\n\
             SHOP_TOKEN=shop-token\r\nSHOP_DB=sqlite:///data/shop.db\r\nWEB_SCRAPER_ALLOWED_HOSTS={address}\r\n"
        );
        let example = project.home.read("out/.env.example");
        for (name, _) in
            settings.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split_once('='))
        {
            assert!(example.contains(&format!("{name}=")), "no {name} in {example}");
        }
        // CrewAI's own command, which reads the file of a project with no code, takes no byte-order mark.
        let has_code = project.spec["artifact_mode"] != "yaml_only";
        project.home.write("out/.env", if has_code { settings } else { example + &settings[3..] });
        project.home.write("out/data/report.pdf", pdf("Queens lay eggs"));
        project.home.write("out/data/list.csv", "name,legs\r\nbee,6\r\n");
        project.home.write("out/data/hive/dance.md", "Foragers dance to show the way.");
        project.home.write("out/data/hive/winter.md", "In winter the colony clusters.");
        let shop = rusqlite::Connection::open(project.path("data/shop.db")).unwrap();
        shop.execute_batch("CREATE TABLE jars(grams); INSERT INTO jars VALUES (250), (500)").unwrap();
        Self { url, saved: project.path("my notes/sub/brief.md"), _routes: routes }
    }

    pub fn calls(&self, with_mcp: bool) -> Vec<Call> {
        let call = |tool, arguments, gives| Call { tool, arguments, gives };
        let order = json!({ "path": "/orders", "method": "POST", "body": "{\"jars\": 2}" });
        let mut calls = vec![
            call("web_search", json!({ "query": "honey" }), "honey\n/b\nBEARER SEARCH-KEY"),
            call("pdf", json!({ "path": "report.pdf" }), "[Page 1 of 1]\nQueens lay eggs"),
            call("api", order, "Status 200\n\n{\"jars\": 2} for SHOP-TOKEN"),
            call("sql", json!({ "query": "SELECT sum(grams) AS total FROM jars" }), "total\n750"),
            call("sql", json!({ "query": "DELETE FROM jars" }), "Error: Only one SELECT"),
            call("save", json!({ "path": "sub/brief.md", "content": "Café {x}\n" }), "Saved 10 bytes"),
            call("recall", json!({ "query": "winter" }), "[winter.md]\nIn winter the colony clusters."),
            call("open", json!({ "path": "list.csv" }), "name,legs\nbee,6"),
            call("open", json!({ "path": "../.env" }), "Error: ../.env is outside the folder data."),
            call("scrape", json!({ "url": format!("{}/page", self.url) }), "Hives\nWax & comb"),
            call("lambda_tool", json!({ "expression": "6 * 7 + 0.5" }), "42.5"),
            call("fax", json!({ "request": "Hello" }), "Error: The tool fax is not written yet."),
        ];
        calls.extend(with_mcp.then(|| call("shout", json!({ "text": "buzz" }), "BUZZ!")));
        calls
    }

    pub fn check(&self, results: &[String], with_mcp: bool) {
        let calls = self.calls(with_mcp);
        assert_eq!(results.len(), calls.len(), "{results:#?}");
        for (call, result) in calls.iter().zip(results) {
            assert!(result.starts_with(call.gives), "{} gave {result:?}", call.tool);
        }
        assert_eq!(fs::read_to_string(&self.saved).unwrap(), "Café {x}\n");
        fs::remove_file(&self.saved).unwrap();
    }
}

/// A PDF of one page.
fn pdf(text: &str) -> String {
    let stream = format!("BT /F1 12 Tf ({text}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{stream}\nendstream", stream.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let (mut file, mut table) =
        (String::from("%PDF-1.4\n"), String::from("xref\n0 6\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    format!("{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len())
}
