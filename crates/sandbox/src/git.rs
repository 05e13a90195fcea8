//! The user's git, run on a folder whose own settings must not start a program or reach a remote. It blocks.

use std::ffi::OsStr;
use std::io::{self, Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host;

const SETTINGS: [&str; 2] = ["core.hooksPath=/dev/null", "core.fsmonitor=false"];

#[derive(Debug, Clone)]
pub struct Git {
    program: PathBuf,
    folder: PathBuf,
    index: Option<PathBuf>,
}

impl Git {
    pub fn at(folder: &Path) -> io::Result<Self> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "git is not installed");
        Ok(Self { program: host::find("git").ok_or_else(missing)?, folder: folder.into(), index: None })
    }

    /// The same, with another file in place of the repository's index.
    #[must_use]
    pub fn with_index(&self, index: &Path) -> Self {
        Self { index: Some(index.into()), ..self.clone() }
    }

    /// What it prints. The error of a command that failed has git's own words.
    pub fn run<S: AsRef<OsStr>>(&self, args: &[S], input: &[u8]) -> io::Result<Vec<u8>> {
        let mut command = host::command(&self.program);
        // A hook that runs Tenon has these set for its own repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        // A partial clone would otherwise fetch what it lacks, and a query could refresh the index.
        command.env("GIT_ALLOW_PROTOCOL", "").env("GIT_OPTIONAL_LOCKS", "0");
        command
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(args)
            .current_dir(&self.folder);
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        let ran = host::wait_with_input(&mut command, stdin.into(), Duration::from_secs(300))?;
        if ran.status.success() {
            return Ok(ran.stdout);
        }
        Err(io::Error::other(format!("git failed: {}", String::from_utf8_lossy(&ran.stderr).trim())))
    }

    /// The same as text, for a command with no input.
    pub fn text(&self, args: &[&str]) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args, b"")?).trim_end_matches('\n').into())
    }

    /// Makes the folder a repository with one commit, of exactly these paths.
    pub fn init(&self, paths: &[&str], message: &str) -> io::Result<()> {
        self.text(&["init", "--quiet"])?;
        // By name, since a `!` in the project's .gitignore would bring back whatever an exclusion keeps out.
        let add = ["--literal-pathspecs", "add", "--force", "--pathspec-file-nul", "--pathspec-from-file=-"];
        self.run(&add, paths.join("\0").as_bytes())?;
        let known = self.text(&["config", "user.name"]).and(self.text(&["config", "user.email"])).is_ok();
        let author: &[&str] =
            if known { &[] } else { &["-c", "user.name=Tenon", "-c", "user.email=tenon@localhost"] };
        let commit = ["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "--message", message];
        self.text(&[author, &commit].concat()).map(drop)
    }
}
