//! The .deb, installed by dpkg under a root of its own, and run with the checkout hidden and an empty home.

use std::os::unix::fs::PermissionsExt as _;

use tenon_tests::{Server, repository, run, tree};

use crate::desktop::Desktop;
use crate::driver::{PROMPT, Window};
use crate::first_start::TEAM;

#[test]
fn full_the_deb_makes_and_exports_a_project_from_the_window_and_the_command_line() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    let mut package = home.program(repository().join("scripts/package"));
    // Build scripts watch the variables that Cargo gives a test, and would build everything again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        package.env_remove(name);
    }
    let made =
        run(package.envs(std::env::var("TENON_BIN").map(|built| ("TENON_BIN", built)))).exits(0).stdout;
    let deb = made.lines().last().unwrap();
    let megabytes = std::fs::metadata(deb).unwrap().len() as f64 / 1e6;
    println!("The .deb is {megabytes:.1} MB.");

    let depends = run(home.program("dpkg-deb").args(["--field", deb, "Depends"])).exits(0);
    depends.says("libwebkit2gtk-4.1-0 (>=").says("libc6 (>=").says("bubblewrap");
    run(home.program("apt-get").args(["install", "--simulate", "--no-install-recommends", deb])).exits(0);
    // That root has none of the dependencies, which the machine supplies.
    home.write("root/var/lib/dpkg/status", "");
    let options =
        ["--force-depends", "--force-not-root", "--force-bad-path", "--log=dpkg.log", "--install", deb];
    run(home.program("dpkg").arg("--root").arg(home.path("root")).args(options)).exits(0);
    let share = home.path("root/usr/share");
    assert_eq!(
        run(home.program("desktop-file-validate").arg(share.join("applications/tenon-desktop.desktop")))
            .exits(0)
            .stdout,
        ""
    );
    for file in
        ["icons/hicolor/256x256/apps/tenon.png", "bash-completion/completions/tenon", "doc/tenon/copyright"]
    {
        assert!(!std::fs::read(share.join(file)).unwrap().is_empty());
    }

    std::fs::create_dir(home.path("user")).unwrap();
    let [app, tenon] = ["tenon-desktop", "tenon"].map(|name| {
        let (checkout, user, installed) = (repository(), home.path("user"), home.path("root/usr/bin").join(name));
        let script = format!(
            "#!/bin/sh\nunset TENON_HOME TENON_CACHE XDG_DATA_HOME XDG_CONFIG_HOME XDG_CACHE_HOME\n\
             exec bwrap --dev-bind / / --die-with-parent --tmpfs {checkout:?} --setenv HOME {user:?} {installed:?} \"$@\"\n"
        );
        let starter = home.write(&format!("start-{name}"), script);
        std::fs::set_permissions(&starter, std::fs::Permissions::from_mode(0o755)).unwrap();
        starter
    });
    let window = Window::open_app(&desktop, &app);
    window.paste(PROMPT, TEAM).click("Generate").sees_in(".verdict h2", "Validated");
    window.tab("Files").click("graph.py").sees_in(".cm-content .code-keyword", "import");
    window.click("More ways to export").click("As a ZIP").sees_in(".toast", "Exported");
    run(desktop.program(&tenon).args(["new", TEAM, "--no-llm", "--zip", "cli.zip"])).exits(0);
    let from_cli = std::fs::read(home.path("cli.zip")).unwrap();
    assert!(tree(&home.path("user/Tenon")).into_values().eq([from_cli]), "the two ZIPs differ");

    let server = Server::start(desktop.program(&tenon), &[]);
    assert!(server.get("/").text().contains("<div id=\"root\">"), "the command line lacks the browser UI");
    assert_eq!(server.get("/api/projects").json()["projects"].as_array().unwrap().len(), 2);
    assert!(megabytes <= 30.0, "the .deb is {megabytes:.1} MB");
}
