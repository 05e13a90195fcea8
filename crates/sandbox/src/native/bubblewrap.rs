//! The arguments that make bubblewrap build a command's world from nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::job::limited;
use crate::{Error, Job, Network, Places, Result, host};

/// Programs and libraries. Where one of these is a link into /usr, it is a link inside too.
const SYSTEM: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

/// The parts of /etc that toolchains need. The rest describes the machine and its users.
const ETC: &[&str] = &[
    "alternatives",
    "ca-certificates",
    "crypto-policies",
    "fonts",
    "ld.so.cache",
    "localtime",
    "maven/logging",
    "maven/m2.conf",
    "m2.conf",
    "mime.types",
    "os-release",
    "pki/ca-trust",
    "pki/java",
    "pki/tls/cert.pem",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
];

pub fn find() -> Result<PathBuf> {
    host::find("bwrap").ok_or_else(|| Error::Unusable {
        cause: "bubblewrap is not installed.".into(),
        fix: "sudo apt install bubblewrap (or the same package with dnf or pacman)".into(),
    })
}

pub fn blocked_fix() -> String {
    let restricted = fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    if restricted.is_ok_and(|value| value.trim() == "1") {
        "AppArmor blocks it. Allow it with: sudo apt install apparmor-profiles && sudo apparmor_parser -r \
         /usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
            .into()
    } else {
        "Allow unprivileged user namespaces on this machine, or use Docker.".into()
    }
}

/// Where a folder of the workspace appears.
pub fn inside(name: &str) -> String {
    if name == "tmp" { "/tmp".into() } else { format!("/tenon/{name}") }
}

/// Files that name one user and one host, in place of the machine's own.
pub fn write_identity(support: &Path) -> io::Result<()> {
    #[cfg(unix)]
    let (user, group) = (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw());
    #[cfg(not(unix))]
    let (user, group) = (0, 0);
    let passwd = format!("tenon:x:{user}:{group}::{}/home:/bin/sh\n", inside("scratch"));
    fs::write(support.join(".passwd"), passwd)?;
    fs::write(support.join(".group"), format!("tenon:x:{group}:\n"))?;
    fs::write(support.join(".hosts"), "127.0.0.1 localhost sandbox\n::1 localhost\n")
}

fn mask(root: &Path, index: usize) -> PathBuf {
    root.join(format!("mask-{index}"))
}

/// The files that stand in for those which a job must not read.
pub fn write_masks(root: &Path, job: &Job) -> io::Result<()> {
    job.masked.values().enumerate().try_for_each(|(index, text)| fs::write(mask(root, index), text))
}

struct Arguments(Vec<String>);

impl Arguments {
    /// What every command gets: its own namespaces, no capabilities, and the system's programs.
    fn new(program: &Path) -> Self {
        let mut args = Self(vec![program.display().to_string()]);
        // A new session keeps a command from typing into the user's terminal.
        args.add(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        args.add(["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]);
        for &folder in SYSTEM {
            match fs::read_link(folder) {
                Ok(target) => args.add(["--symlink", &target.to_string_lossy(), folder]),
                Err(_) => args.show(Path::new(folder)),
            }
        }
        args
    }

    fn add<const N: usize>(&mut self, args: [&str; N]) {
        self.0.extend(args.map(String::from));
    }

    fn mount(&mut self, how: &str, from: &Path, to: &str) {
        self.add([how, &from.to_string_lossy(), to]);
    }

    /// Shows a path read-only at its own place, if it exists.
    fn show(&mut self, path: &Path) {
        if path.exists() {
            self.mount("--ro-bind", path, &path.to_string_lossy());
        }
    }

    /// The same for a part of /etc. A link is far quicker to make than a mount.
    fn show_setting(&mut self, name: &str) {
        let path = Path::new("/etc").join(name);
        match path.is_symlink().then(|| path.canonicalize()) {
            Some(Ok(target)) if target.starts_with("/usr") => {
                self.mount("--symlink", &target, &path.to_string_lossy());
            }
            _ => self.show(&path),
        }
    }

    /// Puts one of the files of [`write_identity`] in /etc.
    fn identify(&mut self, name: &str) {
        self.add(["--symlink", &format!("{}/.{name}", inside("support")), &format!("/etc/{name}")]);
    }
}

pub fn trial(program: &Path) -> Vec<String> {
    let mut args = Arguments::new(program);
    args.add(["/bin/sh", "-c", ":"]);
    args.0
}

pub fn argv(program: &Path, root: &Path, places: &Places, toolchain: &[PathBuf], job: &Job) -> Vec<String> {
    let mut args = Arguments::new(program);
    let etc = Path::new("/etc");
    ETC.iter().for_each(|name| args.show_setting(name));
    for entry in fs::read_dir(etc).into_iter().flatten().flatten() {
        // Distributions keep part of each JDK here, in a folder named after its version.
        if entry.file_name().to_string_lossy().starts_with("java") {
            args.show(&entry.path());
        }
    }
    args.identify("passwd");
    args.identify("group");
    if job.network == Network::On {
        args.add(["--share-net"]);
        ["hosts", "resolv.conf", "nsswitch.conf", "gai.conf"].iter().for_each(|name| args.show_setting(name));
    } else {
        args.identify("hosts");
    }

    for name in ["project", "out", "scratch", "tmp"] {
        args.mount("--bind", &root.join(name), &inside(name));
    }
    // Memory that is held in files would escape the watchdog, so these are on disk.
    args.mount("--bind", &root.join("tmp"), "/dev/shm");
    args.mount("--ro-bind", &root.join("support"), &places.support);
    let mut shown: Vec<&Path> = SYSTEM.iter().map(Path::new).collect();
    for path in toolchain.iter().chain(&job.readable).collect::<BTreeSet<_>>() {
        if !shown.iter().any(|folder| path.starts_with(folder)) {
            args.show(path);
            shown.push(path);
        }
    }
    for (index, path) in job.masked.keys().enumerate() {
        if shown.iter().any(|folder| path.starts_with(folder)) {
            args.mount("--ro-bind", &mask(root, index), &path.to_string_lossy());
        }
    }
    job.writable.iter().for_each(|folder| args.mount("--bind", folder, &folder.to_string_lossy()));
    args.mount(
        if job.writes_cache { "--bind" } else { "--ro-bind" },
        Path::new(&places.cache),
        &places.cache,
    );
    args.add(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", &places.in_project(&job.folder), "--"]);

    // The watchdog enforces the limit. This stops a fork bomb between two of its looks.
    let backstop = counts_processes_by_namespace().then_some(job.limits.processes.saturating_mul(2));
    args.0.extend(limited(&job.argv, job.limits.file_size, backstop));
    args.0
}

/// Before Linux 5.14, the limit on processes counted all of the user's own.
fn counts_processes_by_namespace() -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut numbers = release.split(['.', '-']).map(|part| part.parse::<u32>().unwrap_or(0));
    (numbers.next(), numbers.next()) >= (Some(5), Some(14))
}
