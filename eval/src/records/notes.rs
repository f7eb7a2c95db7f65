//! What an agent said of its choices, as a record keeps it.

use serde_json::Value;
use spider_gym_agents::Note;

use super::Record;

/// These keep a record well inside what a reader takes.
const MAX_BYTES: usize = 8 << 20;
const MAX_CONTAINERS: usize = 9000;
const MAX_DEPTH: usize = 16;

/// Adds notes to a record for as long as it has room.
#[derive(Default)]
pub struct NoteTaker {
    bytes: usize,
    containers: usize,
}

impl NoteTaker {
    /// The note is on the choice after the record's last move.
    pub fn add(&mut self, record: &mut Record, mut note: Note) {
        if !self.has_room() {
            return;
        }
        note.values_mut().for_each(|value| self.count(value, 0));
        self.bytes += serde_json::to_string(&note).map_or(0, |text| text.len());
        self.containers += 1;
        if !self.has_room() {
            let cause = "the record has no room for more notes";
            note = Note::from_iter([("cut".to_owned(), cause.into())]);
        }
        note.insert("move".to_owned(), (record.moves.len() + 1).into());
        record.move_notes.push(note);
    }

    fn has_room(&self) -> bool {
        self.bytes <= MAX_BYTES && self.containers <= MAX_CONTAINERS
    }

    /// What is nested too deeply is kept as text.
    fn count(&mut self, value: &mut Value, depth: usize) {
        match value {
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => {
                *value = value.to_string().into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.count(item, depth + 1)),
            Value::Object(items) => items.values_mut().for_each(|item| self.count(item, depth + 1)),
            _ => {}
        }
        self.containers += usize::from(value.is_array() || value.is_object());
    }
}

impl Record {
    /// Each of its notes, with the `move` taken out of it.
    pub fn notes(&self) -> impl Iterator<Item = (usize, Note)> {
        let numbered = |mut note: Note| Some((note.remove("move")?.as_u64()? as usize, note));
        self.move_notes.iter().cloned().filter_map(numbered)
    }
}
