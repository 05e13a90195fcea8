//! The command line, installed as docs/install.md says, on a machine with no Node.

use std::os::unix::fs::PermissionsExt as _;

use tenon_tests::{Home, Server, cache, repository, run};

use crate::TEAM;

/// Installs what is committed. `--debug` only saves time.
#[test]
fn full_the_command_line_installs_from_git_with_no_node() {
    let home = Home::new();
    for name in ["node", "npm", "npx"] {
        let stand_in = home.write(&format!("no-node/{name}"), "#!/bin/sh\nexit 127\n");
        std::fs::set_permissions(stand_in, std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut cargo = home.program("cargo");
    cargo.env("PATH", format!("{}:{}", home.path("no-node").display(), std::env::var("PATH").unwrap()));
    cargo.args(["install", "--locked", "--git", &format!("file://{}", repository().display()), "tenon-cli"]);
    run(cargo.args(["--debug", "--root", "installed", "--target-dir"]).arg(cache("install"))).exits(0);

    let tenon = || {
        let mut command = home.program(home.path("installed/bin/tenon"));
        command.env("HOME", home.path("user")).env_remove("TENON_HOME").env_remove("XDG_DATA_HOME");
        command
    };
    std::fs::create_dir(home.path("user")).unwrap();
    let project = run(tenon().args(["new", TEAM, "--no-llm", "--json"])).exits(0).json();
    run(tenon().args(["export", crate::text(&project, "id"), "-o", "out"])).exits(0);
    home.tenon(&["validate", "out"]).exits(0).says("validated");

    let server = Server::start(tenon(), &[]);
    assert!(server.get("/").text().contains("no browser UI"));
    assert_eq!(server.get("/api/projects").json()["projects"][0]["id"], project["id"]);
}
