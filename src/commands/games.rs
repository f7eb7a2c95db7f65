//! The argument and flag that pick games from a record file.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use spider_gym_eval::{Record, RecordReader, Replay};

#[derive(clap::Args)]
pub struct Games {
    /// A record file
    pub file: PathBuf,
    /// Only this game of the file, counting from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub game: Option<u32>,
}

impl Games {
    pub fn chosen<'a>(
        &'a self,
        reader: &'a mut RecordReader,
    ) -> Box<dyn Iterator<Item = Result<(Record, Replay)>> + Send + 'a> {
        let games = std::iter::from_fn(|| reader.read().map_err(Into::into).transpose());
        let Some(number) = self.game else { return Box::new(games) };
        let found = games.zip(1..).find(|(game, at)| game.is_err() || *at == number);
        let missing = || Err(anyhow!("{} has no game {number}", self.file.display()));
        Box::new(std::iter::once(found.map_or_else(missing, |(game, _)| game)))
    }
}
