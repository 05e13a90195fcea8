//! What the sandbox's copy of a repository has, and whose fault a run that cannot be made is.

use tenon_tests::{Judged, run};

use crate::repo::Repo;
use crate::shop::{CODE, shop};

/// A test with this body passes in the sandbox.
#[track_caller]
fn assert_passes(repo: Repo, body: &str) -> Judged {
    let body = body.replace('\n', "\n    ");
    let test =
        format!("import os\nfrom subprocess import getoutput as sh\n\n\ndef test_copy():\n    {body}\n");
    let judged = repo.with(&[("tests/test_copy.py", &test)]).verify(&["--quick"]).has("tests", "holds");
    assert!(judged.tests("passed").contains(&"tests/test_copy.py::test_copy"));
    judged
}

#[test]
fn the_copy_has_what_git_tracks_and_not_what_it_ignores() {
    let files = [
        (".gitignore", "*.log\nout/\n"),
        ("a.log", ""),
        ("out/kept", ""),
        ("build/steps.py", ""),
        ("dist/a.txt", ""),
    ];
    let repo = shop().with(&files).after("git add -f .").with(&[
        ("b.log", ""),
        ("out/new", ""),
        ("mine", ""),
        ("build/new.py", ""),
    ]);
    assert_passes(
        repo.after("echo mine > .git/info/exclude"),
        "assert all(map(os.path.exists, ['a.log', 'out/kept', 'build/steps.py', 'build/new.py', 'dist/a.txt']))\n\
         assert not any(map(os.path.exists, ['b.log', 'out/new', 'mine']))",
    );
}

#[test]
fn a_package_called_build_is_source_without_git_too() {
    let repo = shop().after("rm -rf .git").with(&[("build/__init__.py", "A = 1\n"), ("dist/a.whl", "")]);
    assert_passes(repo, "import build\nassert build.A == 1 and not os.path.exists('dist')");
}

#[test]
fn empty_folders_and_links_are_kept_and_a_link_that_leads_outside_is_named() {
    let repo = shop().after("mkdir -p var/empty; ln -s shop current; ln -s README.md INDEX; echo 1 > ../private; ln -s ../private notes");
    let judged = assert_passes(
        repo,
        "assert os.listdir('var/empty') == [] and not os.path.lexists('notes')\n\
         assert [os.readlink('current'), os.readlink('INDEX')] == ['shop', 'README.md']",
    );
    judged.says("a link that leads outside").says("notes");
}

#[test]
fn git_answers_about_versions_and_has_no_credential_hook_or_old_file() {
    let repo = shop()
        .with(&[("old.txt", "hunter1\n")])
        .committed()
        .after("git tag -am one v1.0; git rm -q old.txt")
        .committed();
    let repo = repo.after(
        "git remote add origin https://me:hunter2@example.org/a.git; echo hunter3 > .git/hooks/pre-commit; \
         echo hunter4 >> README.md; git stash -q",
    );
    assert_passes(
        repo,
        "assert sh('git describe --dirty').startswith('v1.0-1-g') and not sh('git diff HEAD')\n\
         assert sh('git branch --show-current') == 'main' and 'shop/prices.py' in sh('git ls-files')\n\
         assert 'hunter' not in sh('git cat-file --batch-all-objects --batch | strings; grep -ra hunter .git')",
    );
}

#[test]
fn a_tracked_env_file_stays_out_of_the_history_too() {
    let repo = shop().with(&[(".env", "KEY=hunter1\n")]).committed();
    assert_passes(
        repo,
        "assert 'hunter' not in sh('git show HEAD:.env; cat .env') and '# Shop' in sh('git show HEAD:README.md')",
    );
}

#[test]
fn a_folder_of_a_repository_has_its_siblings() {
    let test = "def test_sibling():\n    assert open('../data/rate').read() == '5'\n";
    let repo = shop()
        .after("mkdir api; git mv shop tests api")
        .with(&[("data/rate", "5"), ("api/tests/test_s.py", test)])
        .committed();
    Judged::from(repo.home.tenon(&["verify", "repo/api", "--quick", "--json"])).has("tests", "holds");
}

#[test]
fn flags_name_the_commands_and_what_an_install_builds_stays() {
    let tap = "grep -q 1 shop/version && printf '1..2\\nok 1 - built\\nnot ok 2 - other\\n'; exit 1";
    let judged =
        shop().verify(&["--install-command", "echo 1 > shop/version", "--test-command", tap]).is("failing");
    assert_eq!((judged.tests("passed"), judged.tests("failed")), (vec!["built"], vec!["other"]));
}

#[test]
fn a_runner_with_no_report_gives_its_exit_status() {
    shop().verify(&["--test-command", "true"]).is("unproven").says("wrote no report");
    let judged = shop().verify(&["--test-command", "exit 3"]).is("failing");
    assert_eq!(judged.0["tests"]["exit_status"], 3);
}

#[test]
fn tenons_own_limits_leave_the_verdict_unproven() {
    let with = |variable: &str, value: &str, line: &str| {
        let repo = shop();
        let mut command = repo.home.command(&[
            "verify",
            "repo",
            "--json",
            "--install-command",
            "true",
            "--test-command",
            line,
        ]);
        Judged::from(run(command.env(variable, value))).is("unproven").says(variable)
    };
    with("TENON_DISK_LIMIT", "5", "head -c 20000000 /dev/zero > big; sleep 20; exit 1");
    with("TENON_TIME_LIMIT", "1", "sleep 20");
}

#[test]
fn a_change_is_not_blamed_for_tests_that_did_not_load_before_it() {
    let broken = shop().replacing(CODE, "def shipping", "import absent\n\n\ndef shipping");
    broken.change().is("failing");
    broken
        .committed()
        .replacing(CODE, "return 5", "return 6")
        .change()
        .is("unproven")
        .says("before the change too");
}
