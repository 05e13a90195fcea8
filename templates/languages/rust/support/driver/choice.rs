//! Which tests to run, and which `cargo test` commands that takes.

use crate::workspace::{Package, Target, Workspace};

/// One `cargo test`.
#[derive(Default)]
pub struct Stage {
    /// What it builds.
    pub flags: Vec<String>,
    /// What may run of that, or all if this is empty: `PATH` for a target, `PATH::NAME` for one of its tests, and
    /// a package's folder for its documentation.
    pub allowed: Vec<String>,
}

/// `chosen` are names from the report. With `likely`, that target is built and run before the others are.
pub fn stages(workspace: &Workspace, chosen: &[String], likely: Option<&str>) -> Vec<Stage> {
    let packages = workspace.affected();
    let all: Vec<_> =
        packages.iter().flat_map(|package| &package.targets).filter(|target| target.is_tested).collect();
    let is_doctest = |name: &str| name.split("::").next().is_some_and(|start| start.contains(" - "));
    let is_known = |name: &String| is_doctest(name) || workspace.targets().any(|target| is_in(name, target));
    let runs_all = chosen.is_empty() || !chosen.iter().all(is_known);
    if runs_all && likely.is_none() {
        // With no flags, Cargo also builds the examples, which a change can break.
        let mut allowed = Vec::new();
        if packages.len() < workspace.packages.len() {
            allowed.extend(all.iter().map(|target| target.path.clone()).chain(documentation(&packages).allowed));
        }
        return vec![Stage { flags: Vec::new(), allowed }];
    }

    let allowed = |target: &Target| -> Vec<String> {
        // Tenon numbers a name that comes twice.
        let names =
            chosen.iter().filter(|name| is_in(name, target)).filter_map(|name| name.split(" #").next());
        if runs_all { vec![target.path.clone()] } else { names.map(Into::into).collect() }
    };
    let wanted = all.into_iter().filter(|target| !allowed(target).is_empty());
    let (first, rest): (Vec<_>, Vec<_>) = wanted.partition(|target| Some(target.path.as_str()) == likely);
    let stage = |targets: Vec<&Target>| Stage {
        flags: flags_for(&targets, workspace),
        allowed: targets.into_iter().flat_map(allowed).collect(),
    };
    let mut stages = vec![stage(first), stage(rest)];
    if runs_all || chosen.iter().any(|name| is_doctest(name)) {
        stages.push(documentation(&packages));
    }
    stages.retain(|stage| !stage.allowed.is_empty());
    if stages.is_empty() { vec![Stage::default()] } else { stages }
}

fn is_in(name: &str, target: &Target) -> bool {
    name.strip_prefix(&target.path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn flags_for(targets: &[&Target], workspace: &Workspace) -> Vec<String> {
    let mut flags: Vec<_> = targets.iter().map(|target| &target.flags).collect();
    flags.sort();
    flags.dedup();
    // Asked for by name, these would be built or refused, where a plain `cargo test` leaves them out.
    let is_optional = |target: &Target| !target.is_tested || target.needs_features;
    if workspace.targets().any(|target| is_optional(target) && flags.contains(&&target.flags)) {
        return vec!["--tests".into()];
    }
    flags.into_iter().flatten().cloned().collect()
}

fn documentation(packages: &[&Package]) -> Stage {
    let documented = packages.iter().filter(|package| package.has_doctests);
    Stage {
        flags: vec!["--doc".into()],
        allowed: documented.map(|package| package.folder.display().to_string()).collect(),
    }
}
