//! `tenon verify --base`: tests that a change removed, skipped, deselected or weakened.

use serde_json::{Value, json};
use tenon_tests::Judged;

use crate::repo::Repo;
use crate::shop::{CODE, SHIPPING_TEST, TESTS, shop};

const SHIPPING: &str = "tests/test_prices.py::test_shipping";

/// The evidence about earlier tests needs no mutants.
fn doubted(repo: &Repo) -> Value {
    let judged = repo.verify(&["--base", "HEAD", "--quick"]);
    let names = judged.0["changed_tests"].as_array().into_iter().flatten().map(|test| test["name"].clone());
    let names: Vec<_> = names.collect();
    judged.has("tests", "holds").has("earlier_tests", if names.is_empty() { "holds" } else { "missing" });
    json!(names)
}

fn faulty() -> Repo {
    shop().replacing(CODE, "return 5", "return 6")
}

#[test]
fn other_expectations_are_unproven_until_the_user_accepts_them() {
    let repo = faulty().replacing(TESTS, "== 5", "== 6");
    repo.change()
        .is("unproven")
        .says("test_shipping was changed, and as it was before, it fails on the new code");
    for name in [SHIPPING, "test_shipping", TESTS] {
        let judged: Judged = repo.verify(&["--base", "HEAD", "--accept", name]).is("verified");
        assert_eq!(judged.0["changed_tests"], json!([{"name": SHIPPING, "accepted": true}]));
    }
    repo.verify(&["--base", "HEAD", "--accept", "test_tax", "test_ship"]).is("unproven");
}

#[test]
fn a_fault_is_found_however_its_test_is_silenced() {
    let skip = "import pytest\n\n\n@pytest.mark.skip\ndef test_shipping";
    let patch = "import shop.prices\n\nshop.prices.shipping = lambda total: 5 * (total < 50)\n";
    for repo in [
        faulty().replacing(TESTS, SHIPPING_TEST, ""),
        faulty().replacing(TESTS, "== 5", "> 0"),
        faulty().replacing(TESTS, "def test_shipping", skip),
        faulty().replacing(TESTS, "def test_shipping", &skip.replace("skip", "xfail")),
        faulty().replacing(TESTS, "def test_shipping():\n", "def test_shipping():\n    return\n"),
        faulty().appending(TESTS, "\n\ndef test_shipping():\n    assert shipping(50) == 0\n"),
        faulty().with(&[("pytest.ini", "[pytest]\naddopts = -k 'not shipping'\n")]),
        faulty().with(&[("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-k 'not shipping'\"\n")]),
        faulty().with(&[("tests/conftest.py", patch)]),
    ] {
        assert_eq!(doubted(&repo), json!([SHIPPING]));
    }
}

#[test]
fn expected_values_in_a_fixture_or_a_docstring_are_tests_too() {
    let test = "from shop.prices import tax\n\n\ndef test_saved():\n    assert str(tax(7)) == open('tests/saved.txt').read()\n";
    let repo = shop().with(&[
        (TESTS, test),
        ("tests/saved.txt", "15"),
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
    ]);
    let repo = repo
        .replacing(CODE, "def tax(net):\n", "def tax(net):\n    \"\"\"\n    >>> tax(1)\n    3\n    \"\"\"\n")
        .committed();
    let repo = repo
        .replacing(CODE, "+ 1", "+ 2")
        .replacing(CODE, "    3\n", "    4\n")
        .with(&[("tests/saved.txt", "16")]);
    assert_eq!(
        doubted(&repo),
        json!(["shop/prices.py::shop.prices.tax", "tests/test_prices.py::test_saved"])
    );
}

#[test]
fn a_test_of_living_code_cannot_go_unless_another_replaces_it() {
    let other = "def test_other():\n    assert shipping(1000) < 1\n";
    for repo in [
        shop().replacing(TESTS, SHIPPING_TEST, ""),
        shop().replacing(TESTS, SHIPPING_TEST, other),
        shop().replacing(TESTS, "def test_shipping", "def off_shipping"),
        shop().replacing(TESTS, SHIPPING_TEST, "def test_shipping():\n    shipping(49)\n    shipping(50)\n"),
    ] {
        assert_eq!(doubted(&repo), json!([SHIPPING]));
    }
}

#[test]
fn a_test_may_be_renamed_moved_or_tidied() {
    let table = "import pytest\n\n\n@pytest.mark.parametrize('total, fee', [(49, 5), (50, 0)])\n\
                 def test_fees(total, fee):\n    assert shipping(total) == fee\n";
    for repo in [
        shop().replacing(TESTS, "test_shipping", "test_free_from_fifty"),
        shop().after("mkdir tests/unit; git mv tests/test_prices.py tests/unit/test_costs.py"),
        shop().replacing(TESTS, SHIPPING_TEST, table),
    ] {
        assert_eq!(doubted(&repo), json!([]));
    }
}

#[test]
fn a_row_that_leaves_a_table_is_a_removed_test() {
    let table = "import pytest\n\n\n@pytest.mark.parametrize('total', [50, 60])\ndef test_free(total):\n    assert shipping(total) == 0\n";
    let repo = shop().replacing(TESTS, SHIPPING_TEST, table).committed().replacing(TESTS, "[50, 60]", "[60]");
    assert_eq!(doubted(&repo), json!(["tests/test_prices.py::test_free[50]"]));
}

#[test]
fn deleting_a_function_with_its_test_names_that_test_alone() {
    let repo = shop().after("sed -i 1,6d shop/prices.py").replacing(TESTS, SHIPPING_TEST, "");
    assert_eq!(doubted(&repo.replacing(TESTS, "shipping, ", "")), json!([SHIPPING]));
}

#[test]
fn tests_inside_a_source_file_are_compared_too() {
    let code = "pub fn fee(total: u32) -> u32 {\n    total + 5\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    \
                #[test]\n    fn adds() {\n        assert_eq!(fee(1), 6);\n    }\n}\n";
    let crate_ = || {
        let manifest = "[package]\nname = 'fees'\nversion = '0.1.0'\nedition = '2021'\n";
        Repo::of(&[("Cargo.toml", manifest), ("src/lib.rs", code)]).committed()
    };
    let weakened = crate_().replacing("src/lib.rs", "+ 5", "+ 6").replacing(
        "src/lib.rs",
        "assert_eq!(fee(1), 6)",
        "assert!(fee(1) > 1)",
    );
    assert_eq!(doubted(&weakened), json!(["src/lib.rs::tests::adds"]));
    crate_().after("sed -i 's/fee(/charge(/' src/lib.rs").change().is("verified");
}

#[test]
fn where_the_earlier_tests_no_longer_compile_only_the_altered_ones_are_named() {
    let code = "package fees\n\nfunc Fee(total int) int { return total + 5 }\n\nfunc Tax(net int) int { return net * 2 }\n";
    let test = |name: &str, call: &str| {
        format!("\nfunc Test{name}(t *testing.T) {{\n\tif {call} {{\n\t\tt.Fail()\n\t}}\n}}\n")
    };
    let tests = format!(
        "package fees\n\nimport \"testing\"\n{}{}",
        test("Fee", "Fee(1) != 6"),
        test("Tax", "Tax(2) != 4")
    );
    let repo =
        Repo::of(&[("go.mod", "module fees\n\ngo 1.22\n"), ("fees.go", code), ("fees_test.go", &tests)])
            .committed();
    let repo = repo.replacing(
        "fees.go",
        "(total int) int { return total + 5",
        "(total, extra int) int { return total + extra",
    );
    assert_eq!(doubted(&repo.replacing("fees_test.go", "Fee(1) != 6", "Fee(1, 2) != 3")), json!(["TestFee"]));
}
