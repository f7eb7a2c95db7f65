//! Adds to a file of records, one game a line.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use spider_gym_io::{check_output_name, is_line_end, is_stream, lock_folder_of};

use crate::input::{MAX_ENTRY, Scan, after_fragment, is_debris, is_tail, scan};
use crate::{InputError, Record};

/// How every line that the writer makes begins.
const RECORD_START: &[u8] = b"{\"format\":";
/// On the last line. With more, the file is refused.
const MOST_FRAGMENTS: usize = 10;

/// Adds games to a file, after those already in it.
#[derive(Debug)]
pub struct RecordWriter {
    path: PathBuf,
    sink: Sink,
    has_dropped: bool,
}

#[derive(Debug)]
enum Sink {
    /// Where a plain file really is. It is opened for each game, since `play` or a resumed run may
    /// replace it, which Windows refuses while it is open.
    Plain(PathBuf),
    /// A pipe or a device.
    Stream(File),
}

impl RecordWriter {
    /// Opens or creates a record file. A last line that a crash cut off is dropped, and a file
    /// that holds anything but records is refused.
    pub fn append(path: &Path) -> Result<Self, InputError> {
        let open = || {
            check_output_name(path)?;
            let file = open_at_end(path)?;
            let real = path.canonicalize().ok().filter(|_| !is_stream(path));
            let _turn = real.as_deref().and_then(lock_folder_of);
            let has_dropped = real.is_some()
                && mend_end(&mut OpenOptions::new().read(true).write(true).open(path)?)?;
            let sink = real.map_or(Sink::Stream(file), Sink::Plain);
            io::Result::Ok(Self { path: path.to_owned(), sink, has_dropped })
        };
        open().map_err(|cause| InputError::in_file(path, None, cause))
    }

    /// Says so if a line was dropped.
    pub fn warning(&self) -> Option<String> {
        let path = self.path.display();
        self.has_dropped.then(|| format!("{path}: its last game was cut off, and has been dropped"))
    }

    /// Writes a game at once, and in one piece.
    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        self.write_line(&line_of(record)?)
    }

    pub(super) fn write_line(&mut self, line: &[u8]) -> io::Result<()> {
        let written = match &mut self.sink {
            Sink::Plain(real) => add_line(real, line),
            Sink::Stream(file) => file.write_all(line),
        };
        written.map_err(|cause| io::Error::other(format!("{}: {cause}", self.path.display())))
    }
}

pub fn line_of(record: &Record) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    Ok(line)
}

/// A write that fails is taken back, so that it leaves no fragment for the next writer.
fn add_line(real: &Path, line: &[u8]) -> io::Result<()> {
    let turn = lock_folder_of(real);
    let mut file = open_at_end(real)?;
    let length = file.metadata()?.len();
    file.write_all(line).inspect_err(|_| _ = turn.map(|_| file.set_len(length)))
}

fn open_at_end(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).open(path)
}

/// Leaves the file ending in a whole record and a line break. Returns whether it dropped a fragment.
fn mend_end(file: &mut File) -> io::Result<bool> {
    let mut mark = [0; 2];
    if file.read_exact(&mut mark).is_ok() && matches!(mark, [0xff, 0xfe] | [0xfe, 0xff]) {
        return Err(refusal("it is in UTF-16, where games are written in UTF-8"));
    }
    let (start, tail) = last_lines(file)?;
    // The last lines first, each with the length of what comes before it.
    let lines = tail.split_inclusive(is_line_end).rev().scan(tail.len(), |before, line| {
        *before -= line.len();
        Some((*before, String::from_utf8_lossy(line).trim_matches(is_debris).to_owned()))
    });
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    let fragment = lines.next_if(|(_, line)| is_fragment(line));
    let mut lines = lines.skip_while(|(_, line)| {
        line.starts_with("{\"") && is_fragment(line) || line.contains('"') && is_tail(line)
    });
    let fault = match (lines.next(), &fragment) {
        (Some((_, last)), _) => fault_in(&last),
        // With no record before it, only the writer's own beginning shows that it is one.
        (None, Some((_, only))) if !only.bytes().zip(RECORD_START).all(|(a, &b)| a == b) => {
            fault_in(only)
        }
        (None, _) => None,
    };
    if let Some(fault) = fault {
        return Err(refusal(&fault));
    }

    if let Some((before, _)) = fragment {
        file.set_len(start + before as u64)?;
    } else if tail.last().is_some_and(|&byte| byte != b'\n') {
        file.write_all(b"\n")?;
    }
    Ok(fragment.is_some())
}

fn refusal(fault: &str) -> io::Error {
    io::Error::other(format!("{fault}, so no games are added: name another file"))
}

/// Enough of a file's end to hold its last whole record, and where that starts.
fn last_lines(file: &mut File) -> io::Result<(u64, Vec<u8>)> {
    let (length, mut reach) = (file.metadata()?.len(), 1 << 14);
    loop {
        let (start, mut tail) = (length.saturating_sub(reach), Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut tail)?;
        let is_whole = |line: &[u8]| line.starts_with(b"{") && matches!(scan(line), Scan::Whole(_));
        if start == 0
            || reach >= 2 * MAX_ENTRY as u64
            || tail.split(is_line_end).skip(1).any(is_whole)
        {
            return Ok((start, tail));
        }
        reach *= 2;
    }
}

/// Whether a line is the start of a record, and holds no whole one.
fn is_fragment(line: &str) -> bool {
    let last = last_piece(line);
    last.starts_with('{') && matches!(scan(last.as_bytes()), Scan::Prefix)
}

/// A line, less any fragments that it starts with.
fn last_piece(mut line: &str) -> &str {
    for _ in 0..MOST_FRAGMENTS {
        line = match (line.split_once('\0'), after_fragment(line.as_bytes())) {
            _ if !line.starts_with('{') => break,
            (_, Some(at)) => &line[at..],
            (Some((cut, rest)), _) if matches!(scan(cut.as_bytes()), Scan::Prefix) => {
                rest.trim_start_matches(is_debris)
            }
            _ => break,
        };
    }
    line
}

/// Why a line is not one record, with at most a comment after it.
fn fault_in(line: &str) -> Option<String> {
    let line = last_piece(line);
    let mut values = serde_json::Deserializer::from_str(line).into_iter::<Value>();
    let (json, rest) = (values.next(), line[values.byte_offset()..].trim_start());
    match json {
        Some(Ok(json)) if json.is_object() && (rest.is_empty() || rest.starts_with('#')) => {
            Record::from_json(json).err().map(|cause| format!("its last line is refused ({cause})"))
        }
        _ => Some("it doesn't end in a record on one line".to_owned()),
    }
}
