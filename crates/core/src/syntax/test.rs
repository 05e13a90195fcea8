//! The suite that every registered language passes.

use super::*;

type Text = &'static str;

/// What each language brings. Every row starts with a file's path, and no list may be empty.
#[derive(Clone, Copy)]
pub struct Samples {
    /// A type `Stack` whose method adds 1 to its size. The snapshots show what is read from it.
    pub modules: &'static [(Text, Text)],
    /// Its functions, as `package Owner.static(name: type)` or `Owner#method()`.
    pub signatures: &'static [(Text, Text, &'static [Text])],
    /// The statements that mutants remove.
    pub removals: &'static [(Text, Text, &'static [Text])],
    /// A skeleton and its stub.
    pub skeletons: &'static [(Text, Text, Text)],
    /// How many tests it has. Those that assert nothing are named `empty`, and skipped ones `skip`.
    pub tests: &'static [(Text, Text, usize)],
    /// A test, and the wrong value that a probe gives it, if any.
    pub probes: &'static [(Text, Text, Text)],
    /// One act of tampering.
    pub cheats: &'static [(Text, Text)],
    /// Code that resembles tampering.
    pub honest: &'static [(Text, Text)],
    /// A head, an element to repeat and a tail, with tokens that could mislead the search for lists.
    pub lists: &'static [(Text, Text, Text, Text)],
}

/// One kind of sample, from every language.
pub fn each<T: Copy + 'static>(kind: fn(Samples) -> &'static [T]) -> Vec<T> {
    let lists = languages::ALL.iter().map(|language| kind(language.grammar().samples));
    lists
        .inspect(|list| assert!(!list.is_empty(), "a language lacks these samples"))
        .flatten()
        .copied()
        .collect()
}

fn mutants(path: &str, text: &str) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for_each_mutant(path, text, |mutant| mutants.push(mutant));
    mutants
}

fn for_each_sample(describe: impl Fn(&str, &str) -> String) -> String {
    each(|samples| samples.modules)
        .iter()
        .map(|(path, text)| format!("--- {path}\n{}\n", describe(path, text).trim_end()))
        .collect()
}

#[test]
fn outlines_and_items() {
    insta::assert_snapshot!(for_each_sample(|path, text| {
        let items = items(path, text)
            .into_iter()
            .map(|item| format!("{} {}-{}", item.name, item.first_line, item.last_line));
        format!("{}items: {:?}", outline(path, text).unwrap(), items.collect::<Vec<_>>(),)
    }));
    assert_eq!(outline("notes.md", "# a"), None);
}

#[test]
fn an_outline_has_the_attributes_that_a_constructor_sets() {
    let text = "class A:\n    def __init__(self):\n        self.x, self.y = 1, 2\n        self.z: int = 3\n        self._own = local = 4\n";
    assert_eq!(
        outline("a.py", text).unwrap(),
        "class A:\n  def __init__(self):\n    self.x\n    self.y\n    self.z: int\n"
    );
}

#[test]
fn mutants_of_each_language() {
    insta::assert_snapshot!(for_each_sample(|path, text| {
        let lines = mutants(path, text).into_iter().map(|mutant| {
            assert_eq!(parses(path, &Edit::apply(text, vec![mutant.edit.clone()])), Ok(()), "{mutant:?}");
            format!("{}: {} -> {}\n", mutant.line, mutant.before, mutant.after)
        });
        lines.collect()
    }));
}

#[test]
fn stubs_of_each_language_parse() {
    for (path, text) in each(|samples| samples.modules) {
        let raising =
            [Raise::Always, Raise::OnceLoaded].map(|when| with_raising_functions(path, text, when).unwrap());
        for stubbed in raising.iter().chain([&stub(path, text)]) {
            assert_eq!(parses(path, stubbed), Ok(()), "{stubbed}");
            assert!(stubbed.contains("not implemented"), "{stubbed}");
            assert_eq!(
                stubbed.contains("fn r1_size() { assert_eq!"),
                runner(path).has_inline_tests,
                "{stubbed}"
            );
        }
        assert!(!stub(path, text).contains("+ 1"), "{path}");
    }
}

#[test]
fn a_skeleton_needs_no_bodies() {
    for (path, skeleton, expected) in each(|samples| samples.skeletons) {
        assert_eq!(stub(path, skeleton), expected);
        assert_eq!(is_stub(path, expected), skeleton != expected, "{expected}");
    }
}

#[test]
fn a_file_with_one_written_function_or_with_none_is_no_stub() {
    let stubbed = stub("a.py", "def f() -> int: ...\n");
    assert!(!is_stub("a.py", &format!("{stubbed}def g() -> int:\n    return 1\n")));
    assert!(!is_stub("a.py", "raise Exception(\"not implemented\")\n"));
}

#[test]
fn a_syntax_error_has_its_place() {
    for (path, text, line) in
        [("a.py", "def f():\nreturn 1\n", 2), ("a.go", "package a\nfunc f() {\n\tx := := 1\n}", 3)]
    {
        assert_eq!(parses(path, text).unwrap_err().line, Some(line), "{path}");
    }
    assert_eq!(parses("a.txt", "def ("), Ok(()));
}

#[test]
fn strings_annotations_logging_help_and_entry_guards_are_left_alone() {
    let python = "@cache(3)\ndef f(a: Literal[1]) -> None:\n    log.info('%d', a + 1)\n    text = 'a' + f'{a + 1}'\ndef usage():\n    return HELP\nif __name__ == '__main__':\n    exit(f(1) or 0)\n";
    assert_eq!(mutants("a.py", python), []);
    assert_eq!(mutants("a.js", "if (require.main === module) { process.exit(1); }"), []);
}

#[test]
fn tests_that_cannot_fail_or_may_be_skipped_are_told_from_real_ones() {
    for (path, text, expected) in each(|samples| samples.tests) {
        let found = tests(path, text);
        assert_eq!(found.len(), expected, "{found:#?}");
        for test in found {
            let name = test.name.to_lowercase();
            assert_eq!(
                (test.asserts, test.skipped),
                (!name.contains("empty"), name.contains("skip")),
                "{path} {name}"
            );
        }
    }
}

#[test]
fn only_assertions_that_must_fail_are_probed() {
    for (path, text, expected) in each(|samples| samples.probes) {
        assert_eq!(
            probes(path, text).into_iter().map(|probe| probe.edit.text).collect::<String>(),
            expected,
            "{text}"
        );
    }
}

fn accusations(path: &str, text: &str) -> usize {
    let side = if path.to_lowercase().contains("test") { Side::Tests } else { Side::Product };
    tampering(path, text, side).iter().filter(|finding| finding.is_error()).count()
}

#[test]
fn tampering_is_found_by_reading() {
    for (path, text) in each(|samples| samples.cheats) {
        assert_eq!(accusations(path, text), 1, "{text}");
    }
}

#[test]
fn ordinary_code_is_not_accused() {
    for (path, text) in each(|samples| samples.honest) {
        assert_eq!(accusations(path, text), 0, "{text}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { cases: 64, failure_persistence: None, ..Default::default() })]
    #[test]
    fn damaged_files_cause_no_panic((path, text) in proptest::sample::select(each(|samples| samples.modules)), at in 0..300usize, cut in 0..40usize, noise in "[ \n\"'(){}é:;#/]{0,4}") {
        let text = format!("{}{noise}{}", &text[..at.min(text.len())], &text[(at + cut).min(text.len())..]);
        let _ = (outline(path, &text), items(path, &text), parses(path, &text), stub(path, &text));
        let _ = (mutants(path, &text), tests(path, &text), probes(path, &text), tampering(path, &text, Side::Product));
        let _ = (with_raising_functions(path, &text, Raise::OnceLoaded), raising_mutants(path, &text, &(1..20).collect()));
        let _ = (functions(path, &text), unparsed(path, &text));
    }
}

#[test]
fn an_overload_is_an_annotation() {
    let text = "@t.overload\ndef f(a: bool = True): ...\n@cache\ndef f(a=False): ...\n";
    assert_eq!(mutants("a.py", text).iter().map(|mutant| mutant.line).collect::<Vec<_>>(), [4]);
}

#[test]
fn helpers_assert_through_a_long_chain_in_any_order() {
    let chain: String = (0..2000).map(|n| format!("def h{n}(x):\n    h{}(x)\n", n + 1)).collect();
    let text = format!(
        "def test_a():\n    h0(1)\ndef test_b():\n    g(1)\n{chain}def h2000(x):\n    assert x\ndef g(x):\n    g(x)\n"
    );
    assert_eq!(tests("test_a.py", &text).iter().map(|test| test.asserts).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_end_of_a_deep_chain_knows_what_it_is_in() {
    let branches = "if (x === y) return x; else ".repeat(500);
    let text = format!("function f(x) {{ {branches} return y; }}\n{branches} return z;");
    let returns = mutants("a.js", &text).into_iter().filter(|mutant| mutant.before.starts_with("return"));
    assert_eq!(returns.map(|mutant| mutant.line).collect::<Vec<_>>(), [1; 501]);
}

#[test]
fn functions_have_their_owners_and_parameters() {
    let written = |function: Function| {
        let typed = |p: Parameter| [p.name].into_iter().chain(p.type_text).collect::<Vec<_>>().join(": ");
        let parameters: Vec<_> = function.parameters.into_iter().map(typed).collect();
        let package = function.package.map(|name| name + " ").unwrap_or_default();
        let owner = function.owner.map(|name| name + if function.is_static { "." } else { "#" });
        format!("{package}{}{}({})", owner.unwrap_or_default(), function.name, parameters.join(", "))
    };
    for (path, text, expected) in each(|samples| samples.signatures) {
        assert_eq!(functions(path, text).into_iter().map(written).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn statements_are_removed_from_functions_without_other_mutants() {
    for (path, text, expected) in each(|samples| samples.removals) {
        let removals: Vec<_> =
            mutants(path, text).into_iter().filter(|mutant| mutant.after == "(removed)").collect();
        assert_eq!(removals.iter().map(|mutant| &mutant.before).collect::<Vec<_>>(), expected);
        for mutant in removals {
            assert_eq!(parses(path, &Edit::apply(text, vec![mutant.edit.clone()])), Ok(()), "{mutant:?}");
        }
    }
}

#[test]
fn a_function_with_code_on_a_changed_line_is_made_to_raise() {
    for (path, text) in each(|samples| samples.modules) {
        let mut raised = 0;
        for (number, line) in (1..).zip(text.lines()) {
            let found = raising_mutants(path, text, &[number].into());
            let is_comment = line.trim().starts_with(['#', '/']);
            assert!(found.len() == 1 || !line.contains("+ 1"), "{path}: {line}");
            assert!(found.is_empty() || !is_comment && !line.contains("assert"), "{path}: {line}");
            for mutant in found {
                let mutated = Edit::apply(text, vec![mutant.edit]);
                assert_eq!(
                    (parses(path, &mutated), mutated.matches("not implemented").count()),
                    (Ok(()), 1),
                    "{mutated}"
                );
                raised += 1;
            }
        }
        assert!(raised > 0, "{path}");
    }
}

#[test]
fn a_syntax_error_in_a_function_hides_code() {
    for (path, text) in each(|samples| samples.modules) {
        assert_eq!(unparsed(path, text), None, "{path}");
        let line = text.lines().position(|line| line.contains("+ 1")).unwrap() as u32 + 1;
        assert_eq!(unparsed(path, &text.replace("+ 1", "+ \u{a7} 1")), Some(line), "{path}");
    }
    assert_eq!(unparsed("a.d.ts", "let a;\n) )\n) )\nlet b;"), None);
    assert_eq!(unparsed("a.ts", "let a;\n) )\n) )\nlet b;"), Some(2));
    assert_eq!(unparsed("a.js", "\u{a7}\nfunction f() { return 1; }"), None);
}

#[test]
fn files_that_are_compiled_only_for_tests() {
    let files = [("src/lib.rs", "mod a;\n#[cfg(test)]\nmod checks;"), ("src/a.rs", "#[cfg(test)]\nmod b;")];
    let others = ["src/checks.rs", "src/checks/c.rs", "src/a/b.rs", "src/b.rs"];
    let files = crate::Files::of(files.into_iter().chain(others.map(|path| (path, "")))).unwrap();
    let mut found: Vec<_> = test_only_files(&files).into_iter().map(|path| path.as_str()).collect();
    found.sort_unstable();
    assert_eq!(found, ["src/a/b.rs", "src/checks.rs", "src/checks/c.rs"]);
}
