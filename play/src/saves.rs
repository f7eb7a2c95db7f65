//! A person's games, each saved after every move.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use spider_gym_eval::{Record, RecordReader, RecordWriter};
use spider_gym_io::{lock_folder_of, replace};

use crate::{Store, new_game_id};

/// A record file in which a game's line is replaced as the game goes on.
pub struct Saves {
    path: PathBuf,
    /// The folder is the program's own, to create when it is needed.
    is_usual: bool,
    /// Where the last game was saved. A search starts there, so most read only one line.
    last_place: AtomicU64,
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
        Self { path, is_usual, last_place: 0.into() }
    }

    /// The real file, ready to be added to, and a lock that makes other writers wait. There is
    /// none for `/dev/null`.
    fn open(&self) -> Result<Option<(PathBuf, Option<File>)>> {
        if self.path == Path::new("/dev/null") {
            return Ok(None);
        }
        let (is_plain, name) = (!self.path.exists() || self.path.is_file(), self.name());
        ensure!(is_plain, "{name} is not a plain file, so games can't be saved in it");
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

impl Store for Saves {
    fn games_of(&self, name: &str) -> Result<Vec<Record>> {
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

    fn save(&self, record: &mut Record, known: Option<&Record>) -> Result<()> {
        let Some((path, _lock)) = self.open()? else { return Ok(()) };
        let mut file = File::options().read(true).write(true).open(&path)?;
        let (end, mut old) = (file.metadata()?.len(), None);
        for from in [self.last_place.load(Ordering::Relaxed), 0] {
            if let (None, Some(known)) = (&old, known) {
                old = find(&mut file, from, known)?;
            }
        }
        if old.is_none() {
            record.game_id = Some(new_game_id());
        }
        let Range { start, end: old_end } = old.unwrap_or(end..end);
        self.last_place.store(start, Ordering::Relaxed);
        let mut line = serde_json::to_vec(record)?;
        let (room, is_last) = ((old_end - start) as usize, old_end == end);
        let fits = is_last || line.len() < room;
        // A line in the middle is padded to keep its length, or else gets room to double.
        if !is_last {
            line.resize(if fits { room - 1 } else { 2 * line.len() }, b' ');
        }
        line.push(b'\n');
        if fits {
            let written = overwrite(&mut file, start, room, &line);
            return written.with_context(|| format!("can't write {}", path.display()));
        }
        // Windows replaces no file that is open.
        drop(file);
        let old = fs::read(&path)?;
        Ok(replace(&path, &[&old[..start as usize], &line, &old[old_end as usize..]].concat())?)
    }

    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }
}

/// Writes a line over one of `room` bytes, which must be the file's last if their lengths differ.
/// The file reads well after each step, and only the first needs space on the disk.
fn overwrite(file: &mut File, start: u64, room: usize, line: &[u8]) -> io::Result<()> {
    let blanks = |count: usize| vec![b' '; count];
    file.seek(SeekFrom::Start(start + room as u64))?;
    file.write_all(&blanks(line.len().saturating_sub(room)))
        .inspect_err(|_| _ = file.set_len(start + room as u64))?;
    file.seek(SeekFrom::Start(start))?;
    file.write_all(&[line, &blanks(room.saturating_sub(line.len()))].concat())?;
    if line.len() < room {
        file.set_len(start + line.len() as u64)?;
    }
    file.sync_data()
}

/// The first place from `start` on that holds this game.
fn find(file: &mut File, mut start: u64, record: &Record) -> io::Result<Option<Range<u64>>> {
    file.seek(SeekFrom::Start(start))?;
    let (mut lines, mut line) = (BufReader::new(file), Vec::new());
    while lines.read_until(b'\n', &mut line)? > 0 {
        if let Some(at) = place_in(&line, record) {
            return Ok(Some(start + at.start..start + at.end));
        }
        start += line.len() as u64;
        line.clear();
    }
    Ok(None)
}

/// Where a line holds this game. Joining files may have left it beside a fragment or another game.
fn place_in(line: &[u8], record: &Record) -> Option<Range<u64>> {
    let id = record.game_id.as_ref()?;
    let mut starts = String::from_utf8_lossy(line).contains(id).then_some(0..line.len())?;
    starts.find_map(|start| {
        let rest = Some(&line[start..]).filter(|rest| rest.starts_with(b"{"))?;
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        Record::from_json(values.next()?.ok()?).ok().filter(|read| read == record)?;
        let length = values.byte_offset();
        let length = if rest[length..].trim_ascii().is_empty() { rest.len() } else { length };
        Some(start as u64..(start + length) as u64)
    })
}
