//! A folder in which to run `train`.

use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use tempfile::TempDir;

pub struct Place(TempDir);

impl Place {
    pub fn new(config: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("tiny.toml"), config).unwrap();
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_train"));
        command.current_dir(self.path()).args(args.split_whitespace());
        command
    }

    pub fn train(&self, args: &str) -> String {
        let done = self.command(&format!("--config tiny.toml {args}")).assert().success();
        String::from_utf8_lossy(&done.get_output().stdout).into_owned()
    }

    pub fn refusal(&self, args: &str) -> String {
        let failed = self.command(args).assert().code(1);
        String::from_utf8_lossy(&failed.get_output().stderr).into_owned()
    }

    pub fn scalars(&self, run: &str) -> String {
        fs::read_to_string(self.path().join(run).join("scalars.csv")).unwrap_or_default()
    }

    pub fn values(&self, run: &str, scalar: &str) -> Vec<f64> {
        let value = |row: &str| row.split_once(&format!(",{scalar},"))?.1.parse().ok();
        self.scalars(run).lines().filter_map(value).collect()
    }

    /// All that a run leaves which doesn't depend on the clock.
    pub fn outcome(&self, run: &str) -> (Vec<String>, Vec<u8>) {
        let scalars = self.scalars(run);
        let rows = scalars.lines().filter(|row| !row.contains(",time/")).map(str::to_owned);
        (rows.collect(), fs::read(self.path().join(run).join("weights.safetensors")).unwrap())
    }
}
