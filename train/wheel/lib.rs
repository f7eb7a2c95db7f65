//! The `train` command as a Python module, which runs on the libtorch that `import torch` has loaded.

#[pyo3::pymodule]
mod _train {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    /// Gives the exit status. Bad usage and `--help` end the process.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        u8::from(py.detach(|| spider_gym_train::run_from(arguments)) != ExitCode::SUCCESS)
    }
}
