//! The Seatbelt profile for a command on macOS.

use std::fmt::Write as _;
use std::path::PathBuf;

use crate::job::limited;
use crate::{Job, Network, Places};

const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sbpl");

/// Seatbelt cannot give a command a loopback of its own, and tests of servers need one.
const LOOPBACK: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

const INTERNET: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow file-read* (literal "/private/var/run/resolv.conf") (subpath "/Library/Keychains/System.keychain"))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.networkd")
  (global-name "com.apple.trustd.agent"))
"#;

pub fn trial() -> Vec<String> {
    [PROGRAM, "-p", BASE, "/bin/sh", "-c", ":"].map(String::from).into()
}

pub fn argv(places: &Places, toolchain: &[PathBuf], job: &Job) -> Vec<String> {
    let text = |path: &PathBuf| path.display().to_string();
    let mut readable: Vec<_> = toolchain.iter().chain(&job.readable).map(text).collect();
    readable.push(places.support.clone());
    let mut writable: Vec<_> =
        [&places.project, &places.out, &places.scratch, &places.tmp].map(String::clone).into();
    writable.extend(job.writable.iter().map(text));
    if job.writes_cache { &mut writable } else { &mut readable }.push(places.cache.clone());

    // Paths are parameters, so that no character in one can be read as a rule.
    let (mut argv, mut profile) = (vec![PROGRAM.to_owned()], BASE.to_owned());
    for (kind, rights, paths) in
        [("READ", "file-read*", readable), ("WRITE", "file-read* file-write*", writable)]
    {
        for (index, path) in paths.iter().enumerate() {
            argv.push(format!("-D{kind}_{index}={path}"));
            let _ = writeln!(
                profile,
                "(allow {rights} file-map-executable (subpath (param \"{kind}_{index}\")))"
            );
        }
    }
    for (index, path) in job.masked.keys().enumerate() {
        argv.push(format!("-DMASK_{index}={}", path.display()));
        let _ = writeln!(profile, "(deny file-read* (literal (param \"MASK_{index}\")))");
    }
    // Build tools talk to their workers through sockets in the temporary folder.
    argv.push(format!("-DTMP={}", places.tmp));
    profile += "(allow network-bind network-inbound network-outbound (subpath (param \"TMP\")))\n";
    profile += if job.network == Network::On { INTERNET } else { LOOPBACK };
    argv.extend(["-p".into(), profile]);
    argv.extend(limited(&job.argv, job.limits.file_size, None));
    argv
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(job: &Job) -> String {
        let place = |name: &str| format!("/Users/a \"b\")/work/{name}");
        let places = Places {
            project: place("project"),
            out: place("out"),
            scratch: place("scratch"),
            support: place("support"),
            cache: place("cache"),
            tmp: place("tmp"),
        };
        let argv = argv(&places, &["/opt/python".into()], job);
        argv.into_iter().take_while(|arg| arg != "/bin/sh").collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn a_check_has_no_network_and_cannot_write_the_cache() {
        insta::assert_snapshot!("check", profile(&Job::default()));
    }

    #[test]
    fn an_install_has_both() {
        let install = profile(&Job { network: Network::On, writes_cache: true, ..Job::default() });
        insta::assert_snapshot!("install", install.replace(BASE, "[the same base]\n"));
    }
}
