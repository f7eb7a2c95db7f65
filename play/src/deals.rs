//! Which games to offer.

use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_eval::{Deal, DealSet, Record};

/// All that fixes a game's first position.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub deal: Deal,
    pub suits: Suits,
    pub dealing: Dealing,
}

impl Start {
    pub fn of(record: &Record) -> Self {
        Self { deal: record.deal.clone(), suits: record.suits, dealing: record.dealing }
    }

    pub fn record(self, player: &str) -> Record {
        Record::new(self.deal, self.suits, self.dealing, player)
    }
}

pub struct Deals {
    pub set: DealSet,
    pub suits: Suits,
    pub dealing: Dealing,
}

impl Deals {
    /// One of the reported deals, whose numbers are short enough to pass on.
    pub fn random_id() -> DealId {
        DealId::Own(rand::random_range(1..DealId::VALIDATION.start))
    }

    /// The range from a deal to the last of its numbering, as `--deals` takes it.
    pub fn onwards_from(first: DealId) -> String {
        match first {
            DealId::Own(_) => format!("{first}-{}", u64::MAX),
            _ => format!("{first}-{}", "9".repeat(20)),
        }
    }

    pub fn starts(&self) -> impl Iterator<Item = Start> {
        self.set.deals(self.suits).map(|deal| Start {
            deal,
            suits: self.suits,
            dealing: self.dealing,
        })
    }
}
