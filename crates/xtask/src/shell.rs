//! Runs other programs, with the project's own tools first on their PATH.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Where the installers of `tools` put programs.
const TOOL_FOLDERS: [&str; 6] = [
    ".tools/bin",
    ".tools/conda/bin",
    ".tools/npm/node_modules/.bin",
    ".tools/python/bin",
    ".tools/python/Scripts",
    "node_modules/.bin",
];

/// The checkout. `cargo run` names it anew each time, which stays right when the folder is moved.
pub fn root() -> PathBuf {
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).ancestors().nth(2).expect("xtask lives in crates/").to_path_buf()
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

pub fn run(program: &str, arguments: &[&str]) -> Result {
    run_in(".", program, arguments)
}

pub fn run_in(folder: &str, program: &str, arguments: &[&str]) -> Result {
    let line = format!("{program} {}", arguments.join(" "));
    eprintln!("$ {line}");
    let status = command(program).args(arguments).current_dir(folder).status();
    match status.map_err(|error| format!("cannot start {program}: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("`{line}` failed ({status})").into()),
    }
}

/// What a program prints, if it exists and succeeds.
pub fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let output = command(program).args(arguments).stderr(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub fn find(program: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    env::split_paths(&search_path())
        .flat_map(|folder| suffixes.iter().map(move |suffix| folder.join(format!("{program}{suffix}"))))
        .find(|path| path.is_file())
}

/// Every file below `folder`.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() { found.extend(files(&path)?) } else { found.push(path) }
    }
    Ok(found)
}

fn command(program: &str) -> Command {
    let mut command = Command::new(find(program).unwrap_or_else(|| program.into()));
    command.env("PATH", search_path());
    // Build scripts watch the variables that `cargo run` sets; passing ours on would rebuild their crates.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

fn search_path() -> OsString {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let own = TOOL_FOLDERS.iter().map(|folder| root().join(folder));
    env::join_paths(own.chain(env::split_paths(&inherited))).unwrap_or(inherited)
}
