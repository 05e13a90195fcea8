//! A `.git` for the sandbox, from which version plugins and tests can learn the commit, the tags and what is tracked.
//!
//! It is built anew, so it has no remote, credential, hook or stash. Of earlier commits it has no files, since those
//! may hold secrets that were removed later.

use std::collections::HashSet;
use std::{fs, io};

use itertools::Itertools as _;
use tenon_sandbox::git::Git;

use super::commit;
use crate::{File, Files, ProjectPath};

/// `withheld` names the tracked files that the copy leaves out, whose contents this must not bring back.
pub(super) fn reduced(git: &Git, withheld: impl Fn(&str) -> bool) -> io::Result<Files> {
    let mut files = Files::new();
    let mut add = |path: &str, bytes: Vec<u8>| {
        files.extend(ProjectPath::new(format!(".git/{path}")).map(|path| (path, File::new(bytes))));
    };
    let (head, branch) = (git.text(&["rev-parse", "--verify", "HEAD"]), git.text(&["symbolic-ref", "HEAD"]));
    let format = git.text(&["rev-parse", "--show-object-format"])?;
    let version = if format == "sha256" { "1\n[extensions]\nobjectformat = sha256" } else { "0" };
    add("config", format!("[core]\nbare = false\nrepositoryformatversion = {version}\n").into());
    // Git takes a folder for a repository only if it has these two.
    add("refs/.keep", Vec::new());
    add("objects/info/.keep", Vec::new());
    let Ok(head) = head else {
        add("HEAD", format!("ref: {}\n", branch?).into());
        return Ok(files);
    };
    add("HEAD", branch.as_ref().map_or(format!("{head}\n"), |branch| format!("ref: {branch}\n")).into());
    let tags =
        git.text(&["for-each-ref", "--merged=HEAD", "--format=%(objectname) %(refname)", "refs/tags"])?;
    let own = branch.iter().map(|branch| format!("{head} {branch}"));
    add("packed-refs", own.chain(tags.lines().map(String::from)).map(|line| line + "\n").join("").into());

    let hidden = commit::list(git, "HEAD")?.into_iter().filter(|entry| withheld(&entry.path));
    let hidden: HashSet<_> = hidden.map(|entry| entry.object).collect();
    let tips = tags.lines().filter_map(|line| line.split(' ').next()).chain([&*head]).join("\n");
    let list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any"];
    let commits = git.run(&[&list[..], &["--filter=tree:0", "--stdin"]].concat(), tips.as_bytes())?;
    let present = git.text(&[&list[..], &["HEAD^{tree}"]].concat())?;
    let objects =
        [commits, present.lines().filter(|object| !hidden.contains(*object)).join("\n").into()].concat();

    // Both are written outside the repository, in which nothing may change.
    let scratch = tempfile::tempdir()?;
    let (pack, index) = (scratch.path().join("history.pack"), scratch.path().join("index"));
    fs::write(&pack, git.run(&["pack-objects", "--quiet", "--window=0", "--stdout"], &objects)?)?;
    git.text(&["-c", "pack.writeReverseIndex=false", "index-pack", &pack.to_string_lossy()])?;
    add("objects/pack/pack-history.pack", fs::read(&pack)?);
    add("objects/pack/pack-history.idx", fs::read(pack.with_extension("idx"))?);
    git.with_index(&index).text(&[
        "-c",
        "core.splitIndex=false",
        "-c",
        "index.sparse=false",
        "read-tree",
        "HEAD",
    ])?;
    add("index", fs::read(index)?);
    if let Ok(shallow) =
        fs::read(git.text(&["rev-parse", "--path-format=absolute", "--git-path", "shallow"])?)
    {
        add("shallow", shallow);
    }
    Ok(files)
}
