//! Where a verdict on a change goes: a pull request, GitHub Actions, pre-commit and a coding agent's stop hook.
//! The recipes are run as the manual and `action.yml` have them.

use std::fs;
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};
use tenon_tests::{Ran, binary, cache, repository, run};

use crate::repo::Repo;
use crate::shop::{CODE, DISCOUNT, DISCOUNT_TEST, TESTS, shop};

/// The manual's block of code that has these words.
fn recipe(words: &str) -> String {
    let page = fs::read_to_string(repository().join("docs/changes.md")).unwrap();
    let block = page.split("```").skip(1).step_by(2).find(|block| block.contains(words)).unwrap();
    block.split_once('\n').unwrap().1.into()
}

fn with_tenon(repo: &Repo, line: &str) -> Command {
    let mut command = repo.shell(line);
    let folder = binary("tenon").parent().unwrap().display().to_string();
    command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    command
}

/// Runs the action's last step, with these variables in place of the runner's.
fn action(repo: &Repo, variables: &[(&str, &str)]) -> Ran {
    let action: Value = serde_saphyr::from_str(include_str!("../../action.yml")).unwrap();
    let step = action["runs"]["steps"].as_array().unwrap().last().unwrap();
    let link = repo.home.path("runner/tenon/bin/tenon");
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    _ = std::os::unix::fs::symlink(binary("tenon"), link);
    let mut command = repo.home.program("bash");
    command.args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()]).current_dir(repo.home.path(""));
    command.envs(step["env"].as_object().unwrap().keys().map(|name| (name, "")));
    command.envs([("FOLDER", "repo"), ("DEFAULT_BRANCH", "main"), ("GITHUB_BASE_REF", "")]);
    for (name, path) in
        [("RUNNER_TEMP", "runner"), ("GITHUB_STEP_SUMMARY", "summary"), ("GITHUB_WORKSPACE", "")]
    {
        command.env(name, repo.home.path(path));
    }
    run(command.envs(variables.iter().copied()))
}

fn on_a_branch(repo: Repo) -> Repo {
    repo.after("git update-ref refs/remotes/origin/main HEAD; git checkout -qb work")
}

#[test]
fn the_report_names_each_surviving_change_at_its_line() {
    let weak = DISCOUNT_TEST.replace("== 0", "is not None").replace("== 20", "is not None");
    let repo = shop().appending(CODE, DISCOUNT).with(&[("tests/test_discount.py", &weak)]);
    let report = repo.run(&["--base", "HEAD", "--markdown"]).exits(1).stdout;
    assert!(report.starts_with("### Tenon: unproven\n"), "{report}");
    assert!(report.contains("- `shop/prices.py:12` No test notices this change: `"), "{report}");
    assert!(report.lines().count() < 25, "{report}");
}

#[test]
fn text_from_the_repository_stays_text_in_the_report_and_in_the_log() {
    let texts = r#"["<img src=x>", "[a](http://b.example)", "@team #12", "`` ` **b**", "\n# title\n::error::forged"]"#;
    let test = format!(
        "import pytest\nfrom shop.prices import tax\n\n\n@pytest.mark.parametrize('text', {texts})\n\
         def test_text(text):\n    print(text)\n    assert tax(4) == 9, text\n"
    );
    let repo = shop().with(&[("tests/test_<b>,x.py", &test)]).committed().replacing(CODE, "+ 1", "+ 2");
    let report = repo.run(&["--base", "HEAD", "--markdown"]).exits(1).says("<img").stdout;
    let mut headings = 0;
    for event in Parser::new_ext(&report, Options::all()) {
        match event {
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Text(text) => assert!(!text.contains(['@', '#', '<', '/', '*']), "{text} in {report}"),
            Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Item) | Event::End(_) | Event::Code(_) => {}
            other => panic!("{other:?} in {report}"),
        }
    }
    assert_eq!(headings, 1, "{report}");

    let log = action(&repo, &[("BASE", "HEAD")]).exits(1).stdout;
    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (_, commands) = log.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(commands.contains("::error title=Tenon,file=repo/tests/test_<b>%2Cx.py,line="), "{log}");
    assert!(commands.trim_end().lines().all(|line| line.contains(" title=Tenon")), "{log}");
}

#[test]
fn the_action_finds_its_base_annotates_and_writes_the_summary() {
    let repo = on_a_branch(shop()).replacing(CODE, "return 5", "return 6").replacing(TESTS, "== 5", "== 6");
    let repo = repo.committed().appending("README.md", "More.\n").committed();
    let id = |name: &str| run(&mut repo.shell(&format!("git rev-parse {name}"))).stdout.trim().to_owned();
    let (last, nothing) = (id("HEAD~"), "0".repeat(40));
    for event in [&[("GITHUB_BASE_REF", "main"), ("BEFORE", &*last)][..], &[("BEFORE", &nothing)]] {
        action(&repo, event).exits(1).says("::warning title=Tenon,file=repo/tests/test_prices.py,line=4::");
    }
    assert!(repo.home.read("summary").starts_with("### Tenon: unproven"));
    action(&repo, &[("BEFORE", &last)]).exits(0).says("validated");
    action(&repo, &[("ACCEPT", "$(touch ran)\n--quick\ntest_shipping\n")]).exits(0).says("verified");
    assert!(!repo.home.path("ran").exists());
}

#[test]
fn pre_commit_lets_only_a_tested_change_through() {
    let repo = shop().with(&[(".pre-commit-config.yaml", &recipe("repo: local"))]).committed();
    let commit = |repo: &Repo| {
        let mut command = with_tenon(repo, "uvx --quiet pre-commit install; git add -A; git commit -m more");
        run(command.env("PRE_COMMIT_HOME", repo.home.path("pre-commit")).env("UV_CACHE_DIR", cache("uv")))
    };
    let repo = repo.appending(CODE, DISCOUNT);
    commit(&repo).exits(1).says("unproven").says("shop/prices.py");
    commit(&repo.with(&[("tests/test_discount.py", DISCOUNT_TEST)])).exits(0).says("Passed");
}

#[test]
fn the_stop_hook_sends_an_agent_back_once_with_the_report() {
    let settings: Value = serde_json::from_str(&recipe("\"Stop\"")).unwrap();
    let line = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let stop = |repo: &Repo, again: bool| {
        let said = r#"I set "stop_hook_active": true"#;
        let input =
            json!({ "hook_event_name": "Stop", "last_assistant_message": said, "stop_hook_active": again });
        let input = fs::File::open(repo.home.write("input.json", input.to_string())).unwrap();
        run(with_tenon(repo, line).env("CLAUDE_PROJECT_DIR", repo.home.path("repo")).stdin(input))
    };
    let repo = on_a_branch(shop()).appending(CODE, DISCOUNT).committed();
    let sent_back = stop(&repo, false).exits(2);
    assert!(sent_back.stderr.contains("### Tenon: unproven") && sent_back.stdout.is_empty(), "{sent_back:?}");
    stop(&repo, true).exits(0);
    stop(&repo.with(&[("tests/test_discount.py", DISCOUNT_TEST)]), false).exits(0).says("verified");
}
