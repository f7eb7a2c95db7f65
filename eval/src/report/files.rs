//! Reads record files into a report, with any analyses made on several threads.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use super::ReportBuilder;
use crate::{Analyses, InputError, Played, Record, RecordReader, Replay, map_in_order};

type Checked = (Record, Replay);

/// How to read a record file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// What to find out about each game.
    pub analyses: Analyses,
    /// How many games to analyse at once.
    pub threads: usize,
    /// Only this game, counting from 1.
    pub game: Option<u64>,
}

impl ReportBuilder {
    /// Checks and adds a file's games. Returns the reader's [warning](RecordReader::warning).
    pub fn add_file(&mut self, path: &Path) -> Result<Option<String>, InputError> {
        self.read_file(path, &Reading::default(), |_, _, _| Ok(()))
    }

    /// The same, with analyses. `on_game` gets each game in turn, with its number in the file, and its
    /// error ends the reading.
    pub fn read_file<E: From<InputError>>(
        &mut self,
        path: &Path,
        Reading { analyses, threads, game: only }: &Reading,
        mut on_game: impl FnMut(u64, &Record, &Played) -> Result<(), E>,
    ) -> Result<Option<String>, E> {
        // A pattern such as `games*` picks these up too.
        if path.extension().is_some_and(|kind| kind == "luck") && path.with_extension("").is_file()
        {
            return Ok(Some(format!(
                "{}: passed over, since it holds luck and no games",
                path.display()
            )));
        }
        let (mut reader, path) = (RecordReader::open(path)?, Arc::<Path>::from(path));
        let benchmark = self.benchmark;
        let mut has_failed = false;
        let next = || {
            let game = (!has_failed).then(|| reader.read().transpose())??;
            has_failed = game.is_err();
            Some(game.map(|game| (game, reader.line())))
        };
        let games = iter::from_fn(next).zip(1..=only.unwrap_or(u64::MAX));
        let games =
            games.filter(|(game, number)| game.is_err() || only.is_none_or(|only| only == *number));
        let analyse = |(game, number): (Result<(Checked, usize), InputError>, u64)| {
            let ((record, replay), line) = game?;
            let mut played = Played::new(&record, replay.end.view(), replay.outcome, None);
            if benchmark.is_some_and(|benchmark| benchmark.place(played.deal).is_none()) {
                return Ok(None);
            }
            // A benchmark's player has played all its deals, however those were named.
            played.picked &= benchmark.is_none();
            benchmark
                .map_or(Ok(()), |benchmark| benchmark.check(&record, &played))
                .and_then(|()| analyses.complete(&mut played, &replay.start, &replay.moves))
                .map_err(|cause| InputError::in_file(&path, Some(line), cause))?;
            Ok(Some((number, record, replay, played)))
        };
        self.judge = analyses.judge();
        let mut count = 0;
        let threads = if analyses.is_empty() { 0 } else { *threads };
        map_in_order(games, threads, analyse, |games| {
            for game in games.filter_map(Result::transpose) {
                let game: Result<_, InputError> = game;
                let (number, record, replay, played) = game?;
                on_game(number, &record, &played)?;
                self.enter(&record, &replay, played, Some((Arc::clone(&path), number)));
                count += 1;
            }
            Ok::<_, E>(())
        })?;
        match only {
            None => Ok(reader.warning()),
            Some(_) if count > 0 => Ok(None),
            Some(number) => {
                Err(InputError::in_file(&path, None, format!("it has no game {number}")).into())
            }
        }
    }
}
