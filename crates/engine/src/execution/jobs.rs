//! Turns a pack's commands into jobs for one workspace, with its folders and the allowlisted environment.

use std::time::Duration;

use itertools::Itertools as _;
use tenon_sandbox::Job;

use super::workbench::{CacheUse, Shared, WorkState};

impl WorkState {
    /// Puts the workspace's folders in place of `{project}` and the like.
    fn fill(&self, text: &str) -> String {
        let (places, project) = (self.space.places(), self.project_place());
        let own_cache = format!("{}/cache", places.scratch);
        let tool = self.shared.pack.manifest().tools.first().and_then(|tool| {
            let found = self.shared.toolchain.found.iter().find(|found| found.name == tool.name);
            found.map(|found| found.program.display().to_string()).or(tool.programs.first().cloned())
        });
        let tool = tool.unwrap_or_default();
        let values = [
            ("{project}", project.as_str()),
            ("{root}", &places.project),
            ("{out}", &places.out),
            ("{scratch}", &places.scratch),
            ("{support}", &places.support),
            ("{tmp}", &places.tmp),
            ("{cache}", if self.cache == CacheUse::Scratch { &own_cache } else { &places.cache }),
            ("{tool}", &tool),
            ("{:}", if cfg!(windows) && !self.shared.in_docker() { ";" } else { ":" }),
        ];
        values.into_iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }

    /// A command with the allowlisted environment, and no network. `args` are passed on exactly as they are.
    pub fn job(&self, command: &[String], args: &[String]) -> Job {
        const COMMON: [(&str, &str); 15] = [
            ("HOME", "{scratch}/home"),
            ("USERPROFILE", "{scratch}/home"),
            ("USER", "tenon"),
            ("TMPDIR", "{tmp}"),
            ("TEMP", "{tmp}"),
            ("TMP", "{tmp}"),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("TERM", "dumb"),
            ("NO_COLOR", "1"),
            ("TENON_OUT", "{out}"),
            ("TENON_ROOT", "{root}"),
            ("TENON_SCRATCH", "{scratch}"),
            ("TENON_SHARED", "{cache}"),
            ("TENON_SUPPORT", "{support}"),
        ];
        let Shared { environment, pack, toolchain, limits, masks, .. } = &*self.shared;
        let own = environment.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let fill = |texts: &[String]| texts.iter().map(|text| self.fill(text)).collect_vec();
        Job {
            argv: [&fill(command), args].concat(),
            folder: self.mirror.folder().into(),
            env: COMMON.into_iter().chain(own).map(|(name, value)| (name.into(), self.fill(value))).collect(),
            path: [fill(&pack.manifest().paths.programs), toolchain.path()].concat(),
            limits: *limits,
            masked: masks.without_secrets.clone(),
            ..Job::default()
        }
    }

    /// A step of the pack, or the line that the project has in its place.
    pub fn step(&self, usual: &[String], own: &Option<String>, args: &[String]) -> Job {
        match own {
            Some(line) if args.is_empty() => self.job(&[], &shell(line)),
            Some(line) => {
                let line = format!("{} \"$@\"", line.trim_end());
                self.job(&[], &[&shell(&line)[..], &["sh".into()], args].concat())
            }
            None => self.job(usual, args),
        }
    }

    /// The step that runs the project's program.
    pub fn program(&self, args: &[String]) -> Job {
        self.step(&self.shared.pack.manifest().commands.run, &self.own.run, args)
    }
}

pub(super) fn shell(line: &str) -> [String; 3] {
    ["sh", "-c", line].map(String::from)
}

pub(super) fn within(mut job: Job, timeout: impl Into<Option<Duration>>) -> Job {
    job.limits.time = timeout.into().or(job.limits.time);
    job
}
