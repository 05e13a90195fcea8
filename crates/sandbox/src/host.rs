//! Trusted programs of this machine, run outside any sandbox. These functions block.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The user's `PATH`.
pub fn path() -> &'static OsStr {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        // An app that Finder started has no TERM, and none of what the shell's profile adds to PATH.
        let from_finder = cfg!(target_os = "macos") && std::env::var_os("TERM").is_none();
        from_finder.then(login_path).flatten().or_else(|| std::env::var_os("PATH")).unwrap_or_default()
    });
    &PATH
}

fn login_path() -> Option<OsString> {
    let mut shell = Command::new(std::env::var_os("SHELL")?);
    shell.args(["-i", "-l", "-c", "/usr/bin/env"]);
    let printed = wait(&mut shell, Duration::from_secs(5)).ok()?.stdout;
    String::from_utf8_lossy(&printed)
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("PATH="))
        .map(Into::into)
}

/// Every program of this name on the user's `PATH`, in order. Relative folders there are passed over: they
/// would find a project's own files.
pub fn find_all(program: &str) -> Vec<PathBuf> {
    let found = which::which_in_global(program, Some(path()));
    found.into_iter().flatten().filter(|path| path.is_absolute()).collect()
}

pub fn find(program: &str) -> Option<PathBuf> {
    find_all(program).into_iter().next()
}

pub(crate) fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", path());
    // An AppImage points these at its own libraries, which break the system's programs.
    if std::env::var_os("APPIMAGE").is_some() {
        for name in
            ["LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONHOME", "PYTHONPATH", "GIO_MODULE_DIR", "GTK_PATH"]
        {
            command.env_remove(name);
        }
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    command
}

#[cfg(windows)]
pub(crate) const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Runs a program to its end, away from any project whose settings could redirect it.
pub fn output<S: AsRef<OsStr>>(program: &Path, args: &[S], timeout: Duration) -> io::Result<Output> {
    let root = program.ancestors().last().unwrap_or(program);
    wait(command(program).args(args).current_dir(root), timeout)
}

fn wait(command: &mut Command, timeout: Duration) -> io::Result<Output> {
    wait_with_input(command, Stdio::null(), timeout)
}

pub(crate) fn wait_with_input(command: &mut Command, input: Stdio, timeout: Duration) -> io::Result<Output> {
    // Files, since a daemon that the program starts would hold a pipe open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > timeout {
            child.kill().and(child.wait())?;
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it did not finish in time"));
        }
        std::thread::sleep(
            (started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(50)),
        );
    };
    let read = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Output { status, stdout: read(stdout)?, stderr: read(stderr)? })
}

/// Opens `folder` with the user's editor command, or else with the first well-known editor that is installed.
pub fn open_in_editor(editor: Option<&str>, folder: &Path) -> io::Result<()> {
    let missing = |text: String| io::Error::new(io::ErrorKind::NotFound, text);
    let (program, args) = match editor.map(str::trim).filter(|editor| !editor.is_empty()) {
        // A bare path may hold spaces and backslashes.
        Some(editor) if Path::new(editor).is_absolute() && Path::new(editor).is_file() => {
            (editor.into(), Vec::new())
        }
        Some(editor) => {
            let mut words = shlex::split(editor).unwrap_or_default().into_iter();
            let program = words.next().and_then(|name| which::which_in(name, Some(path()), "/").ok());
            (
                program.ok_or_else(|| missing(format!("{editor} is not an installed program")))?,
                words.collect(),
            )
        }
        None => {
            let known = ["code", "cursor", "zed", "codium", "subl", "idea"].into_iter().find_map(find);
            (known.ok_or_else(|| missing("no editor was found".into()))?, Vec::new())
        }
    };
    let mut command = command(&program);
    command.args(args).arg(std::path::absolute(folder)?);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// The variables without which programs do not start on this system, and with `display` those that let a
/// program open a window.
pub fn system_variables(display: bool) -> impl Iterator<Item = (String, String)> {
    let windows: &[&str] =
        if cfg!(windows) { &["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "WINDIR"] } else { &[] };
    let desktop: &[&str] = if display {
        &["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"]
    } else {
        &[]
    };
    let authority =
        std::env::home_dir().map(|home| home.join(".Xauthority")).filter(|file| display && file.exists());
    // The program has another home folder, so X11's default must be spelt out.
    let authority = authority.map(|file| ("XAUTHORITY".to_owned(), file.display().to_string()));
    let set =
        windows.iter().chain(desktop).filter_map(|&name| Some((name.to_owned(), std::env::var(name).ok()?)));
    authority.into_iter().chain(set)
}
