//! The `train` binary, on tiny runs.

mod place;
mod runs;
mod samples;
mod td;
