//! Scalars by environment step, as CSV and for TensorBoard.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tensorboard_rs::summary_writer::SummaryWriter;

use super::curve;

const HEADER: &str = "step,update,scalar,value\n";
const EVENTS_PREFIX: &str = "events.out.tfevents.";

pub struct Scalars {
    path: PathBuf,
    csv: File,
    /// Dropping it is what makes it finish writing.
    board: SummaryWriter,
}

impl Scalars {
    /// Keeps the first `keep` bytes of the CSV file, and writes TensorBoard's events afresh from
    /// them, so that no step that a resumed run plays again is logged twice.
    pub fn open(path: &Path, board_folder: &Path, keep: u64) -> Result<Self> {
        let open = || {
            let mut csv = OpenOptions::new().append(true).create(true).open(path)?;
            csv.set_len(keep.min(csv.metadata()?.len()))?;
            if csv.metadata()?.len() == 0 {
                csv.write_all(HEADER.as_bytes())?;
            }
            io::Result::Ok((csv, fs::read_to_string(path)?))
        };
        let (csv, rows) = open().with_context(|| cant_write(path))?;
        clear_events(board_folder).with_context(|| cant_write(board_folder))?;
        let mut board = SummaryWriter::new(board_folder);
        for (step, name, value) in parse(&rows) {
            board.add_scalar(name, value, step as usize);
        }
        Ok(Self { path: path.to_owned(), csv, board })
    }

    pub fn write(&mut self, step: u64, update: u64, scalars: &[(&str, f64)]) -> Result<()> {
        let row =
            |&(name, value): &(&str, f64)| format!("{step},{update},{name},{}\n", value as f32);
        let rows: String = scalars.iter().map(row).collect();
        // The CSV goes first, since it reports a full disk, where TensorBoard's writer panics.
        self.csv.write_all(rows.as_bytes()).with_context(|| cant_write(&self.path))?;
        for &(name, value) in scalars {
            self.board.add_scalar(name, value as f32, step as usize);
        }
        self.board.flush();
        Ok(())
    }

    /// A picture of the win rates so far.
    pub fn curve(&self, title: &str) -> Result<String> {
        let rows = fs::read_to_string(&self.path);
        let rows = rows.with_context(|| format!("can't read {}", self.path.display()))?;
        curve::draw(title, &parse(&rows).collect::<Vec<_>>())
    }

    pub fn bytes_written(&self) -> Result<u64> {
        Ok(self.csv.metadata()?.len())
    }
}

/// Each row's step, name and value.
fn parse(rows: &str) -> impl Iterator<Item = (u64, &str, f32)> {
    rows.lines().filter_map(|row| match row.split(',').collect::<Vec<_>>()[..] {
        [step, _, name, value] => Some((step.parse().ok()?, name, value.parse().ok()?)),
        _ => None,
    })
}

fn cant_write(path: &Path) -> String {
    format!("can't write {}", path.display())
}

/// Also proves that the folder can be written, since the writer panics if it can't.
fn clear_events(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    File::create(folder.join(EVENTS_PREFIX))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(EVENTS_PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
