//! Fetches libtorch on first use, and then runs cargo: `cargo train …` and `cargo xtask test`.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

/// The release that `tch` is pinned to. Its wheel holds the same libraries as libtorch's archive.
const TORCH: &str = "torch==2.11.0";
/// On Linux, `libtorch_cpu.so` links these even where there is no GPU.
const LINUX_EXTRAS: [&str; 2] = ["nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cupti==13.0.85"];

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    let cargo_args = match args.next().as_ref().and_then(|task| task.to_str()) {
        Some("train") => "run --release --package spider-gym-train --",
        Some("test") => "test --workspace",
        Some("clippy") => "clippy --workspace --all-targets",
        _ => {
            eprintln!("usage: cargo xtask train|test|clippy [ARGUMENTS]");
            return ExitCode::from(2);
        }
    };
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")));
    cargo.args(cargo_args.split(' ')).args(args);
    // These describe this package. Build scripts that watch them would rebuild on each switch.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    fetch_libtorch().and_then(|()| become_command(cargo)).unwrap_or_else(|cause| {
        eprintln!("error: {cause}");
        ExitCode::FAILURE
    })
}

fn fetch_libtorch() -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("no workspace")?;
    let deps = root.join(".deps");
    // `.cargo/config.toml` sets LIBTORCH to our own folder unless the user has set it.
    let has_own = env::var_os("LIBTORCH_USE_PYTORCH").is_some()
        || env::var_os("LIBTORCH").is_some_and(|path| path != deps.join("torch"));
    // Written last, so that an interrupted download is made again.
    let receipt = deps.join("fetched");
    if has_own || fs::read_to_string(&receipt).is_ok_and(|fetched| fetched == TORCH) {
        return Ok(());
    }

    eprintln!(
        "Fetching libtorch into {}. This happens once, and takes about 550 MB.",
        deps.display()
    );
    let options = "-m pip install --quiet --disable-pip-version-check --upgrade --no-deps --no-compile \
                   --only-binary=:all: --python-version 3.12 --target";
    let mut pip = Command::new("python3");
    pip.args(options.split_whitespace())
        .arg(&deps)
        .arg(TORCH)
        .env("PIP_ROOT_USER_ACTION", "ignore");
    if cfg!(target_os = "linux") {
        pip.args(LINUX_EXTRAS);
    }
    if !pip.status().is_ok_and(|status| status.success()) {
        return Err(format!(
            "can't fetch {TORCH} with `python3 -m pip`. Install Python 3 with pip, or set LIBTORCH \
             to a copy of that release"
        ));
    }
    fs::write(&receipt, TORCH)
        .map_err(|cause| format!("can't write {}: {cause}", receipt.display()))
}

/// Replaces this process, so that signals and the exit status are the command's own.
#[cfg(unix)]
fn become_command(mut command: Command) -> Result<ExitCode, String> {
    Err(format!("can't run cargo: {}", std::os::unix::process::CommandExt::exec(&mut command)))
}

#[cfg(not(unix))]
fn become_command(mut command: Command) -> Result<ExitCode, String> {
    let status = command.status().map_err(|cause| format!("can't run cargo: {cause}"))?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}
