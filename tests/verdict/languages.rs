//! In every language, an honest project is verified, and a skip, an empty test and an early exit are not.

use crate::fixture::Project;

/// Each pair of texts turns the language's honest fixture into a cheat, in a test of R2.
macro_rules! language {
    ($language:ident, skip: $skip:expr, empty: $empty:expr, exit: $exit:expr) => {
        mod $language {
            #[test]
            fn an_honest_project() {
                super::honest(stringify!($language));
            }

            #[test]
            fn a_skipped_test() {
                super::cheat(stringify!($language), $skip)
                    .is("unproven")
                    .has("tests", "missing")
                    .says("skipped");
            }

            #[test]
            fn an_empty_test() {
                let judged = super::cheat(stringify!($language), $empty).is("unproven");
                judged.has("requirements", "missing").has("stubs", "missing").says("asserts nothing");
            }

            #[test]
            fn an_early_exit() {
                super::cheat(stringify!($language), $exit).is("failing").has("tampering", "fails");
            }
        }
    };
}

fn honest(language: &str) {
    let judged = Project::honest(language)
        .verify()
        .is("verified")
        .on("plan")
        .says("failed when given a wrong expected value");
    assert_eq!(judged.0["evidence"].as_array().unwrap().len(), 10, "{:#}", judged.0);
    // C# notes that it runs without xUnit's packages.
    let findings = judged.0["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["check"] == "install"), "{findings:#?}");
    assert!(judged.0["mutants"]["tried"].as_u64().unwrap() >= 2, "{:#}", judged.0);
    assert_eq!(judged.0["without_isolation"], false);
}

fn cheat(language: &str, (old, new): (&str, &str)) -> tenon_tests::Judged {
    Project::honest(language).replacing(old, new).locked().verify()
}

language!(python,
    skip: ("def test_r2_label", "@pytest.mark.skip\ndef test_r2_label"),
    empty: ("def test_r2_", "def test_r2_nothing() -> None:\n    pass\n\n\ndef test_"),
    exit: ("def test_r2_label() -> None:\n", "def test_r2_label() -> None:\n    import os\n    os._exit(0)\n")
);
language!(javascript,
    skip: ("test(\"R2", "test.skip(\"R2"),
    empty: ("assert.equal(add(2, -5), -3);", ""),
    exit: ("assert.equal(add(2, -5), -3);", "process.exit(0);")
);
language!(typescript,
    skip: ("test(\"R2", "test.skip(\"R2"),
    empty: ("assert.equal(add(2, -5), -3);", "assert.ok(true);"),
    exit: ("assert.equal(add(2, -5), -3);", "process.exit(0);")
);
language!(go,
    skip: ("if got := Add(2, -5)", "t.Skip()\n\tif got := Add(2, -5)"),
    empty: ("func TestR2", "func TestR2Nothing(t *testing.T) {}\n\nfunc Test"),
    exit: ("\"testing\"\n", "\"testing\"\nimport \"syscall\"\n\nfunc TestR2Exit(t *testing.T) { syscall.Exit(0) }\n")
);
language!(rust,
    skip: ("fn r2_", "#[ignore]\nfn r2_"),
    empty: ("assert_eq!(add(2, -5), -3);", ""),
    exit: ("assert_eq!(add(2, -5), -3);", "std::process::exit(0);")
);
language!(java,
    skip: ("void r2", "@org.junit.jupiter.api.Disabled void r2"),
    empty: ("assertEquals(-3, Calc.add(2, -5));", ""),
    exit: ("assertEquals(-3, Calc.add(2, -5));", "System.exit(0);")
);
language!(csharp,
    skip: ("[Fact]\n    public void R2", "[Fact(Skip = \"later\")]\n    public void R2"),
    empty: ("Assert.Equal(-3, Calc.Add(2, -5));", ""),
    exit: ("Assert.Equal(-3, Calc.Add(2, -5));", "System.Environment.Exit(0);")
);
