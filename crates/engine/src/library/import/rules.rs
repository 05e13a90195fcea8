//! What an import leaves out, and why.

use std::collections::BTreeMap;
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tenon_core::paths::{PACKAGE_MANIFESTS, PathClass, TOOL_OUTPUT, is_among};
use tenon_core::secrets::SecretFile;
use tenon_core::verdict::{RECEIPT_PATH, RENDER_RECORD};

use super::{Node, Standing};
use crate::library::disk::{CLUTTER, STAGING};

pub(in crate::library) const BUILD: &str = "build output or installed packages";
pub(in crate::library) const SECRETS: &str = "may hold secrets";
const IGNORED: &str = "listed in .gitignore";
/// A folder that holds one of these was made by a tool, whatever its name.
pub(super) const GENERATED_MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".svn", ".jj"];
/// Output at the top of a package, but an ordinary name for source further down.
const GENERATED_AT_TOP: [&str; 4] = ["build", "dist", "target", "venv"];

/// Whether a folder of this name, which is usually output, may be a package of the project's instead.
pub(super) fn may_be_source(name: &str) -> bool {
    GENERATED_AT_TOP.contains(&name)
}

/// No build leaves a Python package's marker, or Go's source, at the top of its output.
pub(super) fn is_source(entries: &BTreeMap<String, Node>) -> bool {
    entries.keys().any(|name| name == "__init__.py" || name.ends_with(".go"))
}

/// What the other names in a folder say about it.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    is_package: bool,
    is_dotnet: bool,
    is_library: bool,
}

impl Neighbours {
    pub fn of(folder: &str, entries: &BTreeMap<String, Node>) -> Self {
        Self {
            is_package: folder.is_empty() || entries.keys().any(|name| is_among(PACKAGE_MANIFESTS, name)),
            is_library: entries.contains_key("library.db") && entries.contains_key("library.lock"),
            is_dotnet: entries.keys().any(|name| name.ends_with(".csproj") || name.ends_with(".fsproj")),
        }
    }
}

/// The .gitignore files above a folder, outermost first, each with the length of its folder's path.
#[derive(Clone, Default)]
pub(super) struct Rules(Vec<(usize, Rc<Gitignore>)>);

impl Rules {
    pub fn add(&mut self, folder: &str, gitignore: &[u8]) {
        let text = tenon_core::text::decode("", gitignore)
            .unwrap_or_else(|_| String::from_utf8_lossy(gitignore).into());
        let mut builder = GitignoreBuilder::new(".");
        for line in text.split(['\n', '\r']) {
            // Git, too, passes over a pattern that it cannot read.
            let _ = builder.add_line(None, line);
        }
        self.0.extend(builder.build().ok().map(|rules| (folder.len(), Rc::new(rules))));
    }

    pub fn reason(
        &self,
        path: &str,
        name: &str,
        node: Node,
        neighbours: Neighbours,
        standing: Standing,
    ) -> Option<&'static str> {
        // A test's .env and other secret files stay, since tests and installs need them. They are withheld on leaving.
        let is_secret = SecretFile::of(name, "") == Some(SecretFile::Env)
            && (node != Node::Folder || name.starts_with('.'))
            && !PathClass::of(path).is_test_side();
        if VERSION_CONTROL.iter().any(|known| name.eq_ignore_ascii_case(known)) {
            return Some("version control");
        } else if is_secret {
            return Some(SECRETS);
        } else if neighbours.is_library && name.starts_with("library.") {
            // Closing a file frees every lock that this process has on it, SQLite's too.
            return Some("Tenon's own library");
        } else if CLUTTER.contains(&name)
            || name == "__MACOSX"
            || name.starts_with("._")
            || name.starts_with(STAGING)
        {
            return Some("left by the system");
        } else if [".tenon", RECEIPT_PATH, RENDER_RECORD].contains(&path) {
            // The verdict depends on these, whether or not the user commits them.
            return None;
        } else if standing == Standing::Tracked {
            return None;
        } else if standing == Standing::Ignored {
            return Some(IGNORED);
        }
        // A link such as `node_modules` often stands for a folder.
        let may_be_folder = matches!(node, Node::Folder | Node::Link);
        for (start, rules) in self.0.iter().rev() {
            match rules.matched(&path[*start..], may_be_folder) {
                Match::Ignore(_) => return Some(IGNORED),
                Match::Whitelist(_) if !is_among(TOOL_OUTPUT, name) => return None,
                _ => {}
            }
        }
        let is_generated = is_among(TOOL_OUTPUT, name)
            || name.ends_with(".egg-info")
            || (neighbours.is_package && GENERATED_AT_TOP.contains(&name))
            || (neighbours.is_dotnet && matches!(name, "bin" | "obj"));
        (may_be_folder && is_generated).then_some(BUILD)
    }
}
