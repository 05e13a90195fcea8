//! What a process tree holds, for the watchdog.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::disk::Used;
use crate::{LimitHit, Limits};

/// The descendants of one process.
pub struct Tree {
    root: u32,
    /// By id and start time. Outside a process namespace, an orphan is known only by having been seen.
    seen: BTreeSet<(u32, u64)>,
}

pub struct Member {
    pub id: u32,
    threads: u64,
    bytes: u64,
}

impl Tree {
    pub fn new(root: u32) -> Self {
        Self { root, seen: BTreeSet::new() }
    }

    pub fn members(&mut self) -> Vec<Member> {
        if Path::new("/proc/thread-self/children").exists() { self.by_procfs() } else { self.by_scan() }
    }

    /// Reads only the tree's own entries, which is cheap enough to do fifty times a second.
    fn by_procfs(&self) -> Vec<Member> {
        let (mut members, mut waiting) = (Vec::new(), vec![self.root]);
        while let Some(id) = waiting.pop() {
            let mut threads = 0;
            for task in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
                let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                waiting.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
                threads += 1;
            }
            let bytes = sum(id, "status", &["RssAnon:", "RssShmem:", "VmSwap:"]).unwrap_or(0);
            members.push(Member { id, threads, bytes });
        }
        members
    }

    fn by_scan(&mut self) -> Vec<Member> {
        let Ok(mut system) = System::new() else { return Vec::new() };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let (mut children, mut waiting) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for process in system.processes().values() {
            let id = process.pid().as_u32();
            if id == self.root || self.seen.contains(&(id, process.start_time())) {
                waiting.push(process);
            } else {
                children.entry(process.parent()).or_default().push(process);
            }
        }
        let mut members = Vec::new();
        while let Some(process) = waiting.pop() {
            waiting.extend(children.remove(&Some(process.pid())).unwrap_or_default());
            self.seen.insert((process.pid().as_u32(), process.start_time()));
            members.push(Member { id: process.pid().as_u32(), threads: 1, bytes: process.memory() });
        }
        members
    }

    /// Adds the files that have no name left and are still open. Only Linux shows them.
    pub fn count_deleted_files(&mut self, used: &mut Used) {
        #[cfg(target_os = "linux")]
        {
            use std::os::unix::fs::MetadataExt as _;
            let mut seen = BTreeSet::new();
            for member in self.members() {
                let open = fs::read_dir(format!("/proc/{}/fd", member.id)).into_iter().flatten().flatten();
                for file in open.filter_map(|entry| fs::metadata(entry.path()).ok()) {
                    if file.is_file() && file.nlink() == 0 && seen.insert((file.dev(), file.ino())) {
                        used.add(file.blocks(), 1);
                    }
                }
            }
        }
        let _ = used;
    }

    pub fn exceeds(&mut self, limits: &Limits) -> Option<LimitHit> {
        let members = self.members();
        if members.iter().map(|member| member.threads).sum::<u64>() > limits.processes {
            return Some(LimitHit::Processes);
        }
        // The cheap figure counts a page once for each fork that shares it. The exact one is slow to get.
        let exact = |member: &Member| {
            sum(member.id, "smaps_rollup", &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"]).unwrap_or(member.bytes)
        };
        let over = members.iter().map(|member| member.bytes).sum::<u64>() > limits.memory
            && members.iter().map(exact).sum::<u64>() > limits.memory;
        over.then_some(LimitHit::Memory)
    }
}

/// Adds up fields of a file in /proc, if it has the first of them.
fn sum(id: u32, file: &str, fields: &[&str]) -> Option<u64> {
    let text =
        fs::read_to_string(format!("/proc/{id}/{file}")).ok().filter(|text| text.contains(fields[0]))?;
    let kilobytes = |line: &str| {
        let value = fields.iter().find_map(|field| line.strip_prefix(field))?;
        value.split_whitespace().next()?.parse::<u64>().ok()
    };
    Some(text.lines().filter_map(kilobytes).sum::<u64>() * 1024)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// macOS has only the scan, so it is checked here against a real child.
    #[test]
    fn the_scan_finds_a_child_and_its_memory() {
        let mut child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
        let members = Tree::new(std::process::id()).by_scan();
        child.kill().and(child.wait()).unwrap();
        assert!(members.iter().any(|member| member.id == child.id()));
        assert!(members.iter().all(|member| member.id != std::os::unix::process::parent_id()));
        assert!(members.iter().map(|member| member.bytes).sum::<u64>() > Limits::MB);
    }
}
