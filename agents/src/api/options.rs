//! The settings that follow an agent's name.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use spider_gym_io::{advise, read_text};

use crate::BotError;

/// What follows the colon in a name such as `heuristic:effort=4`. Whatever a bot leaves untaken
/// is refused.
#[derive(Debug, Default)]
pub struct Options {
    parts: Vec<String>,
    /// All the parts, with those that have been taken spelt in one way.
    spelling: Vec<String>,
    asked_for: Vec<&'static str>,
    /// The contents of the files that they name, in the order in which the bot reads them.
    pub(crate) files: Vec<Arc<[u8]>>,
    files_read: usize,
}

impl Options {
    /// The most that `effort` can be.
    #[doc(hidden)]
    pub const MAX_EFFORT: f64 = 10_000.0;

    pub(crate) fn new(text: &str, files: Vec<Arc<[u8]>>) -> Self {
        let parts: Vec<_> = text.split(',').map(str::to_owned).collect();
        Self { spelling: parts.clone(), parts, files, ..Self::default() }
    }

    pub(crate) fn knows_next_file(&self) -> bool {
        self.files_read < self.files.len()
    }

    /// What `parse` makes of the bot's next file, which `read` reads unless it is known already.
    pub(crate) fn read<T, E: Display>(
        &mut self,
        path: &Path,
        read: impl FnOnce(&Path) -> io::Result<Vec<u8>>,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<T, BotError> {
        let failure = |cause: &dyn Display| BotError::Other(format!("{}: {cause}", path.display()));
        if !self.knows_next_file() {
            self.files.push(read(path).map_err(|cause| failure(&cause))?.into());
        }
        self.files_read += 1;
        parse(&self.files[self.files_read - 1]).map_err(|cause| failure(&cause))
    }

    /// The same for a file of text.
    pub(crate) fn read_text<T, E: Display>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, BotError> {
        let read = |path: &Path| read_text(path).map(String::into_bytes);
        self.read(path, read, |text| parse(&String::from_utf8_lossy(text)))
    }

    /// Takes the setting `key=value`, if it is there.
    pub fn take<T: FromStr<Err: Display>>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, BotError> {
        self.asked_for.push(key);
        let is_key = |part: &mut String| {
            part.split_once('=').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case(key))
        };
        let found: Vec<_> = self.parts.extract_if(.., is_key).collect();
        let Some((_, value)) = found.last().and_then(|part| part.split_once('=')) else {
            return Ok(None);
        };
        if found.len() > 1 {
            return Err(bad_setting(key, value, "it is given twice"));
        }
        for part in self.spelling.iter_mut().filter(|part| found.contains(part)) {
            *part = format!("{key}={}", value.trim());
        }
        value.trim().parse().map(Some).map_err(|cause| bad_setting(key, value, cause))
    }

    /// Takes a number above 0, if it is there.
    pub(crate) fn take_within(
        &mut self,
        key: &'static str,
        most: f64,
    ) -> Result<Option<f64>, BotError> {
        match self.take::<f64>(key)? {
            Some(amount) if !(amount > 0.0 && amount <= most) => {
                Err(bad_setting(key, amount, format!("it must be above 0 and at most {most}")))
            }
            amount => Ok(amount),
        }
    }

    /// Takes all that is left, such as a path, commas included.
    pub fn take_rest(&mut self) -> Option<String> {
        let rest = std::mem::take(&mut self.parts).join(",");
        Some(rest.trim().trim_end_matches(',').to_owned()).filter(|rest| !rest.is_empty())
    }

    /// Returns the bot's full name, in which letter case and spaces make no difference.
    pub(crate) fn finish(self, agent: &str) -> Result<String, BotError> {
        if let Some(untaken) = self.parts.iter().find(|part| !part.trim().is_empty()) {
            return Err(self.refusal(agent, untaken));
        }
        Ok(match self.spelling.join(",").trim_end_matches(',') {
            "" => agent.to_owned(),
            settings => format!("{agent}:{settings}"),
        })
    }

    /// The error for a `part` that is no setting of the agent's.
    pub(crate) fn refusal(&self, agent: &str, part: &str) -> BotError {
        let setting = part.split_once('=').map_or(part, |(key, _)| key).trim();
        let advice = match self.asked_for.contains(&setting) {
            true => format!("write `{setting}=VALUE`"),
            false => advise(setting, &self.asked_for),
        };
        BotError::Other(format!("`{agent}` has no setting {setting:?}: {advice}"))
    }
}

fn bad_setting(key: &str, value: impl Display, cause: impl Display) -> BotError {
    BotError::Other(format!("bad setting `{key}={value}`: {cause}"))
}
