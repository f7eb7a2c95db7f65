//! The one driver of evaluations. It owns the deals, resuming, sequential tests, recording and
//! scoring. The command, Python and Ray only find places for the games to be played.

use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use spider_gym_agents::Identity;
use spider_gym_env::{Layout, Suits};
use spider_gym_io::lock;

use super::{Evaluation, map_in_order};
use crate::input::Cause;
use crate::report::Scoreboard;
use crate::{Deal, InputError, Outcome, Record, RecordFile, Recorded, Report};

/// A game's rank in the record file has its mode's place above this bit.
const MODE_BIT: u32 = 56;

/// An evaluation under way. Take [rounds](Self::next_rounds), [add](Self::add) their games as those
/// end, [score](Self::score) the rounds in order, and [finish](Self::finish).
pub struct Driver {
    terms: Evaluation,
    players: Vec<Identity>,
    file: RecordFile,
    modes: Mutex<Vec<Mode>>,
    is_resumed: bool,
}

struct Mode {
    suits: Suits,
    deals: Box<dyn Iterator<Item = Deal> + Send>,
    scoreboard: Scoreboard,
    /// The rank of the first game that has not been handed out, and of the first not scored.
    next: u64,
    scored: u64,
    /// How many of the games that have been scored were in the file.
    reused: u64,
}

/// One deal, and each player's game on it so far.
pub struct Round {
    /// Its deal.
    pub deal: Deal,
    /// Its mode.
    pub suits: Suits,
    /// One for each player.
    pub games: Vec<Option<Recorded>>,
    /// That of its first game.
    rank: u64,
    reused: u64,
}

impl Driver {
    /// Checks the terms, and then opens any `record` file, beside which luck is kept too. With
    /// `resume`, only the games which that lacks are played.
    pub fn new(
        terms: &Evaluation,
        players: Vec<Identity>,
        record: Option<&Path>,
        resume: bool,
    ) -> Result<Self, InputError> {
        terms.check(&players).map_err(InputError::new)?;
        if resume {
            terms.check_resuming(&players, record).map_err(InputError::new)?;
        }
        let open = |path| RecordFile::open(path, resume, terms.analyses.need_moves());
        let file = record.map(open).transpose()?.unwrap_or_default();
        if let Some((luck, record)) = terms.analyses.luck.as_ref().zip(record) {
            luck.keep_beside(record);
        }
        let suits = terms.suits.iter().copied().filter(|&suits| terms.deals.count(suits) > 0);
        let layouts = |suits| terms.deals.layouts(suits).into_iter().map(move |own| (suits, own));
        let modes: Vec<_> = suits.flat_map(layouts).collect();
        let sprt = terms.sprt.map(|sprt| sprt.one_of(modes.len()));
        let names: Vec<_> = players.iter().map(|player| player.name.clone()).collect();
        let mode = |(place, (suits, layout)): (u64, (Suits, Layout))| {
            let references = terms.benchmark.map(|own| own.references(suits)).unwrap_or_default();
            let scoreboard =
                Scoreboard::new(&names, (suits, terms.dealing, layout), sprt, references);
            let is_mixed = terms.deals.layouts(suits).len() > 1;
            let is_own = move |deal: &Deal| !is_mixed || deal.layout() == layout;
            let deals = terms.deals.distinct_deals(suits).filter(is_own).fuse();
            let next = place << MODE_BIT;
            Mode { suits, deals: Box::new(deals), scoreboard, next, scored: next, reused: 0 }
        };
        let modes = Mutex::new((0..).zip(modes).map(mode).collect());
        Ok(Self { terms: terms.clone(), players, file, modes, is_resumed: resume })
    }

    /// What to tell the user before any game is played.
    pub fn warnings(&self) -> Vec<String> {
        let headers = self.players.iter().map(|player| self.terms.any_header(player));
        self.terms.deals.warning().into_iter().chain(self.file.warnings(headers)).collect()
    }

    /// The next rounds, all of one mode. There are none when all have been handed out.
    pub fn next_rounds(&self, most: usize) -> Vec<Round> {
        let is_open = |mode: &&mut Mode| {
            !mode.scoreboard.is_settled && !self.terms.stop.load(Ordering::Relaxed)
        };
        let mut modes = lock(&self.modes);
        let rounds = modes.iter_mut().filter(is_open).map(|Mode { suits, deals, next, .. }| {
            let round = |deal| {
                let rank = std::mem::replace(next, *next + self.players.len() as u64);
                self.round(deal, *suits, rank)
            };
            deals.take(most).map(round).collect()
        });
        rounds.into_iter().find(|rounds: &Vec<_>| !rounds.is_empty()).unwrap_or_default()
    }

    fn round(&self, deal: Deal, suits: Suits, rank: u64) -> Round {
        let recorded = |(player, rank)| {
            let mut game = self.file.take(rank, || self.terms.header(player, &deal, suits))?;
            game.0.picked = self.terms.deals.has_graded_deals();
            Some(game)
        };
        let games: Vec<_> = self.players.iter().zip(rank..).map(recorded).collect();
        Round { reused: games.iter().flatten().count() as u64, deal, suits, games, rank }
    }

    /// The record that a player's game will have, but for its moves and its ending.
    pub fn header(&self, round: &Round, player: usize) -> Record {
        self.terms.header(&self.players[player], &round.deal, round.suits)
    }

    /// Records a game that has ended. If its place is filled already, the first game there stands.
    pub fn add(
        &self,
        round: &mut Round,
        player: usize,
        record: &Record,
        game: Recorded,
    ) -> io::Result<()> {
        if round.games[player].is_none() && game.0.outcome != Outcome::Unfinished {
            self.file.add(round.rank + player as u64, record)?;
            round.games[player] = Some(game);
        }
        Ok(())
    }

    /// Finds the luck and the grade that the terms ask for. It is slow, and can be done on any thread.
    pub fn analyse(&self, round: &mut Round) -> Result<(), String> {
        let Evaluation { analyses, dealing, .. } = &self.terms;
        if analyses.is_empty() || round.games.iter().any(Option::is_none) {
            return Ok(());
        }
        let start = round.deal.game(round.suits, *dealing).map_err(|cause| cause.to_string())?;
        let mut games = round.games.iter_mut().flatten();
        games.try_for_each(|(played, moves)| analyses.complete(played, &start, moves))
    }

    /// Counts a round that has been analysed, and tells whether it counted. It doesn't if it or an
    /// earlier one lacks a game, or a sequential test has ended its mode.
    pub fn score(&self, round: Round) -> io::Result<bool> {
        let mut modes = lock(&self.modes);
        let mode = &mut modes[(round.rank >> MODE_BIT) as usize];
        let games: Option<Vec<_>> = round.games.into_iter().map(|game| Some(game?.0)).collect();
        let is_due = mode.scored == round.rank && !mode.scoreboard.is_settled;
        let Some(games) = games.filter(|_| is_due) else { return Ok(false) };
        mode.scored += games.len() as u64;
        mode.reused += round.reused;
        mode.scoreboard.add(games);
        let scored = mode.scored;
        self.file.reach(scored, |rank| is_surplus(&modes, rank)).map(|()| true)
    }

    /// Leaves the record file in order, and reports the rounds that counted.
    pub fn finish(&self) -> io::Result<Report> {
        let mut modes = lock(&self.modes);
        self.file.finish(|rank| is_surplus(&modes, rank))?;
        let mut report = Report::of(self.terms.analyses.judge(), self.terms.benchmark);
        for Mode { deals, scoreboard, next, scored, .. } in &mut *modes {
            scoreboard.add_to(&mut report);
            report.interrupted |=
                !scoreboard.is_settled && (scored < next || deals.next().is_some());
        }
        Ok(report)
    }

    /// How many games a resumed run has reused so far, and that in words.
    pub fn reused(&self) -> Option<(u64, String)> {
        let games = lock(&self.modes).iter().map(|mode| mode.reused).sum();
        self.is_resumed.then(|| (games, self.file.reuse(games)))
    }

    /// Has the terms' bots play on this machine's threads, and finishes. `on_round` gets the new
    /// records of each round that counts, in order, and its error ends the run. If a game can't be
    /// played or recorded, the run ends with a [`failure`](Report::failure).
    pub fn run<E>(
        &self,
        mut on_round: impl FnMut(&[Record]) -> Result<(), E>,
    ) -> Result<Report, E> {
        let play = |mut round: Round| {
            let mut records = Vec::new();
            for (player, bot) in self.terms.bots.iter().enumerate() {
                if round.games[player].is_none() {
                    let (record, game) = self.terms.referee(bot, self.header(&round, player))?;
                    self.add(&mut round, player, &record, game)?;
                    records.push(record);
                }
            }
            self.analyse(&mut round)?;
            Ok::<_, Cause>((round, records))
        };
        let rounds = std::iter::from_fn(|| self.next_rounds(1).pop());
        let ended = map_in_order(rounds, self.terms.threads.get(), play, |rounds| {
            for played in rounds {
                match played.and_then(|(round, records)| Ok((self.score(round)?, records))) {
                    Ok((true, records)) => on_round(&records)?,
                    Ok((false, _)) => {}
                    Err(failure) => return Ok(Some(failure.to_string())),
                }
            }
            Ok(None)
        });
        let (finished, failure) = (self.finish(), ended?);
        let unwritten = finished.as_ref().err().map(ToString::to_string);
        Ok(Report { failure: failure.or(unwritten), ..finished.unwrap_or_default() })
    }
}

/// Threads run ahead of a sequential test. The file must not depend on how far they got.
fn is_surplus(modes: &[Mode], rank: u64) -> bool {
    let mode = &modes[(rank >> MODE_BIT) as usize];
    rank >= mode.scored && mode.scoreboard.is_settled
}
