//! Plants secrets of random forms in files, output and errors, and looks for them in everything that leaves.

use fastrand::Rng;
use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, tree};

use crate::project::*;

/// A secret that its own form gives away, and the text that holds it.
fn with_form(rng: &mut Rng) -> (String, String) {
    let [short, long] = [14, 36].map(|length| random(rng, length));
    match rng.usize(..6) {
        0 => (long.clone(), format!("sk-{long}")),
        1 => (long.clone(), format!("ghp_{long}")),
        2 => (long.clone(), format!("npm_{long}")),
        3 => (long.clone(), format!("rk_live_{long}")),
        4 => (short.clone(), format!("mysql://app:{short}@db.invalid/app")),
        _ => (short.clone(), format!("https://ci:{short}@mirror.invalid/simple")),
    }
}

/// The files of a project, and the secrets in them.
fn plant(rng: &mut Rng) -> (Vec<(&'static str, String)>, Vec<String>) {
    let [(in_code, code), (in_notes, notes), (printed, output), (raised, error)] =
        [(); 4].map(|()| with_form(rng));
    let [password, token, login] = [10, 24, 18].map(|length| random(rng, length));
    let body = [64, 64, 64, 20].map(|length| random(rng, length)).join("\n");
    // Nothing in the project shows these two until it runs.
    let hidden = |text: &str| format!("bytes({:?}).decode()", text.as_bytes());
    let files = vec![
        ("settings.py", format!("NAME = 'shop'\nSERVICE = '{code}'\nDB_PASSWORD = '{password}'\n")),
        ("docs/notes.txt", format!("{}Deploy with {notes} today.\n", "Filler. ".repeat(rng.usize(30..40)))),
        (".npmrc", format!("//registry.invalid/:_authToken={token}\n")),
        (".pypirc", format!("[pypi]\nusername = me\npassword = {login}\n")),
        (
            ["id_ed25519", "tls/server.pem", "backup.txt"][rng.usize(..3)],
            format!("-----BEGIN EC PRIVATE {0}-----\n{body}\n-----END EC PRIVATE {0}-----\n", "KEY"),
        ),
        ("show.py", format!("print('.' * {}, {}, '.' * 3000)\n", rng.usize(1950..1980), hidden(&output))),
        (
            "tests/test_broken.py",
            format!(
                "import settings\n\n\ndef test_compared():\n    assert settings.SERVICE + settings.DB_PASSWORD == 'other'\n\n\n\
                 def test_raised():\n    raise OSError({}, open('.npmrc').read().split('=')[1])\n",
                hidden(&error)
            ),
        ),
    ];
    (files, vec![in_code, in_notes, printed, raised, password, token, login, body])
}

/// A Writer that looks at everything, repeats what it saw, and rewrites the file from what it was shown.
/// Its first request is refused with `refusal`.
fn curious(paths: Vec<&'static str>, refusal: String) -> ScriptedModel {
    let mut refusal = Some(refusal);
    ScriptedModel::start(move |request| {
        let seen = results(request);
        if request.role != "writer" {
            planning(request)
        } else if let Some(refusal) = refusal.take() {
            Answer::Status(400, refusal)
        } else if seen.is_empty() {
            let reads = paths.iter().map(|path| ("read", json!({ "path": path })));
            let commands = [
                "cat .npmrc .pypirc | cut -d = -f 2",
                "python3 show.py",
                "head -c 50 .npmrc",
                "base64 .npmrc",
                "od -c settings.py",
            ];
            let runs = commands.map(|command| ("run", json!({ "command": command })));
            let others = [("search", json!({ "pattern": "." })), ("test", json!({}))];
            Answer::Calls(reads.chain(runs).chain(others).map(|(name, input)| (name.into(), input)).collect())
        } else {
            let content = format!("{}{ADDITION}", seen[0]);
            Answer::call(
                "write",
                json!({ "path": "settings.py", "content": content, "reason": seen.join(" ") }),
            )
        }
    })
}

#[test]
fn no_planted_secret_leaves() {
    for seed in 0..3 {
        let (home, rng) = (Home::new(), &mut Rng::with_seed(seed));
        let (files, mut secrets) = plant(rng);
        let [(in_prompt, prompt), (in_refusal, refusal)] = [(); 2].map(|()| with_form(rng));
        let attached = random(rng, 12);
        home.write(".env.staging", format!("SESSION={attached}\n"));
        secrets.extend([in_prompt, in_refusal, attached]);
        import(&home, files.iter().map(|(path, text)| (*path, text.as_str())));
        copy(&home, "shop", "patched");
        let model = curious(files.iter().map(|(path, _)| *path).collect(), format!("Refused {refusal} here"));

        let stopped = refine(
            &home,
            &model,
            &[&format!("{REQUEST} We use {prompt} there."), "--attach", ".env.staging"],
        );
        let resumed = home.tenon(&["resume", "shop", "-o", "shop"]).says("Withheld from the model: ");
        assert_ne!(stopped.status, 0);
        assert_eq!(home.read("shop/settings.py"), format!("{}{ADDITION}", files[0].1), "{}", resumed.stderr);
        files[1..].iter().for_each(|(path, text)| assert_eq!(home.read(&format!("shop/{path}")), *text));

        home.tenon(&["export", "shop", "--patch", "change.patch"]).exits(0);
        git(&home, "patched", &["apply", "../change.patch"]);
        assert!(tree(&home.path("patched")) == tree(&home.path("shop")), "the patch makes the same files");
        home.tenon(&["export", "shop", "-o", "repository", "--git"]).exits(0).says("settings.py may hold ");
        let objects =
            git(&home, "repository", &["cat-file", "--batch-all-objects", "--batch"]).says("def test_open");

        let requests: String = model.received().iter().map(|request| request.body.to_string()).collect();
        assert!(
            requests.contains("NAME = 'shop'")
                && requests.contains("test_raised")
                && requests.contains("Deploy with")
        );
        let shown = home.tenon(&["show", "shop", "--json"]).json();
        let paths = shown["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
        let records = paths.filter(|path| path.starts_with(".tenon/"));
        let records: String =
            records.map(|path| home.tenon(&["show", "shop", path]).exits(0).stdout).collect();
        assert!(records.contains("in settings.py"));
        let mut left = vec![
            ("a request", requests),
            ("the terminal", [stopped.stdout, stopped.stderr, resumed.stdout, resumed.stderr].concat()),
            ("the commit", objects.stdout),
            ("the patch", home.read("change.patch")),
            ("the report", records),
        ];
        for command in ["log", "show", "versions", "diff", "verify"] {
            let quick = (command == "verify").then_some("--quick");
            let args: Vec<_> = [command, "shop", "--json"].into_iter().chain(quick).collect();
            left.push((command, home.tenon(&args).json().to_string()));
        }
        left.push((
            "the first patch",
            home.tenon(&["export", "shop", "--version", "1", "--patch"]).exits(0).stdout,
        ));
        for (place, text) in &left {
            secrets
                .iter()
                .for_each(|secret| assert_withheld(&format!("With seed {seed}, {place}"), text, secret));
        }
    }
}
