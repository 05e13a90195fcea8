//! The verdict's decisions, as tables.

use std::sync::LazyLock;

use super::*;
use crate::language::Languages;
use crate::{File, Templates};

type Texts<'a> = &'a [(&'a str, &'a str)];

const BASES: [Criteria; 5] =
    [Criteria::Plan, Criteria::Refinement, Criteria::Change, Criteria::TestsOnly, Criteria::Spec];

fn part(evidence: impl IntoIterator<Item = (EvidenceKind, EvidenceStatus)>) -> Assessment {
    let evidence =
        evidence.into_iter().map(|(kind, status)| Evidence { kind, status, detail: "Seen.".into() });
    Assessment {
        evidence: evidence.collect(),
        changed_source: vec!["calc.py".into()],
        ..Assessment::default()
    }
}

fn verdict(basis: Criteria, parts: &[Assessment]) -> Verdict {
    conclude(basis, parts.iter().map(|part| (String::new(), part.clone())).collect(), Assessment::default())
        .verdict
}

fn sources(language: &str, files: Files) -> Sources {
    static LANGUAGES: LazyLock<Languages> = LazyLock::new(|| Languages::load(&Templates::built_in()));
    let pack = LANGUAGES.get(language).unwrap();
    Sources::new(files, |path| Some(pack.class(path)))
}

fn evaluation(language: &str, before: Option<Texts>, now: Texts) -> Evaluation {
    let read = |texts: Texts| sources(language, Files::of(texts.iter().copied()).unwrap());
    Evaluation::new(
        if before.is_some() { Criteria::Refinement } else { Criteria::Plan },
        read(now),
        None,
        before.map(read),
    )
}

#[test]
fn each_kind_decides_the_verdict_where_its_basis_requires_it() {
    use EvidenceKind::{Agreement, EarlierTests, Mutants, Stubs, Tampering, Tests, Validators};
    let all: Vec<_> = EvidenceKind::all().collect();
    let of_refinement: Vec<_> = EvidenceKind::all().filter(|kind| *kind != Agreement).collect();
    let of_plan: Vec<_> = of_refinement.iter().copied().filter(|kind| *kind != EarlierTests).collect();
    for (basis, required, short) in [
        (Criteria::Plan, &of_plan[..], Verdict::Unproven),
        (Criteria::Change, &[Validators, Tests, EarlierTests, Mutants, Tampering], Verdict::Unproven),
        (Criteria::Refinement, &of_refinement, Verdict::Unproven),
        (Criteria::TestsOnly, &[Tests, Stubs, Mutants, Tampering], Verdict::Unproven),
        (Criteria::Spec, &[Validators, Tests], Verdict::Validated),
    ] {
        let whole = part(all.iter().map(|kind| (*kind, Holds)));
        for kind in &all {
            let absent = if required.contains(kind) { short } else { Verdict::Verified };
            for (status, expected) in [
                (Some(Holds), Verdict::Verified),
                (None, absent),
                (Some(Missing), short),
                (Some(Fails), Verdict::Failing),
            ] {
                let rest = all.iter().filter(|other| *other != kind).map(|other| (*other, Holds));
                let own = part(rest.chain(status.map(|status| (*kind, status))));
                // Another part's evidence does not stand in for it.
                assert_eq!(verdict(basis, &[whole.clone(), own]), expected, "{basis:?} {kind:?} {status:?}");
            }
        }
        assert_eq!(verdict(basis, &[]), if basis == Criteria::Change { Verdict::Validated } else { short });
    }
}

/// Taking away a failure may turn `failing` into `unproven`, but never into `verified`.
#[test]
fn taking_evidence_away_never_raises_a_verdict() {
    let rank = |verdict| [Verdict::Verified, Verdict::Failing].map(|it| it == verdict);
    let mut random = fastrand::Rng::with_seed(2);
    let mut verified = 0;
    for _ in 0..3000 {
        let basis = BASES[random.usize(..4)];
        let mut parts = Vec::new();
        for _ in 0..random.usize(1..3) {
            let required = EvidenceKind::all().filter(|kind| basis.requires(*kind));
            parts.push(part(
                required.map(|kind| (kind, *[Missing, Fails].get(random.usize(..20)).unwrap_or(&Holds))),
            ));
        }
        let [was_verified, was_failing] = rank(verdict(basis, &parts));
        verified += usize::from(was_verified);
        let index = random.usize(..parts.len());
        let evidence = &mut parts[index].evidence;
        let taken = evidence.remove(random.usize(..evidence.len()));
        let [is_verified, is_failing] = rank(verdict(basis, &parts));
        assert!(!is_verified, "{basis:?} without {taken:?}");
        assert!(is_failing == was_failing || taken.status == Fails, "{basis:?} without {taken:?}");
    }
    assert!(verified > 500, "{verified}");
}

#[test]
fn no_mutant_is_missing_evidence_unless_a_change_added_no_code() {
    let (plain, sum) = ([("a.py", "NAME = 'a'\n")], [("a.py", "def f(a):\n    return a + 1\n")]);
    for (before, now, tried, caught, expected) in [
        (None, &plain, 0, 0, Missing),
        (None, &sum, 0, 0, Missing),
        (None, &sum, 10, 6, Missing),
        (None, &sum, 10, 7, Holds),
        (Some(&sum[..]), &plain, 0, 0, Holds),
        (Some(&plain[..]), &sum, 0, 0, Missing),
    ] {
        let mut evaluation = evaluation("python", before, now);
        evaluation
            .record_mutants(MutantScore { tried, caught, survivors: Vec::new() }, &evaluation.mutants());
        assert_eq!(
            evaluation.assessment.status(EvidenceKind::Mutants),
            Some(expected),
            "{before:?} {now:?} {tried}"
        );
    }
}

#[test]
fn a_change_answers_for_new_code_and_not_for_moved_code() {
    let (f, g) = ("def f(a):\n    return a + 1\n", "def g(a):\n    return a * 2\n");
    let (both, swapped) = (format!("{f}{g}"), format!("{g}{f}"));
    let cases: [(&str, Texts, &[&str]); 8] = [
        ("deleted", &[("a.py", f)], &[]),
        ("reordered", &[("a.py", &swapped)], &[]),
        ("file renamed", &[("b.py", &both)], &[]),
        ("moved", &[("a.py", f), ("b.py", g)], &[]),
        ("renamed", &[("a.py", &both.replace("g(", "h("))], &[]),
        ("copied", &[("a.py", &both), ("b.py", g)], &["b.py"]),
        ("moved and edited", &[("a.py", f), ("b.py", &g.replace('2', "3"))], &["b.py"]),
        ("bodies swapped", &[("a.py", &(g.replace("g(", "f(") + &f.replace("f(", "g(")))], &["a.py"]),
    ];
    for (what, now, expected) in cases {
        let mutants = evaluation("python", Some(&[("a.py", &both)]), now).mutants().first;
        let mut paths: Vec<_> = mutants.iter().map(|mutant| mutant.survivor().path).collect();
        paths.dedup();
        assert_eq!(paths, expected, "{what}");
    }
}

#[test]
fn a_changed_function_with_nothing_to_mutate_is_made_to_raise() {
    for (language, path, text) in [
        ("python", "a.py", "def f(a):\n    if a:\n        raise KeyError('old')\n"),
        ("go", "a.go", "package a\n\nfunc F(a int) int {\n\tconst s = \"old\"\n\treturn a + len(s)\n}\n"),
    ] {
        let mutants =
            evaluation(language, Some(&[(path, text)]), &[(path, &text.replace("old", "new"))]).mutants();
        let changes: Vec<_> = mutants.first.iter().map(|mutant| mutant.survivor().after).collect();
        assert_eq!(changes, ["raise an error on entry"], "{language}");
    }
}

#[test]
fn a_file_must_parse_unless_it_did_not_before_or_is_a_new_fixture() {
    for (path, sound, broken, in_plan) in [
        ("demo.ipynb", "{}", "{", Fails),
        ("examples/a.xml", "<a/>", "<a>", Fails),
        ("static/app.js", "f(1);", "f(1;", Fails),
        ("tests/cases.json", "[]", "[", Holds),
    ] {
        let moved = format!("\n{broken}");
        let cases: [(Option<Texts>, &str, _); 5] = [
            (None, sound, Holds),
            (None, broken, in_plan),
            (Some(&[]), broken, in_plan),
            (Some(&[(path, sound)]), broken, Fails),
            (Some(&[(path, &moved)]), broken, Holds),
        ];
        for (before, now, expected) in cases {
            let mut evaluation = evaluation("python", before, &[(path, now)]);
            evaluation.record_validators(|_| Vec::new());
            assert_eq!(
                evaluation.assessment.status(EvidenceKind::Validators),
                Some(expected),
                "{path} {before:?}"
            );
        }
    }
}

#[test]
fn source_that_cannot_be_parsed_is_missing_evidence_unless_a_change_left_it_alone() {
    let hidden = [("a.go", "package a\n\nfunc F(a int) int {\n\treturn a ?? @@ 1\n}\n")];
    let sound = [("a.go", "package a\n")];
    for (before, now, expected) in [
        (None, &sound, None),
        (None, &hidden, Some(Missing)),
        (Some(&sound[..]), &hidden, Some(Missing)),
        (Some(&hidden[..]), &hidden, None),
    ] {
        let mut evaluation = evaluation("go", before, now);
        evaluation.record_unparsed();
        assert_eq!(evaluation.assessment.status(EvidenceKind::Mutants), expected, "{before:?} {now:?}");
        assert_eq!(evaluation.assessment.findings.first().and_then(|it| it.line), expected.map(|_| 4));
    }
    let binary = Files::from_iter([(ProjectPath::new("a.go").unwrap(), File::new(&b"\xff\0"[..]))]);
    let mut evaluation = Evaluation::new(Criteria::TestsOnly, sources("go", binary), None, None);
    evaluation.record_unparsed();
    assert_eq!(evaluation.assessment.status(EvidenceKind::Mutants), Some(Missing));
}

#[test]
fn mutants_stubs_and_locks_keep_a_files_encoding() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(_, _, Vec<u8>, &[u8]); 2] = [
        (
            "python",
            "a.py",
            b"# coding: latin-1\n# caf\xe9\ndef f(a):\n    return a + 1\n".into(),
            b"# coding: latin-1\n# caf\xe9\n",
        ),
        ("csharp", "A.cs", utf16("class A { int F(int a) { return a + 1; } }\n"), b"\xff\xfec\0"),
    ];
    for (language, path, bytes, start) in cases {
        let files = Files::from_iter([(ProjectPath::new(path).unwrap(), File::new(bytes))]);
        let sources = sources(language, files.clone());
        let mutated = sources.mutants(None).first[0].applied(&files);
        for changed in [mutated, sources.stubbed(crate::syntax::Raise::Always).unwrap()] {
            assert!(changed != files && changed[path].bytes.starts_with(start), "{path}");
        }
    }
    let (path, mut files) = (ProjectPath::new("test_a.py").unwrap(), Files::new());
    let mut receipt = Receipt::new(Vec::new());
    files.write(path.clone(), &b"# caf\xe9\nx = 1\n"[..]);
    receipt.lock(&files, [path.clone()]);
    for (bytes, broken) in [(&b"# caf\xe9\r\nx = 1"[..], 0), (b"# caf\xe9\nx = 2\n", 1)] {
        files.write(path.clone(), bytes);
        assert_eq!(receipt.broken_locks(&files).len(), broken);
    }
}

#[test]
fn a_file_in_which_the_runner_found_test_functions_is_a_test() {
    let python = "def check_sum():\n    assert 1\ndef test_sum():\n    assert 1\ndef calc(): ...\n";
    for (language, path, text, name, is_test) in [
        ("python", "calc.py", python, "calc.py::test_sum[1.5]", true),
        ("python", "calc.py", python, "calc.py::check_sum", true),
        ("python", "calc.py", python, "calc.py::calc.test_sum", false),
        ("python", "calc.py", python, "calc.py::calc", false),
        ("python", "calc.py", python, "calc.py::FLAKE8", false),
        ("javascript", "a_test.js", "test('it adds', () => assert(f()));", "a_test.js::it adds", true),
        ("java", "Checks.java", "class Checks { @Test void adds() { f(); } }", "Checks.adds", true),
        ("rust", "src/lib.rs", "#[test]\nfn adds() { f(); }", "src/lib.rs::adds", false),
    ] {
        let mut evaluation = evaluation(language, None, &[(path, text)]);
        let case = TestCase {
            name: name.into(),
            outcome: Outcome::Passed,
            message: None,
            path: Some(path.into()),
            line: None,
        };
        evaluation.record_tests(TestReport {
            status: TestStatus::Finished,
            tests: vec![case],
            ..TestReport::default()
        });
        assert_eq!(evaluation.sources.product.is_empty(), is_test, "{name}");
    }
}
