//! Finds a JSON object's end in one pass, so that too large a one is refused before it is built.

use crate::Record;

/// The most that `serde_json` reads.
const MAX_DEPTH: usize = 127;
/// A position has 14. Each takes hundreds of bytes once it is built.
const MAX_CONTAINERS: usize = 10_000;
const MAX_VALUES: usize = Record::MAX_MOVES as usize + MAX_CONTAINERS;

/// Follows an object from just after its opening brace.
#[derive(Default)]
pub struct Nesting {
    /// How many objects and arrays are open inside it.
    depth: usize,
    containers: usize,
    values: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Whether this byte closes the object, or passes a limit.
    pub fn is_ended_by(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'}' | b']' if self.depth == 0 => return true,
            b'}' | b']' => self.depth -= 1,
            b'{' | b'[' => (self.depth, self.containers) = (self.depth + 1, self.containers + 1),
            b',' => self.values += 1,
            _ => {}
        }
        self.depth >= MAX_DEPTH || self.containers > MAX_CONTAINERS || self.values > MAX_VALUES
    }

    /// The limit that it has passed.
    pub fn excess(&self) -> Option<String> {
        let limits = [
            (self.depth + 1, MAX_DEPTH, "levels of nesting"),
            (self.containers, MAX_CONTAINERS, "lists and objects"),
            (self.values, MAX_VALUES, "moves and other values"),
        ];
        let (_, most, things) = limits.into_iter().find(|(count, most, _)| count > most)?;
        Some(format!("it has more than the limit of {most} {things}"))
    }
}
