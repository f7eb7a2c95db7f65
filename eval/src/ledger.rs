//! A report from saved records.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use spider_gym_env::{Dealing, Suits};

use crate::report::{Pairing, Tally, pairs};
use crate::{Outcome, Record, Replay, Report};

/// Gathers records from any files. Games played on different terms are never pooled, and only a
/// player's first game on a deal counts.
#[derive(Debug, Default)]
pub struct Ledger {
    places: HashMap<Player, usize>,
    accounts: Vec<Account>,
    repeats: u64,
}

/// An agent, with everything that sways its results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Player {
    agent: String,
    suits: Suits,
    dealing: Dealing,
    terms: [Option<String>; 6],
}

impl Player {
    fn of(record: &Record) -> Self {
        let helped = record.undos.unwrap_or(0) > 0 || record.hints.unwrap_or(0) > 0;
        let settings = record.settings.iter().map(|(key, value)| format!("{key}={value}"));
        let terms = [
            helped.then(|| "with undos or hints".to_owned()),
            record.seed.map(|seed| format!("seed {seed}")),
            record.move_limit.map(|limit| format!("move limit {limit}")),
            settings.reduce(|all, next| format!("{all}, {next}")),
            record.weights.as_ref().map(|hash| format!("weights {hash:.12}")),
            record.version.as_ref().map(|version| format!("version {version}")),
        ];
        Self { agent: record.agent.clone(), suits: record.suits, dealing: record.dealing, terms }
    }

    fn mode(&self) -> (Suits, Dealing) {
        (self.suits, self.dealing)
    }
}

#[derive(Debug)]
struct Account {
    player: Player,
    tally: Tally,
    /// Whether each deal was won, by a hash of its cards.
    won: HashMap<u64, bool>,
}

impl Ledger {
    /// Adds a checked game.
    pub fn add(&mut self, record: &Record, replay: &Replay) {
        let place = *self.places.entry(Player::of(record)).or_insert_with_key(|player| {
            let (tally, won) = Default::default();
            self.accounts.push(Account { player: player.clone(), tally, won });
            self.accounts.len() - 1
        });
        let account = &mut self.accounts[place];
        let (start, mut hasher) = (replay.start.position(), DefaultHasher::new());
        (start.columns, start.face_down, start.stock).hash(&mut hasher);
        match account.won.entry(hasher.finish()) {
            Entry::Occupied(_) => self.repeats += 1,
            Entry::Vacant(deal) => {
                deal.insert(replay.outcome == Outcome::Won);
                account.tally.add(record, replay.outcome, replay.end.view(), None);
            }
        }
    }

    /// How many games were left out because their player had already played the deal.
    pub fn repeats(&self) -> u64 {
        self.repeats
    }

    /// The statistics so far, by mode and then in order of appearance.
    pub fn report(&self) -> Report {
        let mut accounts: Vec<_> = self.accounts.iter().collect();
        accounts.sort_by_key(|account| account.player.mode());
        let mut report = Report::default();
        for rivals in accounts.chunk_by(|a, b| a.player.mode() == b.player.mode()) {
            let (suits, dealing) = rivals[0].player.mode();
            let names: Vec<_> =
                rivals.iter().map(|account| name(&account.player, rivals)).collect();
            for (account, name) in rivals.iter().zip(&names) {
                report.results.extend(account.tally.clone().standing(name.clone(), suits, dealing));
            }
            for pair @ [first, second] in pairs(rivals.len()) {
                let mut pairing = Pairing::default();
                for (deal, &won) in &rivals[first].won {
                    if let Some(&other_won) = rivals[second].won.get(deal) {
                        pairing.add([won, other_won]);
                    }
                }
                report.comparisons.extend(pairing.comparison(
                    pair.map(|at| names[at].clone()),
                    suits,
                    dealing,
                ));
            }
        }
        report
    }
}

/// The agent's name, with any help that it had, and the terms that tell it from its namesakes.
fn name(player: &Player, rivals: &[&Account]) -> String {
    let namesakes =
        || rivals.iter().map(|rival| &rival.player).filter(|rival| rival.agent == player.agent);
    let telling =
        |at: &usize| *at == 0 || namesakes().any(|other| other.terms[*at] != player.terms[*at]);
    let terms =
        (0..player.terms.len()).filter(telling).filter_map(|at| player.terms[at].as_deref());
    match terms.collect::<Vec<_>>()[..] {
        [] => player.agent.clone(),
        ref terms => format!("{} ({})", player.agent, terms.join(", ")),
    }
}
