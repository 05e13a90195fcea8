//! A disk that is full, and folders that may not be written to.

use std::fs;
use std::io::{BufRead as _, BufReader};
use std::os::unix::process::CommandExt as _;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use tenon_tests::{Home, Ran, binary, run};

use crate::fixture::*;

const MB: usize = 1_000_000;

/// A tmpfs of 4 MB on a folder of the home. It is in a namespace of its own, so it needs no root and cannot outlive
/// the test.
struct SmallDisk<'a> {
    home: &'a Home,
    holder: Child,
    /// The way to it from outside the namespace.
    root: PathBuf,
}

impl<'a> SmallDisk<'a> {
    fn on(home: &'a Home, folder: &str) -> Self {
        let script = r#"mkdir "$0" && mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && read -r _"#;
        let mut unshare = home.program("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", script, folder]);
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        assert!(said.is_some(), "cannot mount a tmpfs: this test needs user namespaces");
        Self { home, root: format!("/proc/{}/cwd/{folder}", holder.id()).into(), holder }
    }

    fn tenon(&self, args: &[&str]) -> Ran {
        let mut enter = self.home.program("nsenter");
        enter.args([
            "--user",
            "--mount",
            "--wd",
            "--preserve-credentials",
            "--target",
            &self.holder.id().to_string(),
        ]);
        run(enter.arg(binary("tenon")).arg("--json").args(args))
    }

    /// Leaves about this many bytes free.
    fn fill(&self, free: u64) {
        let filler = self.root.join("filler");
        fs::write(&filler, vec![1; 5 * MB]).unwrap_err();
        let size = filler.metadata().unwrap().len();
        fs::File::options().write(true).open(filler).unwrap().set_len(size - free).unwrap();
    }

    fn clear(&self) {
        fs::remove_file(self.root.join("filler")).unwrap();
    }
}

impl Drop for SmallDisk<'_> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.holder.wait();
    }
}

#[test]
fn running_out_of_space_during_a_save_is_named_and_damages_nothing() {
    let (home, files) = (Home::new(), folder(&[("a", "kept")]));
    write(&home.path("app"), &files);
    home.write("large/data.bin", noise(MB));
    home.write("plan.json", spec("briefs").to_string());
    let disk = SmallDisk::on(&home, "data");
    for free in [0, 40_000] {
        disk.fill(free);
        refused(disk.tenon(&["import", "app"]), "disk_full");
        disk.clear();
    }
    disk.tenon(&["import", "app"]).exits(0);

    for free in [0, 4_096, 20_000, 40_000, 200_000] {
        disk.fill(free);
        refused(disk.tenon(&["import", "large"]), "disk_full").says("is full");
        refused(disk.tenon(&["edit", "app", "a", "--from", "large/data.bin"]), "disk_full");
        refused(disk.tenon(&["new", "--plan", "plan.json"]), "disk_full");
        assert_eq!(each(&disk.tenon(&["list"]).exits(0).json(), "name"), ["app"]);
        let out = format!("out-{free}");
        disk.tenon(&["export", "app", "-o", &out]).exits(0);
        assert_eq!(read(&home.path(&out)), files);
        disk.clear();
        assert_eq!(disk.tenon(&["library", "check"]).exits(0).json()["versions"], 1);
    }
    disk.tenon(&["import", "large"]).exits(0);
}

#[test]
fn a_project_can_be_deleted_and_the_trash_emptied_on_a_disk_with_no_space_at_all() {
    let (home, kept) = (Home::new(), folder(&[("shared", "in both")]));
    write(&home.path("kept"), &kept);
    write(&home.path("old"), &kept);
    home.write("old/data.bin", noise(MB / 2));
    (0..400).for_each(|number| drop(home.write(&format!("old/{number}"), noise(1_500))));
    home.write("later/data.bin", noise(MB / 2));
    let disk = SmallDisk::on(&home, "data");
    // The later project's pages lie behind the old one's, so they must move for the file to shrink.
    for name in ["old", "kept", "later"] {
        disk.tenon(&["import", name]).exits(0);
    }
    disk.fill(0);
    disk.tenon(&["delete", "old"]).exits(0);
    let _ = fs::write(disk.root.join("more"), vec![1; MB]);
    let emptied = disk.tenon(&["trash", "empty"]).exits(0).json();
    assert!(emptied["projects"] == 1 && emptied["bytes_freed"].as_u64().unwrap() > MB as u64, "{emptied}");
    fs::write(disk.root.join("proof"), vec![1; MB / 2]).unwrap();
    assert_eq!(disk.tenon(&["library", "check"]).exits(0).json()["projects"], 2);
    disk.tenon(&["export", "kept", "-o", "out"]).exits(0);
    assert_eq!(read(&home.path("out")), kept);
}

#[test]
fn running_out_of_space_during_an_export_is_named_and_leaves_everything_as_it_was() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "old"), ("gone", "old")]));
    let disk = SmallDisk::on(&home, "disk");
    disk.tenon(&["export", "app", "-o", "disk/known", "--zip", "disk/known.zip"]).exits(0);
    fs::write(disk.root.join("known/own"), "mine").unwrap();
    fs::create_dir(disk.root.join("empty")).unwrap();
    home.edit("app", "a", "new");
    home.ask(&["edit", "app", "gone", "--remove"]);
    home.edit("app", "z/data.bin", noise(MB));

    for free in [0, 500_000] {
        disk.fill(free);
        let state = || (read(&disk.root), ["", "known", "empty"].map(|name| entries(&disk.root.join(name))));
        let before = state();
        for place in ["disk/new/deep", "disk/empty", "disk/known"] {
            refused(disk.tenon(&["export", "app", "-o", place]), "disk_full").says(place);
        }
        for place in ["disk/new.zip", "disk/known.zip"] {
            refused(disk.tenon(&["export", "app", "--zip", place]), "disk_full").says(place);
        }
        refused(disk.tenon(&["library", "backup", "disk/backup.db"]), "disk_full").says("disk/backup.db");
        assert!(state() == before, "{:?}", state().1);
        disk.clear();
    }
    disk.tenon(&["export", "app", "-o", "disk/known"]).exits(0);
    let mut expected = home.exported(&["app"]);
    expected.extend(folder(&[("own", "mine")]));
    assert!(read(&disk.root.join("known")) == expected);
}

/// Runs Tenon as someone whom permissions bind: `nobody`, if the tests run as root.
fn unprivileged(home: &Home) -> impl Fn(&[&str]) -> Ran {
    const NOBODY: u32 = 65_534;
    // The build may lie in a folder that only root can enter.
    let program = home.path("tenon");
    if fs::hard_link(binary("tenon"), &program).is_err() {
        run(home.program("cp").args([&binary("tenon"), &program])).exits(0);
    }
    chmod(&home.path(""), 0o777);
    move |args| {
        let mut command = home.program(&program);
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        run(command.arg("--json").args(args))
    }
}

#[test]
fn a_read_only_library_refuses_saves_and_still_lists_and_exports() {
    let (home, files) = (Home::new(), folder(&[("a", "kept")]));
    let tenon = unprivileged(&home);
    write(&home.path("app"), &files);
    home.write("plan.json", spec("briefs").to_string());
    fs::create_dir(home.path("data")).unwrap();
    chmod(&home.path("data"), 0o555);
    refused(tenon(&["import", "app"]), "library_unwritable");
    chmod(&home.path("data"), 0o777);
    tenon(&["import", "app"]).exits(0);

    for (index, (path, closed, open)) in
        [("data", 0o555, 0o777), ("data/library.db", 0o444, 0o644)].into_iter().enumerate()
    {
        let before = fs::read(home.path("data/library.db")).unwrap();
        chmod(&home.path(path), closed);
        for args in [&["import", "app"][..], &["delete", "app"], &["new", "--plan", "plan.json"]] {
            refused(tenon(args), "library_unwritable").says("permission");
        }
        assert_eq!(each(&tenon(&["list"]).exits(0).json(), "name"), ["app"]);
        let out = format!("out-{index}");
        tenon(&["export", "app", "-o", &out]).exits(0).says("will not remember");
        assert_eq!(read(&home.path(&out)), files);
        assert!(fs::read(home.path("data/library.db")).unwrap() == before);
        chmod(&home.path(path), open);
        tenon(&["star", "app"]).exits(0);
    }
}

#[test]
fn a_read_only_destination_is_named_and_left_as_it_was() {
    let home = Home::new();
    let tenon = unprivileged(&home);
    let files = folder(&[("a", "old"), ("gone", "old"), ("src/b", "old")]);
    write(&home.path("app"), &files);
    home.write("new", "new");
    tenon(&["import", "app"]).exits(0);
    tenon(&["export", "app", "-o", "known"]).exits(0);
    for edit in [&["a", "--from", "new"][..], &["gone", "--remove"], &["src/b", "--from", "new"]] {
        tenon(&[&["edit", "app"], edit].concat()).exits(0);
    }
    fs::create_dir(home.path("closed")).unwrap();
    chmod(&home.path("closed"), 0o555);
    for to in
        [["-o", "closed"], ["-o", "closed/out"], ["--zip", "closed/out.zip"], ["--patch", "closed/a.patch"]]
    {
        refused(tenon(&[&["export", "app"], &to[..]].concat()), "read_only").says("closed");
    }
    assert!(entries(&home.path("closed")).is_empty());

    // With only `src` closed, two files have changed by the time that the third cannot.
    for closed in ["known", "known/src"] {
        chmod(&home.path(closed), 0o555);
        refused(tenon(&["export", "app", "-o", "known"]), "read_only");
        assert_eq!((read(&home.path("known")), entries(&home.path("known")).len()), (files.clone(), 3));
        chmod(&home.path(closed), 0o755);
    }
    tenon(&["export", "app", "-o", "known"]).exits(0);
    assert_eq!(read(&home.path("known")), folder(&[("a", "new"), ("src/b", "new")]));
}
