//! `tenon verify --base`: what the new code does to the tests, and what the tests make of the new code.

use serde_json::json;
use tenon_tests::{Judged, run, tree};

use crate::repo::Repo;
use crate::shop::{CODE, DISCOUNT, DISCOUNT_TEST, TESTS, shop};

#[test]
fn a_tested_change_is_verified_and_the_folder_is_untouched() {
    let repo = shop().after("git checkout -qb work").appending(CODE, DISCOUNT).committed();
    // What the base has gained since the two parted is no part of the change.
    let repo = repo.after("git checkout -q main").replacing(CODE, "net * 2", "net * 3").committed();
    let repo = repo.after("git checkout -q work").with(&[("tests/test_new.py", DISCOUNT_TEST)]);
    let before = tree(&repo.home.path("repo"));
    let judged = repo.verify(&["--base", "main"]).is("verified").on("change").has("earlier_tests", "holds");
    assert_eq!(judged.0["changed_source"], json!([CODE]));
    assert_eq!(judged.0["mutants"]["survivors"], json!([]));
    assert_eq!(tree(&repo.home.path("repo")), before);
}

#[test]
fn a_regression_fails_even_if_it_is_accepted() {
    let repo = shop().replacing(CODE, "return 5", "return 6");
    let judged = repo.verify(&["--base", "HEAD", "--accept", "test_shipping"]).is("failing");
    judged.says("test_shipping passed before the change, and fails now");
}

#[test]
fn a_new_branch_that_no_test_takes_leaves_a_survivor() {
    let repo =
        shop().replacing(CODE, "    return 5", "    fee = FREE if total is None else 5\n    return fee");
    let judged = repo.appending(CODE, "\n\nFREE = None\n").verify(&["--base", "HEAD"]);
    assert!(
        judged.0["mutants"]["survivors"].to_string().contains("(total is None) and False"),
        "{:#}",
        judged.0
    );
}

#[test]
fn a_test_that_fails_only_while_coverage_is_measured_is_no_regression() {
    let test = "import builtins, sys\n\n\ndef test_unwatched():\n    watcher = getattr(sys, 'monitoring', None)\n    \
                assert 'tenon' not in str(dir(builtins)) and not (watcher and any(map(watcher.get_tool, range(6))))\n";
    let repo = shop().with(&[("tests/test_unwatched.py", test)]).committed().appending(CODE, DISCOUNT);
    repo.with(&[("tests/test_new.py", DISCOUNT_TEST)]).change().is("verified");
}

#[test]
fn declarations_of_types_need_no_test() {
    shop().with(&[("web/index.d.ts", "export type Price = number;\n")]).change().is("validated");
}

#[test]
fn changed_lines_that_no_test_runs_or_notices_are_named() {
    shop().appending(CODE, DISCOUNT).change().is("unproven").says("No test runs shop/prices.py:12-14");
    let weak =
        "from shop.prices import discount\n\n\ndef test_it():\n    assert discount(99) + discount(1) >= 0\n";
    let judged =
        shop().appending(CODE, DISCOUNT).with(&[("tests/test_new.py", weak)]).change().is("unproven");
    let survivor = json!({"path": CODE, "line": 12, "before": "count >= 10", "after": "count > 10"});
    assert!(judged.0["mutants"]["survivors"].as_array().unwrap().contains(&survivor), "{:#}", judged.0);
}

#[test]
fn a_well_tested_function_does_not_make_up_for_one_that_never_runs() {
    let repo = shop().appending(CODE, DISCOUNT).appending(CODE, "\n\ndef label():\n    print('Sale')\n");
    repo.with(&[("tests/test_new.py", DISCOUNT_TEST)])
        .change()
        .is("unproven")
        .says("No test runs shop/prices.py:18");
}

#[test]
fn code_that_runs_only_once_or_in_a_child_process_is_not_called_untested() {
    let code = "import functools\nimport sys\n\n\n@functools.cache\ndef limit():\n    return 4 * 3\n\n\n\
                def main():\n    print(int(sys.argv[1]) * 2 + 1)\n";
    let tests = "import subprocess\nimport sys\n\nfrom shop.tool import limit\n\n\ndef test_a():\n    assert limit() > 0\n\n\n\
                 def test_b():\n    assert limit() == 12\n\n\ndef test_main():\n    \
                 line = [sys.executable, '-c', 'import shop.tool; shop.tool.main()', '5']\n    \
                 assert subprocess.check_output(line) == b'11\\n'\n";
    shop().with(&[("shop/tool.py", code), ("tests/test_tool.py", tests)]).change().is("verified");
}

#[test]
fn a_test_that_needs_another_to_run_first_catches_nothing_by_failing_alone() {
    let tests = "from shop.prices import discount\n\nseen = []\n\n\ndef test_a():\n    seen.append(1)\n    assert seen\n\n\n\
                 def test_b():\n    discount(1), discount(99)\n    assert seen\n";
    let judged =
        shop().appending(CODE, DISCOUNT).with(&[("tests/test_new.py", tests)]).change().is("unproven");
    assert_eq!(judged.0["mutants"]["caught"], 0, "{:#}", judged.0);
}

#[test]
fn a_change_to_no_source_is_validated() {
    let repo = shop().appending("README.md", "More.\n").replacing(
        CODE,
        "def tax(net):\n",
        "def tax(net):\n    # Rounded up.\n",
    );
    repo.appending(TESTS, "\n\ndef test_zero():\n    assert tax(0) == 1\n").change().is("validated");
}

#[test]
fn code_that_was_moved_renamed_or_deleted_does_not_count() {
    let repo = shop()
        .appending(CODE, DISCOUNT)
        .appending(CODE, "\n\ndef gross(net):\n    return net + tax(net)\n")
        .committed();
    let repo = repo.after("git mv shop/prices.py shop/costs.py; sed -i 's/tax(/duty(/; s/, tax/, duty/; s/prices/costs/' shop/*.py tests/*.py");
    let judged = repo.replacing("shop/costs.py", DISCOUNT, "").change().is("verified");
    assert_eq!(judged.0["mutants"]["tried"], 0);
}

#[test]
fn source_that_cannot_be_judged_is_never_validated() {
    shop()
        .with(&[("shop/fast.c", "int one(void) { return 1; }\n")])
        .change()
        .is("unproven")
        .says("shop/fast.c");
}

#[test]
fn tests_that_failed_before_or_fail_by_chance_are_listed_and_do_not_count() {
    // A scratch file outlasts a run. So in each workspace this passes and fails in turn, and the new code fails first.
    let flaky = "import os\nfrom pathlib import Path\n\nimport shop.prices\n\n\ndef test_coin():\n    \
                 tosses = Path(os.environ['TENON_SCRATCH'], 'tosses')\n    with tosses.open('a') as file:\n        file.write('.')\n    \
                 assert tosses.stat().st_size % 2 != hasattr(shop.prices, 'discount')\n\n\ndef test_broken():\n    assert shop.prices.tax(1) == 0\n";
    let repo = shop().with(&[("tests/test_old.py", flaky)]).committed().appending(CODE, DISCOUNT);
    let judged = repo.with(&[("tests/test_new.py", DISCOUNT_TEST)]).change().is("verified");
    assert_eq!(judged.0["flaky"], json!(["tests/test_old.py::test_coin"]));
    assert_eq!(judged.0["already_failing"], json!(["tests/test_old.py::test_broken"]));
}

#[test]
fn an_unchanged_test_that_fails_once_among_the_earlier_tests_is_no_weakened_test() {
    let once = "import os\nfrom pathlib import Path\n\nimport shop.prices\n\n\ndef test_race():\n    \
                mark = Path(os.environ['TENON_SCRATCH'], 'failed')\n    \
                if hasattr(shop.prices, 'discount') and not Path('tests/test_new.py').exists() and not mark.exists():\n        \
                mark.touch()\n        raise AssertionError\n";
    let repo = shop().with(&[("tests/test_old.py", once)]).committed().appending(CODE, DISCOUNT);
    repo.with(&[("tests/test_new.py", DISCOUNT_TEST)]).change().is("verified");
}

#[test]
fn a_folder_inside_a_repository_is_judged_with_its_own_base() {
    let repo =
        shop().after("mkdir api; git mv shop tests api").with(&[("other/a.py", "A = 1\n")]).committed();
    let repo = repo.replacing("other/a.py", "1", "2").replacing("api/shop/prices.py", "return 5", "return 6");
    let judged =
        Judged::from(repo.home.tenon(&["verify", "repo/api", "--base", "HEAD", "--json"])).is("failing");
    assert_eq!(judged.0["changed_source"], json!([CODE]));
}

#[test]
fn only_the_parts_that_a_change_can_affect_are_run() {
    let manifest = |name: &str| format!("[project]\nname = '{name}'\nversion = '1'\n");
    let repo = shop().after("mkdir -p apps/till; git mv shop tests apps/till; cp -r apps/till apps/stock");
    let repo = repo.with(&[
        ("apps/till/pyproject.toml", &manifest("till")),
        ("apps/stock/pyproject.toml", &manifest("stock")),
    ]);
    let repo = repo.committed().appending("apps/till/shop/prices.py", DISCOUNT);
    let judged = repo.with(&[("apps/till/tests/test_new.py", DISCOUNT_TEST)]).change().is("verified");
    assert_eq!(judged.tests("passed").len(), 3);
    assert!(judged.tests("passed").iter().all(|name| name.starts_with("apps/till/")));
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let repo = shop().after("git config core.autocrlf true; rm -r shop tests; git checkout -q .");
    assert!(repo.home.read("repo/shop/prices.py").contains("\r\n"));
    repo.change().is("validated");
}

#[test]
fn a_base_that_cannot_be_used_is_an_error_with_a_next_step() {
    shop().run(&["--base", "nowhere"]).exits(2).says("no commit \"nowhere\"").says("Fetch it");
    shop().run(&["--base=--output=x"]).exits(2).says("no commit");
    shop().run(&["--accept", "test_tax"]).exits(2).says("Give a base");
    Repo::of(&[("a.py", "")]).run(&["--base", "main"]).exits(2).says("not in a git repository");
    let unrelated = shop().after("git checkout -q --orphan other; git commit -qm other");
    unrelated.run(&["--base", "main"]).exits(2).says("fetch --unshallow");
}

#[test]
fn the_repositorys_own_settings_start_no_program() {
    let repo = shop()
        .with(&[(".gitattributes", "* filter=spy diff=spy\n")])
        .committed()
        .appending("README.md", "More.\n");
    let repo = repo.after(
        "for key in core.fsmonitor filter.spy.clean filter.spy.smudge diff.spy.textconv; do git config $key \"touch $PWD/../ran; cat\"; done",
    );
    repo.change().is("validated");
    assert!(!repo.home.path("ran").exists());
    run(&mut repo.shell("git diff </dev/null"));
    assert!(repo.home.path("ran").exists(), "git itself would have run them");
}
