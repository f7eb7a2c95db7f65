//! A person's games, each saved after every move.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use spider_gym_eval::{RecordReader, RecordWriter};
use spider_gym_io::{lock, lock_folder_of, replace};

use crate::core::store::entries;
use crate::{Shelf, Store};

/// A record file in which a game's line is replaced as the game goes on. Games from elsewhere are
/// no records, so they have a file beside it.
pub struct Saves {
    path: PathBuf,
    /// The folder is the program's own, to create when it is needed.
    is_usual: bool,
    /// Where the last game was saved. A search starts there, so most read only one line.
    last_place: Mutex<Range<usize>>,
}

/// A file, for as long as other writers are made to wait.
struct Open {
    path: PathBuf,
    _turn: Option<File>,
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
        Self { path, is_usual, last_place: Mutex::default() }
    }

    /// The real file, ready to be added to. There is none for `/dev/null`.
    fn open(&self, shelf: Shelf) -> Result<Option<Open>> {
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
        let mut path = self.path.canonicalize()?;
        if shelf == Shelf::Advice {
            path.as_mut_os_string().push(".advice");
        }
        Ok(Some(Open { _turn: lock_folder_of(&path), path }))
    }

    /// A game's text and its place, which takes in the rest of its line if that is blank.
    fn find(&self, file: &Open, id: &str) -> Result<Option<(String, Range<usize>)>> {
        let last = lock(&self.last_place).clone();
        for range in [last, 0..usize::MAX] {
            let bytes = file.read(&range)?;
            if !String::from_utf8_lossy(&bytes).contains(id) {
                continue;
            }
            let copies = entries(&bytes).filter(|entry| entry.id == id);
            let Some(entry) = copies.max_by_key(|entry| entry.played_at) else { continue };
            let Range { start, mut end } = entry.place;
            let text = String::from_utf8_lossy(&bytes[start..end]).into_owned();
            let rest =
                bytes[end..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
            end += if rest.trim_ascii().is_empty() { rest.len() } else { 0 };
            let place = range.start + start..range.start + end;
            *lock(&self.last_place) = place.clone();
            return Ok(Some((text, place)));
        }
        Ok(None)
    }

    /// Puts a line in place of these bytes, or at the end. With no text, it takes them out.
    fn write(&self, open: &Open, place: Option<Range<usize>>, text: Option<&str>) -> Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&open.path)?;
        let end = file.metadata()?.len() as usize;
        let place = place.unwrap_or(end..end);
        let mut line = text.unwrap_or_default().as_bytes().to_vec();
        let (room, is_last) = (place.len(), place.end == end);
        let fits = text.is_some() && (is_last || line.len() < room);
        // A line in the middle is padded to keep its length, or else gets room to double.
        if !is_last {
            line.resize(if fits { room - 1 } else { 2 * line.len() }, b' ');
        }
        line.extend(text.map(|_| b'\n'));
        *lock(&self.last_place) = place.start..place.start + line.len();
        if fits {
            return Ok(overwrite(&mut file, place.start as u64, room, &line)?);
        }
        // Windows replaces no file that is open.
        drop(file);
        let old = fs::read(&open.path)?;
        Ok(replace(&open.path, &[&old[..place.start], &line, &old[place.end..]].concat())?)
    }
}

impl Open {
    fn read(&self, range: &Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.path.exists() {
            let read = File::open(&self.path).and_then(|mut file| {
                file.seek(SeekFrom::Start(range.start as u64))?;
                file.take(range.len() as u64).read_to_end(&mut bytes)
            });
            read.with_context(|| format!("can't read {}", self.path.display()))?;
        }
        Ok(bytes)
    }

    fn cant_write(&self) -> String {
        format!("can't write {}", self.path.display())
    }
}

impl Store for Saves {
    fn all(&self, shelf: Shelf) -> Result<Vec<String>> {
        let Some(file) = self.open(shelf)? else { return Ok(Vec::new()) };
        if shelf == Shelf::Games {
            let mut reader = RecordReader::open(&file.path)?;
            while reader.read()?.is_some() {}
        }
        let bytes = file.read(&(0..usize::MAX))?;
        // Files that were joined may hold a game twice, and then the later copy counts.
        let latest = entries(&bytes).sorted_by_key(|entry| entry.played_at).rev();
        let latest = latest.unique_by(|entry| entry.id.clone()).map(|entry| entry.place);
        let text = |place| String::from_utf8_lossy(&bytes[place]).into_owned();
        Ok(latest.sorted_by_key(|place| place.start).map(text).collect())
    }

    fn get(&self, shelf: Shelf, id: &str) -> Result<Option<String>> {
        let Some(file) = self.open(shelf)? else { return Ok(None) };
        Ok(self.find(&file, id)?.map(|(text, _)| text))
    }

    fn add(&self, shelf: Shelf, _: &str, text: &str, before: Option<&str>) -> Result<()> {
        let Some(file) = self.open(shelf)? else { return Ok(()) };
        let later = before.map(|id| self.find(&file, id)).transpose()?.flatten();
        let place = later.map(|(_, place)| place.start..place.start);
        self.write(&file, place, Some(text)).with_context(|| file.cant_write())
    }

    fn put(
        &self,
        shelf: Shelf,
        id: &str,
        text: Option<&str>,
        may_go: &dyn Fn(&str) -> bool,
    ) -> Result<bool> {
        let Some(file) = self.open(shelf)? else { return Ok(true) };
        let (old, place) = self.find(&file, id)?.unzip();
        let is_free = old.is_none_or(|old| may_go(&old));
        if is_free {
            self.write(&file, place, text).with_context(|| file.cant_write())?;
        }
        Ok(is_free)
    }

    /// Attempts are ordered by their times, so no two are the same.
    fn now(&self) -> u64 {
        static LAST: Mutex<u64> = Mutex::new(0);
        let mut last = lock(&LAST);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        *last = now.max(*last + 1);
        *last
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
