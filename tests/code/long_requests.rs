//! A request reaches the Analyzer whole, or the verdict says that it did not.

use tenon_tests::Home;

use crate::grades::{asked, assert_has, with};
use crate::samples::SAMPLES;

#[test]
fn a_long_request_or_attachment_is_read_whole_or_leaves_the_verdict_unproven() {
    const RULE: &str = "A mark of 77 passes too.";
    let days =
        |from| (from..from + 2500).map(|day| format!("On day {day} the class met, and decided nothing.\n"));
    let (before, after) = (String::from_iter(days(0)), String::from_iter(days(2500)));
    for (sample, option) in SAMPLES.into_iter().zip(["--file", "--attach"]) {
        for (context, is_read) in [("400000", true), ("32000", false)] {
            let home = Home::new();
            home.tenon(&["config", "set", "connections.compatible.context", context]).exits(0);
            home.write("notes.md", format!("{}\n\n{before}{RULE}\n{after}", sample.prompt()));
            let written = sample.function("passes", "n >= 50");
            let model = sample
                .model("passes", vec![("tester", sample.tests("r1", "passes", 50)), ("writer", written)]);
            let prompt = sample.prompt();
            let args = ["new", "--kind", "code", "-o", "out", option, "notes.md", &prompt];
            let project = with(&home, &model, &args[..if option == "--file" { 7 } else { 8 }]).json();
            assert_eq!(project["verdict"], if is_read { "verified" } else { "unproven" }, "{option}");
            if is_read {
                assert_has(&asked(&model, "analyzer")[0], RULE);
            } else {
                assert_has(&project["unmet"].to_string(), "is too long for the model");
                home.tenon(&["verify", "out"]).exits(1);
            }
        }
    }
}
