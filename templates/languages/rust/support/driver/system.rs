//! Errors, processes and files.

use std::collections::hash_map::DefaultHasher;
use std::hash::{Hash, Hasher as _};
use std::os::unix::io::AsRawFd as _;
use std::os::unix::process::{CommandExt as _, ExitStatusExt as _};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

pub type Result<T = ()> = std::result::Result<T, Error>;

pub struct Error {
    pub message: String,
    pub status: i32,
}

impl Error {
    /// The project is not to blame. The message ends with the next step.
    pub fn not_set_up(message: String) -> Self {
        Self { message, status: 69 }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { message, status: 1 }
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        cause.to_string().into()
    }
}

pub fn cargo(args: &[&str]) -> Command {
    let mut command = Command::new("cargo");
    command.args(args);
    command
}

/// As a shell gives it.
pub fn code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

pub fn status_of(command: &mut Command) -> Result<i32> {
    Ok(code(command.status()?))
}

/// Puts the command in the driver's place, so that it gets signals directly.
pub fn replace_with(command: &mut Command) -> Error {
    let cause = command.exec();
    format!("could not execute process {:?}: {cause}", command.get_program()).into()
}

/// What the command prints. The error holds its complaint.
pub fn capture(command: &mut Command) -> Result<String> {
    let ran = command.output()?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if ran.status.success() { Ok(text(&ran.stdout)) } else { Err(text(&ran.stderr).into()) }
}

pub fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// A path below the folder that a variable names.
pub fn below(name: &str, path: &str) -> PathBuf {
    Path::new(&variable(name)).join(path)
}

pub fn here() -> PathBuf {
    env::current_dir().unwrap_or_default()
}

pub fn repository() -> PathBuf {
    env::var_os("TENON_ROOT").map_or_else(here, PathBuf::from)
}

/// The working folder and those above it, within the repository.
pub fn folders_up() -> Vec<PathBuf> {
    let root = repository();
    here().ancestors().take_while(|folder| folder.starts_with(&root)).map(Path::to_owned).collect()
}

/// A path as tests are named by it: from the working folder.
pub fn relative(path: &Path, from: &Path) -> String {
    let common = from.ancestors().find(|folder| path.starts_with(folder)).unwrap_or(from);
    let ups = "../".repeat(from.components().count() - common.components().count());
    format!("{ups}{}", path.strip_prefix(common).unwrap_or(path).display())
}

/// A file's text, or none if it is missing.
pub fn read(path: impl AsRef<Path>) -> String {
    fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

pub fn write(path: impl AsRef<Path>, text: &str) -> Result {
    let path = path.as_ref();
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::write(path, text)?)
}

/// All files and links below a folder, in order, less git's and Cargo's own.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.push(path);
        } else if entry.file_name() != ".git" && !path.join("CACHEDIR.TAG").exists() {
            files.extend(files_in(&path));
        }
    }
    files
}

pub fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Waits until no other process has the file locked. The lock lasts while the result does.
pub fn lock(path: &Path) -> Result<fs::File> {
    extern "C" {
        fn flock(descriptor: i32, operation: i32) -> i32;
    }
    const EXCLUSIVE: i32 = 2;
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = fs::File::create(path)?;
    // SAFETY: the descriptor is open, and the call touches no memory.
    match unsafe { flock(file.as_raw_fd(), EXCLUSIVE) } {
        0 => Ok(file),
        _ => Err(io::Error::last_os_error().into()),
    }
}
