//! The `train` binary, on tiny runs.

mod place;
mod pools;
mod runs;
mod samples;
mod td;
