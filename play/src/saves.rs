//! A person's games, each saved after every move.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use spider_gym_eval::{Outcome, Record, RecordReader, RecordWriter};
use spider_gym_io::{lock_folder_of, replace};

/// A record file in which a game's line is replaced as the game goes on.
pub struct Saves {
    path: PathBuf,
    /// The folder is the program's own, to create when it is needed.
    is_usual: bool,
}

impl Saves {
    /// The file in the user's data folder.
    pub fn usual_path() -> Result<PathBuf> {
        let folder =
            dirs::data_dir().context("you have no data folder: name a file with --record")?;
        Ok(folder.join("spider-gym").join("games.jsonl"))
    }

    /// Only the usual file's folder is created if it is missing.
    pub fn new(path: PathBuf, is_usual: bool) -> Self {
        Self { path, is_usual }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The games that `name` has played, oldest first. It fails now if saving would fail later.
    pub(crate) fn games_of(&self, name: &str) -> Result<Vec<Record>> {
        let mut games = Vec::new();
        let Some((path, _lock)) = self.open()? else { return Ok(games) };
        let mut reader = RecordReader::open(&path)?;
        while let Some((record, _)) = reader.read()? {
            if record.agent == name && record.game_id.is_some() {
                games.push(record);
            }
        }
        Ok(games)
    }

    /// Replaces the line that `known` was saved as. If that game is finished, or has gone on in
    /// another window, it stays, and `record` is added as a new game, with a new id.
    pub(crate) fn save(&self, record: &mut Record, known: Option<&Record>) -> Result<()> {
        let Some((path, _lock)) = self.open()? else { return Ok(()) };
        let old = fs::read(&path).with_context(|| format!("can't read {}", path.display()))?;
        let mut lines: Vec<_> = old.split_inclusive(|&byte| byte == b'\n').collect();
        let is_known =
            |line: &&[u8]| known.is_some_and(|known| is_unfinished(known) && holds(line, known));
        let place = lines.iter().rposition(is_known);
        if place.is_none() {
            record.game_id = Some(new_game_id());
        }
        let line = serde_json::to_string(record)? + "\n";
        match place {
            Some(place) => lines[place] = line.as_bytes(),
            None => lines.push(line.as_bytes()),
        }
        Ok(replace(&path, &lines.concat())?)
    }

    /// The real file, ready to be added to, and a lock that makes other writers wait. There is
    /// none for `/dev/null`.
    fn open(&self) -> Result<Option<(PathBuf, Option<File>)>> {
        if self.path == Path::new("/dev/null") {
            return Ok(None);
        }
        let is_special = self.path.metadata().is_ok_and(|kind| !kind.is_file());
        ensure!(
            !is_special,
            "{} is not a plain file, so games can't be saved in it",
            self.path.display()
        );
        if let Some(folder) = self.path.parent().filter(|_| self.is_usual) {
            fs::create_dir_all(folder)
                .with_context(|| format!("can't create {}", folder.display()))?;
        }
        RecordWriter::append(&self.path)?;
        let path = self.path.canonicalize()?;
        let lock = lock_folder_of(&path);
        Ok(Some((path, lock)))
    }
}

pub fn new_game_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

pub fn is_unfinished(record: &Record) -> bool {
    record.result == Some(Outcome::Unfinished)
}

fn holds(line: &[u8], record: &Record) -> bool {
    let line = String::from_utf8_lossy(line);
    let mut records = serde_json::Deserializer::from_str(line.trim_start_matches('\u{feff}'))
        .into_iter::<Record>();
    record.game_id.as_ref().is_some_and(|id| line.contains(id))
        && records.next().is_some_and(|read| read.is_ok_and(|read| read == *record))
}
