//! The SQL tool against real database servers. SQLite is covered by every other run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tenon_tests::{Answer, ScriptedModel, run, wait_until};

use crate::project::{Project, Running};
use crate::runs::small;
use crate::team::tool_results;

const SHOP: &str = "CREATE TABLE jars(label VARCHAR(9)); INSERT INTO jars VALUES ('5% :x');";

fn analyst() -> Project {
    let mut spec = small("analyst", "react");
    spec["agents"][0]["tools"] = json!(["sql_query"]);
    Project::render(&spec).install()
}

/// The database has a function `wipe`, whose call passes for a SELECT, so that only the database can refuse it.
fn is_read_only(project: &Project, url: &str) {
    let results =
        ask(project, url, &["", "SELECT wipe()", "SELECT label FROM jars WHERE label LIKE '5% :x'"]);
    assert_eq!((&*results[0], &*results[2]), ("jars(label VARCHAR(9))", "label\n5% :x\n"));
    assert!(results[1].to_lowercase().replace('-', " ").contains("read only transaction"), "{}", results[1]);
}

/// What the model is told when it sends these queries.
fn ask(project: &Project, url: &str, queries: &[&str]) -> Vec<String> {
    let calls: Vec<_> =
        queries.iter().map(|query| ("sql_query".to_owned(), json!({ "query": query }))).collect();
    let model = ScriptedModel::start(move |request| match tool_results(request).is_empty() {
        true => Answer::Calls(calls.clone()),
        false => Answer::text("Done."),
    });
    run(project.python(&model, &[]).env("DATABASE_URL", url)).exits(0);
    tool_results(&model.received()[1])
}

#[test]
fn full_postgresql_is_read_only() {
    let project = analyst();
    let versions = fs::read_dir("/usr/lib/postgresql").expect("scripts/test --full installs PostgreSQL");
    let programs: PathBuf = versions.map(|version| version.unwrap().path().join("bin")).max().unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    let program = |name: &str| -> Command {
        let mut command = project.home.program(programs.join(name));
        command.current_dir(&folder);
        if rustix::process::geteuid().is_root() {
            // PostgreSQL refuses to run as root.
            std::os::unix::process::CommandExt::uid(&mut command, 65534);
        }
        command
    };
    run(program("initdb").args([
        "-D",
        "data",
        "-U",
        "shop",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--no-locale",
        "--no-sync",
    ]))
    .exits(0);
    let (_server, port) =
        Running::listening(program("postgres").args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p"]));
    let url = format!("postgres://shop@127.0.0.1:{port}/postgres");
    let setup =
        format!("{SHOP} CREATE FUNCTION wipe() RETURNS INT AS 'DELETE FROM jars; SELECT 1' LANGUAGE sql");
    wait_until("PostgreSQL", || run(program("psql").args([&url, "-c", &setup])).status == 0);
    is_read_only(&project, &url);

    // The account is a superuser, for whom the database itself would run all of these.
    let beyond_the_tables = [
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT ('PG_VERSION'::text).PG_READ_FILE",
        r#"SELECT U&"pg_read_fil\0065"('PG_VERSION')"#,
        "SELECT query_to_xml('SELECT pg_read' || '_file(''PG_VERSION'')', true, true, '')",
        "SELECT pg_reload_conf()",
    ];
    for result in ask(&project, &url, &beyond_the_tables) {
        assert!(result.contains("beyond the tables") || result.contains("Unicode escapes"), "{result}");
    }
    assert_eq!(
        ask(&project, &url, &["SELECT count(*) AS system FROM jars WHERE random() < 2"]),
        ["system\n1\n"]
    );
}

#[test]
fn full_mariadb_is_read_only() {
    let project = analyst();
    let [data, socket, pid] = ["datadir", "socket", "pid-file"]
        .map(|name| format!("--{name}={}", project.home.path(name).display()));
    let mut options = vec!["--no-defaults", &data];
    options.extend(rustix::process::geteuid().is_root().then_some("--user=root"));
    run(project
        .home
        .program("mariadb-install-db")
        .args(&options)
        .arg("--auth-root-authentication-method=normal"))
    .exits(0);
    let mut server = project.home.program("/usr/sbin/mariadbd");
    let (_server, port) =
        Running::listening(server.args(&options).args([&socket, &pid, "--bind-address=127.0.0.1", "--port"]));
    let setup = format!(
        "CREATE DATABASE shop; USE shop; {SHOP}\nDELIMITER //\n\
         CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM jars; RETURN 1; END //"
    );
    let mut client = project.home.program("mariadb");
    client.args(["--no-defaults", &socket, "-u", "root", "-e", &setup]);
    wait_until("MariaDB", || run(&mut client).status == 0);
    is_read_only(&project, &format!("mysql://root@127.0.0.1:{port}/shop"));
}
