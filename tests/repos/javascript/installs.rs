//! Each package manager, from its own lock file.

use serde_json::json;

use super::*;

/// A test that passes only with the version that the lock files below name, which is not the newest in its range.
fn with_locked_test(repo: Repo) -> Repo {
    let test = "import { createRequire } from 'node:module';\n\
                test('locked', () => assert.equal(createRequire(import.meta.url)('ms/package.json').version, '2.1.1'));\n";
    repo.with(&[("index.test.js", &format!("{HEAD}{test}"))])
}

const MS_HASH: &str =
    "sha512-tgp+dl5cGk28utYktBsrFqA7HKgrhgPsg6Z/EfhWI4gl1Hwq8B/GmY/0oXZ6nF8hDVesS/FpnYaD/kOWhYQvyg==";

fn locks() -> [(&'static str, String); 3] {
    let npm = json!({ "lockfileVersion": 3, "packages": {
        "": { "dependencies": { "ms": "^2.1.0" } },
        "node_modules/ms": { "version": "2.1.1", "integrity": MS_HASH },
    } });
    let pnpm = format!(
        "lockfileVersion: '9.0'\nsettings:\n  autoInstallPeers: true\n  excludeLinksFromLockfile: false\n\
         importers:\n  .:\n    dependencies:\n      ms:\n        specifier: ^2.1.0\n        version: 2.1.1\n\
         packages:\n  ms@2.1.1:\n    resolution: {{integrity: {MS_HASH}}}\nsnapshots:\n  ms@2.1.1: {{}}\n"
    );
    let yarn = format!(
        "# yarn lockfile v1\n\nms@^2.1.0:\n  version \"2.1.1\"\n  \
         resolved \"https://registry.yarnpkg.com/ms/-/ms-2.1.1.tgz\"\n  integrity {MS_HASH}\n"
    );
    [("package-lock.json", npm.to_string()), ("pnpm-lock.yaml", pnpm), ("yarn.lock", yarn)]
}

#[test]
fn each_lock_file_is_followed_and_left_as_it_is() {
    for (path, lock) in locks() {
        let repo = with_locked_test(package(json!({ "dependencies": { "ms": "^2.1.0" } })));
        let repo = repo.with(&[(path, &lock)]).committed();
        // The second install comes from the cache.
        for _ in 0..2 {
            let done = repo.test_step("repo", &[]);
            assert_eq!(outcomes(&done, "finished"), ["passed index.test.js::locked"], "{path}");
            assert_eq!(done["install"]["changed"], json!({}), "{path}");
        }
    }
}

#[test]
fn a_lock_file_that_is_behind_is_named_and_not_rewritten() {
    let [(path, lock), ..] = locks();
    let repo = package(json!({ "dependencies": { "ms": "^2.1.0", "is-number": "7" } }));
    let done = repo.with(&[(path, &lock)]).committed().test_step("repo", &[]);
    assert_eq!(outcomes(&done, "finished"), ["passed index.test.js::grams"]);
    assert_eq!(done["install"]["changed"], json!({}));
    assert!(done["install"]["notes"].to_string().contains("does not match package.json"), "{done:#}");
}

#[test]
fn a_pnpm_workspace_runs_whole_or_from_a_member() {
    let root = json!({ "packageManager": "pnpm@9.15.9", "scripts": { "test": "pnpm -r test" } });
    let version = "import { execSync } from 'node:child_process';\n\
                   assert.equal(String(execSync('pnpm --version')).trim(), '9.15.9');\ntest('grams'";
    let repo = workspace("workspace:*", root)
        .with(&[("pnpm-workspace.yaml", "packages: [ 'packages/*' ] # both\n")])
        .replacing("packages/units/index.test.js", "test('grams'", version)
        .committed();
    assert_eq!(tested(&repo), BOTH);
    assert_eq!(
        outcomes(&repo.test_step("repo/packages/recipes", &[]), "finished"),
        ["passed index.test.js::flour"]
    );
}

#[test]
fn a_yarn_workspace_runs_with_plug_n_play() {
    let root = json!({
        "packageManager": "yarn@4.9.2", "workspaces": ["packages/*"],
        "scripts": { "test": "yarn workspaces foreach -A --exclude bakery run test" },
    });
    let repo = workspace("workspace:^", root).replacing(
        "packages/units/index.test.js",
        "test('grams'",
        "assert.ok(process.versions.pnp);\ntest('grams'",
    );
    assert_eq!(tested(&repo), BOTH);
}

#[test]
fn a_linked_sibling_gets_its_own_dependencies() {
    let units = manifest("@tenon-test/units", json!({ "dependencies": { "ms": "2.1.1" } }));
    let repo = workspace("file:../units", json!({}))
        .with(&[("packages/units/package.json", &units)])
        .replacing("packages/units/index.js", "export", "import 'ms';\nexport")
        .committed();
    assert_eq!(
        outcomes(&repo.test_step("repo/packages/recipes", &[]), "finished"),
        ["passed index.test.js::flour"]
    );
}

#[test]
fn the_sources_that_only_yarn_knows_are_followed_and_the_manifests_stay() {
    let uses = |name: &str| format!("export {{ grams }} from '{name}';\n");
    for needs in [
        json!({ "dependencies": { "cups": "link:./libs/cups" } }),
        json!({ "dependencies": { "cups": "portal:./libs/cups" } }),
        json!({ "dependencies": { "cups": "1" }, "resolutions": { "cups": "portal:./libs/cups" } }),
    ] {
        let repo = package(needs).with(&[
            ("index.js", &uses("cups")),
            ("libs/cups/package.json", &manifest("cups", json!({}))),
            ("libs/cups/index.js", GRAMS),
        ]);
        let done = repo.test_step("repo", &[]);
        assert_eq!(outcomes(&done, "finished"), ["passed index.test.js::grams"]);
        assert_eq!(done["install"]["changed"].get("package.json"), None, "{done:#}");
    }
}

#[test]
fn a_manager_that_cannot_be_had_is_unproven() {
    package(json!({ "packageManager": "pnpm@0.0.99999" }))
        .verify(&["--quick"])
        .is("unproven")
        .says("pnpm 0.0.99999");
}

#[test]
fn tests_that_need_a_newer_node_are_unproven() {
    let script = json!({ "test": "node --option-of-the-future --test" });
    package(json!({ "scripts": script })).verify(&["--quick"]).is("failing");
    package(json!({ "scripts": script, "engines": { "node": ">=999" } }))
        .verify(&["--quick"])
        .is("unproven")
        .says("needs Node.js >=999");
}
