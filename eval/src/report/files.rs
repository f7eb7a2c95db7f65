//! Reads record files into a report, with any analyses made on several threads.

use std::path::Path;
use std::sync::Arc;

use super::ReportBuilder;
use crate::{InputError, Numbered, Played, Record, RecordReader, map_in_order};

impl ReportBuilder {
    /// Checks, analyses and adds a file's games, or `only` the one with that number, and returns any
    /// warnings. `on_game` gets each game in turn with its number, and its error ends the reading.
    pub fn read_file<E: From<InputError>>(
        &mut self,
        path: &Path,
        only: Option<u64>,
        mut on_game: impl FnMut(u64, &Record, &Played) -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        // A pattern such as `games*` picks these up too.
        if path.extension().is_some_and(|kind| kind == "luck") && path.with_extension("").is_file()
        {
            let path = path.display();
            return Ok(vec![format!("{path}: passed over, since it holds luck and no games")]);
        }
        let (mut reader, path) = (RecordReader::open(path)?, Arc::<Path>::from(path));
        let (benchmark, analyses) = (self.benchmark, &self.analyses.clone());
        // Stored luck may have come with the records, so verifying them finds it again.
        if let (Some(luck), None) = (&analyses.luck, benchmark) {
            luck.keep_beside(&path);
        }
        let analyse = |game: Result<Numbered, InputError>| {
            let (number, line, record, replay) = game?;
            let mut played = replay.played(&record);
            let refusal = |cause| InputError::in_file(&path, Some(line), cause);
            if let Some(benchmark) = benchmark {
                if !benchmark.has_deal_of(&played) {
                    return Ok(None);
                }
                benchmark.check(&record, &played).map_err(refusal)?;
                // A benchmark's player has played all its deals, however those were named.
                played.picked = false;
            }
            analyses.complete(&mut played, &replay.start, &replay.moves).map_err(refusal)?;
            Ok::<_, InputError>(Some((number, record, replay, played)))
        };
        let threads = if analyses.is_empty() { 0 } else { self.threads };
        map_in_order(reader.numbered(only), threads, analyse, |games| {
            for game in games.filter_map(Result::transpose) {
                let (number, record, replay, played) = game?;
                on_game(number, &record, &played)?;
                self.enter(&record, &replay, played, Some((Arc::clone(&path), number)));
            }
            Ok::<_, E>(())
        })?;
        Ok(reader.warning().into_iter().chain(analyses.warning()).collect())
    }
}
