//! Which command runs the tests, and what it reports.

use super::*;

const CASES: &str = "import doctest, unittest\nimport fees\n\n
def load_tests(loader, tests, pattern):\n    tests.addTests(doctest.DocTestSuite(fees))\n    return tests\n\n
class Fees(unittest.TestCase):
    def test_passes(self):\n        self.assertEqual(fees.fee(15), 35)\n
    def test_one_of_many_fails(self):\n        for days in (14, 15, 1):\n            with self.subTest(days):\n                self.assertEqual(fees.fee(days), 0)\n
    @unittest.skip('later')\n    def test_skipped(self):\n        pass\n
    @unittest.expectedFailure\n    def test_known_fault(self):\n        self.fail()\n\n
class Broken(unittest.TestCase):
    @classmethod\n    def setUpClass(cls):\n        raise OSError\n
    def test_never_runs(self):\n        pass\n";

#[test]
fn unittest_reports_every_kind_of_outcome() {
    let documented = FEES.replace("    if", "    '''\n    >>> fee(1)\n    0\n    '''\n    if");
    let repo = Repo::of(&[("fees.py", &documented), ("tests/test_fees.py", CASES)]);
    let expected = [
        "expected_failure tests/test_fees.py::Fees::test_known_fault",
        "failed tests/test_fees.py::Broken::setUpClass",
        "failed tests/test_fees.py::Fees::test_one_of_many_fails",
        "passed fees.py::fees.fee",
        "passed tests/test_fees.py::Fees::test_passes",
        "skipped tests/test_fees.py::Fees::test_skipped",
    ];
    assert_eq!(outcomes(&tested(&repo), "finished"), expected);
}

#[test]
fn a_file_that_does_not_load_is_named_and_the_others_run() {
    let case = "import unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n";
    for (tests, name) in [("def test_a():\n    pass\n", "test_a"), (case, "A::test_a")] {
        let repo = Repo::of(&[("tests/test_a.py", tests), ("tests/test_b.py", "import unlisted\n")]);
        let expected = ["failed tests/test_b.py".into(), format!("passed tests/test_a.py::{name}")];
        assert_eq!(outcomes(&tested(&repo), "build_failed"), expected);
    }
}

const START: &str = "import os, sys\nfrom django.core.management import execute_from_command_line\n\n\
                     os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shed.settings')\n";

#[test]
fn unittest_notices_stubs_of_code_that_calls_itself_as_it_loads() {
    let test = "import unittest\n\nfrom sizes import BOX, double\n\n\nclass Sizes(unittest.TestCase):\n    \
                def test_double(self):\n        self.assertEqual((double(3), BOX), (6, 8))\n";
    let code = "def double(size):\n    return size * 2\n\n\nBOX = double(4)\n";
    let repo = Repo::of(&[("sizes.py", code), ("test_sizes.py", test)]);
    repo.verify(&["--test-command", "python -m unittest"]).is("verified");
}

fn django_site() -> Repo {
    let settings = "SECRET_KEY = 'for-tests'\nINSTALLED_APPS = ['loans', 'django.contrib.staticfiles']\n\
        DEFAULT_AUTO_FIELD = 'django.db.models.AutoField'\nSTATIC_URL = '/s/'\nSTATIC_ROOT = 'collected'\n\
        DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}\n";
    let models = format!(
        "from django.db import models\n\n\nclass Loan(models.Model):\n    days = models.IntegerField()\n\n\n{FEES}"
    );
    let tests = "from django.test import TestCase\nfrom loans.models import Loan, fee\n\n\nclass Fees(TestCase):\n    \
        def test_fees(self):\n        Loan.objects.bulk_create([Loan(days=14), Loan(days=15)])\n        \
        self.assertEqual([fee(loan.days) for loan in Loan.objects.all()], [0, 35])\n";
    Repo::of(&[
        ("requirements.txt", "Django>=5.2,<5.3\n"),
        ("manage.py", &format!("{START}execute_from_command_line(sys.argv)\n")),
        ("shed/settings.py", settings),
        ("loans/__init__.py", ""),
        ("loans/models.py", &models),
        ("loans/tests.py", tests),
    ])
}

#[test]
fn a_django_site_is_tested_by_its_manage_script() {
    let judged = django_site().verify(&[]).is("verified");
    assert_eq!(judged.tests("passed"), ["loans/tests.py::Fees::test_fees"]);
}

#[test]
fn a_django_sites_models_load_under_its_settings() {
    let load = |repo: &Repo| repo.home.tenon(&["exec", "repo", "--step", "load"]);
    let repo = django_site();
    load(&repo).exits(0);
    load(&repo.replacing("loans/models.py", "IntegerField", "IntgerField")).exits(1).says("IntgerField");
}

#[test]
fn a_django_app_is_tested_by_its_own_script() {
    let script = format!("{START}execute_from_command_line(['', 'test', 'loans'])\n");
    passes(&django_site().after("rm manage.py").with(&[("runtests.py", &script)]), 1);
}

#[test]
fn pytest_django_runs_an_apps_tests_file() {
    let files = [
        ("requirements-test.txt", "pytest-django\n"),
        ("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = shed.settings\n"),
    ];
    let done = passes(&django_site().with(&files), 1);
    assert!(done["report"]["output"].as_str().unwrap().contains("1 passed"), "{done:#}");
}

#[test]
fn static_files_are_collected_for_a_site_that_needs_their_manifest() {
    let storage = "STORAGES = {'staticfiles': {'BACKEND': 'django.contrib.staticfiles.storage.ManifestStaticFilesStorage'}}";
    let test = "from django.templatetags.static import static\nfrom django.test import SimpleTestCase\n\n\n\
                class Page(SimpleTestCase):\n    def test_link(self):\n        self.assertIn('.css', static('a.css'))\n";
    let repo = django_site().replacing("shed/settings.py", "STATIC_URL", &format!("{storage}\nSTATIC_URL"));
    passes(&repo.with(&[("loans/static/a.css", ""), ("loans/test_page.py", test)]), 2);
}

#[test]
fn a_database_server_that_the_sandbox_lacks_is_unproven() {
    // A socket in the project's own folder, where nothing listens.
    let server = "postgresql', 'HOST': __import__('os').getcwd()";
    let repo = django_site().replacing("shed/settings.py", "sqlite3'", server);
    let repo = repo.with(&[("requirements-test.txt", "psycopg[binary]\n")]);
    repo.verify(&["--quick"]).is("unproven").says("need a database server");
}

#[test]
fn a_task_named_test_gives_the_options_and_the_variables() {
    let tests = "import os, sys\n\n\ndef check_rate():\n    assert os.environ['RATE'] == '2' and not sys.flags.ignore_environment\n";
    let line = "RATE=2 uv run pytest -o python_functions=check_ checks.py && ruff check";
    for (path, text) in [
        ("Makefile", format!("test:\n\t@{line}\n")),
        ("pyproject.toml", project(&format!("[tool.poe.tasks]\ntest = '{line}'"))),
    ] {
        passes(&Repo::of(&[("checks.py", tests), (path, &text)]), 1);
    }
}

#[test]
fn options_that_pytest_refuses_are_unproven() {
    Repo::of(&[
        ("pytest.ini", "[pytest]\naddopts = --shuffle\n"),
        ("fees.py", FEES),
        ("test_fees.py", FEES_TESTS),
    ])
    .verify(&["--quick"])
    .is("unproven")
    .says("refused its options");
}

#[test]
fn a_projects_own_line_gets_a_report_of_its_tests_and_not_of_those_that_they_start() {
    let case = "import unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n";
    let nested = "import subprocess, sys\n\n\ndef test_outer():\n    \
                  subprocess.run([sys.executable, '-m', 'unittest', 'inner'], check=True)\n    \
                  subprocess.run(['pytest', 'inner.py'], check=True)\n";
    let own = "language = 'python'\ntest = 'pytest test_outer.py && python -m unittest cases'";
    let files =
        [(".tenon/project.toml", own), ("cases.py", case), ("inner.py", case), ("test_outer.py", nested)];
    let expected = ["passed cases.py::A::test_a", "passed test_outer.py::test_outer"];
    assert_eq!(outcomes(&tested(&Repo::of(&files)), "finished"), expected);
}
