//! Downloads into `.deps/`, each made once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The release that `tch` is pinned to. Its wheel holds the same libraries as libtorch's archive.
const TORCH: &str = "torch==2.11.0";
/// On Linux, `libtorch_cpu.so` links these even where there is no GPU.
const LINUX_EXTRAS: [&str; 2] = ["nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cupti==13.0.85"];

/// Where a virtual environment keeps its programs.
pub const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// On Windows, `python3` is at most a link to the app store.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).unwrap_or(xtask)
}

pub fn libtorch() -> Result<(), String> {
    let deps = root().join(".deps");
    // `.cargo/config.toml` sets LIBTORCH to our own folder unless the user has set it.
    if env::var_os("LIBTORCH_USE_PYTORCH").is_some()
        || env::var_os("LIBTORCH").is_some_and(|path| path != deps.join("torch"))
    {
        return Ok(());
    }
    once(&deps, TORCH, "libtorch (550 MB)", || {
        let options = "--upgrade --no-deps --only-binary=:all: --python-version 3.12 --target";
        let mut pip = pip_install(Path::new(PYTHON));
        pip.args(options.split(' ')).arg(&deps).arg(TORCH);
        if cfg!(target_os = "linux") {
            pip.args(LINUX_EXTRAS);
        }
        let advice = "Install Python 3 with pip, or set LIBTORCH to a copy of that release";
        run(&mut pip, &format!("can't fetch {TORCH} with `{PYTHON} -m pip`. {advice}"))
    })
}

/// Returns their virtual environment.
pub fn python_libraries() -> Result<PathBuf, String> {
    let venv = root().join(".deps/venv");
    let list = root().join("python/requirements.txt");
    let pins = fs::read_to_string(&list).map_err(|cause| format!("{}: {cause}", list.display()))?;
    once(&venv, &pins, "PyTorch, Ray and the Python tools (5 GB)", || {
        let failure = format!("can't make a virtual environment with `{PYTHON} -m venv`");
        run(Command::new(PYTHON).args(["-m", "venv"]).arg(&venv), &failure)?;
        let mut pip = pip_install(&venv.join(SCRIPTS).join("python"));
        pip.arg("--requirement").arg(&list);
        run(&mut pip, "can't install python/requirements.txt")
    })?;
    Ok(venv)
}

pub fn run(command: &mut Command, failure: &str) -> Result<(), String> {
    let has_worked = command.status().is_ok_and(|status| status.success());
    if has_worked { Ok(()) } else { Err(failure.to_owned()) }
}

fn once(
    folder: &Path,
    version: &str,
    what: &str,
    fetch: impl FnOnce() -> Result<(), String>,
) -> Result<(), String> {
    // Written last, so that an interrupted download is made again.
    let receipt = folder.join("fetched");
    if fs::read_to_string(&receipt).is_ok_and(|fetched| fetched == version) {
        return Ok(());
    }
    eprintln!("Fetching {what} into {}. This happens once.", folder.display());
    fetch()?;
    fs::write(&receipt, version)
        .map_err(|cause| format!("can't write {}: {cause}", receipt.display()))
}

fn pip_install(python: &Path) -> Command {
    let mut pip = Command::new(python);
    pip.args("-m pip install --quiet --disable-pip-version-check --no-compile".split(' '));
    pip.env("PIP_ROOT_USER_ACTION", "ignore");
    pip
}
