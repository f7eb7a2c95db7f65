//! Fetches what a job needs on first use, and then runs it: `cargo train …` and `cargo xtask test`.
//! `site` builds the static page, `wheels` builds both wheels, and `libtorch` and `venv` only fetch.

mod fetch;
mod site;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    let job = match args.next().as_ref().and_then(|task| task.to_str()) {
        Some("train") => with_libtorch("run --release --package spider-gym-train --"),
        Some("test") => with_libtorch("test --workspace"),
        Some("clippy") => with_libtorch("clippy --workspace --all-targets"),
        Some("pytest") => pytest(),
        Some("wheels") => wheels(args.next()),
        Some("libtorch") => return fetch::libtorch().map_or_else(failure, |()| ExitCode::SUCCESS),
        Some("venv") => {
            return fetch::python_libraries().map_or_else(failure, |_| ExitCode::SUCCESS);
        }
        Some("site") => {
            return site::build(args.next()).map_or_else(failure, |()| ExitCode::SUCCESS);
        }
        _ => {
            eprintln!(
                "usage: cargo xtask train|test|clippy|pytest [ARGUMENTS], site|wheels [FOLDER], libtorch or venv"
            );
            return ExitCode::from(2);
        }
    };
    job.and_then(|mut job| become_command(job.args(args))).unwrap_or_else(failure)
}

fn failure(cause: String) -> ExitCode {
    eprintln!("error: {cause}");
    ExitCode::FAILURE
}

fn cargo() -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn with_libtorch(cargo_args: &str) -> Result<Command, String> {
    fetch::libtorch()?;
    let mut cargo = cargo();
    cargo.args(cargo_args.split(' '));
    // A Windows program can't remember where its libraries are, and looks for them on the path.
    if cfg!(windows) {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = [libtorch_folder()?.join("lib")].into_iter().chain(env::split_paths(&path));
        cargo.env("PATH", env::join_paths(folders).map_err(|cause| cause.to_string())?);
    }
    Ok(cargo)
}

fn libtorch_folder() -> Result<PathBuf, String> {
    if env::var_os("LIBTORCH_USE_PYTORCH").is_none() {
        return env::var_os("LIBTORCH").map(PathBuf::from).ok_or("LIBTORCH is not set".into());
    }
    let script = "import torch; print(torch.__path__[0])";
    let printed = Command::new(fetch::PYTHON).args(["-X", "utf8", "-c", script]).output();
    let printed = printed.ok().filter(|printed| printed.status.success());
    let printed = printed.ok_or("LIBTORCH_USE_PYTORCH is set, but Python can't import torch")?;
    Ok(String::from_utf8_lossy(&printed.stdout).trim().into())
}

/// Builds the package into the tests' own virtual environment.
fn pytest() -> Result<Command, String> {
    let venv = fetch::python_libraries()?;
    let tool = |name: &str| {
        let mut tool = command(venv.join(fetch::SCRIPTS).join(name).into());
        tool.current_dir(fetch::root()).env("VIRTUAL_ENV", &venv).env_remove("CONDA_PREFIX");
        tool
    };
    let develop = ["develop", "--features", "same-features"];
    fetch::run(tool("maturin").args(develop), "can't build the Python package")?;
    Ok(tool("pytest"))
}

/// pip fetches maturin for itself.
fn wheels(folder: Option<OsString>) -> Result<Command, String> {
    fetch::libtorch()?;
    let mut pip = command(fetch::PYTHON.into());
    pip.args("-m pip wheel --no-deps --disable-pip-version-check --wheel-dir".split(' '));
    pip.arg(folder.unwrap_or("dist".into()))
        .args([fetch::root(), &fetch::root().join("train/wheel")]);
    Ok(pip)
}

fn command(program: OsString) -> Command {
    let mut command = Command::new(program);
    // These describe this package. Build scripts that watch them would rebuild on each switch.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// Replaces this process, so that signals and the exit status are the command's own.
#[cfg(unix)]
fn become_command(command: &mut Command) -> Result<ExitCode, String> {
    let cause = std::os::unix::process::CommandExt::exec(command);
    Err(format!("can't run {}: {cause}", command.get_program().display()))
}

#[cfg(not(unix))]
fn become_command(command: &mut Command) -> Result<ExitCode, String> {
    let status = command.status();
    let status = status
        .map_err(|cause| format!("can't run {}: {cause}", command.get_program().display()))?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}
