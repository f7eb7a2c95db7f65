//! A person's games, each saved after every move.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use spider_gym_eval::cli::replace;
use spider_gym_eval::{Outcome, Record, RecordReader, RecordWriter};

/// A record file in which a game's line is replaced as the game goes on.
pub struct Saves {
    path: PathBuf,
    /// The folder is the program's own, to create when it is needed.
    is_usual: bool,
}

impl Saves {
    pub fn usual_path() -> Result<PathBuf> {
        let folder =
            dirs::data_dir().context("you have no data folder: name a file with --record")?;
        Ok(folder.join("spider-gym").join("games.jsonl"))
    }

    pub fn new(path: PathBuf, is_usual: bool) -> Self {
        Self { path, is_usual }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The games that `name` has played, oldest first. It fails now if saving would fail later.
    pub fn games_of(&self, name: &str) -> Result<Vec<Record>> {
        let mut games = Vec::new();
        let Some((path, _lock)) = self.open()? else { return Ok(games) };
        let mut reader = RecordReader::open(&path)?;
        while let Some((mut record, replay)) = reader.read()? {
            if record.agent == name && record.game_id.is_some() {
                record.result = Some(replay.outcome);
                games.push(record);
            }
        }
        Ok(games)
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        let Some((path, _lock)) = self.open()? else { return Ok(()) };
        let old = fs::read(&path).with_context(|| format!("can't read {}", path.display()))?;
        let mut lines: Vec<_> = old.split_inclusive(|&byte| byte == b'\n').collect();
        let line = serde_json::to_string(record)? + "\n";
        match lines.iter_mut().rfind(|old| is_same_game(old, record)) {
            Some(old) => *old = line.as_bytes(),
            None => lines.push(line.as_bytes()),
        }
        replace(&path, &lines.concat())
    }

    /// The real file, ready to be added to, and a lock that makes other players wait. There is
    /// none for a device such as `/dev/null`.
    fn open(&self) -> Result<Option<(PathBuf, Option<File>)>> {
        if self.path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir()) {
            return Ok(None);
        }
        if let Some(folder) = self.path.parent().filter(|_| self.is_usual) {
            fs::create_dir_all(folder)
                .with_context(|| format!("can't create {}", folder.display()))?;
        }
        RecordWriter::append(&self.path)?;
        let path = self.path.canonicalize()?;
        // The file itself is replaced, so its folder is what gets locked, where the system can.
        let lock = path
            .parent()
            .and_then(|folder| File::open(folder).ok())
            .filter(|folder| folder.lock().is_ok());
        Ok(Some((path, lock)))
    }
}

pub fn is_unfinished(record: &Record) -> bool {
    record.result == Some(Outcome::Unfinished)
}

fn is_same_game(line: &[u8], record: &Record) -> bool {
    let (line, Some(id)) = (String::from_utf8_lossy(line), &record.game_id) else { return false };
    let mut values = serde_json::Deserializer::from_str(line.trim_start_matches('\u{feff}'))
        .into_iter::<serde_json::Value>();
    line.contains(id)
        && values.next().is_some_and(|json| json.is_ok_and(|json| json["game_id"] == *id))
}
