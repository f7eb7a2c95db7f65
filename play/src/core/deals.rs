//! Which games to offer.

use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_eval::{Deal, DealSet, Record};

/// All that fixes a game's first position.
#[derive(Clone, Debug)]
pub struct Start {
    pub(crate) deal: Deal,
    pub(crate) suits: Suits,
    pub(crate) dealing: Dealing,
    /// See [`Record::picked`]. It is the same start either way.
    pub(crate) picked: bool,
}

impl PartialEq for Start {
    fn eq(&self, other: &Self) -> bool {
        (&self.deal, self.suits, self.dealing) == (&other.deal, other.suits, other.dealing)
    }
}

impl Start {
    pub(crate) fn of(record: &Record) -> Self {
        Self {
            deal: record.deal.clone(),
            suits: record.suits,
            dealing: record.dealing,
            picked: record.picked,
        }
    }

    pub(crate) fn record(self, player: &str) -> Record {
        let mut record = Record::new(self.deal, self.suits, self.dealing, player);
        record.picked = self.picked;
        record
    }
}

/// The games to offer, in order.
pub struct Deals {
    /// Their deals.
    pub set: DealSet,
    /// Their mode.
    pub suits: Suits,
    /// Their dealing rule.
    pub dealing: Dealing,
}

impl Deals {
    /// One of the reported deals, whose numbers are short enough to pass on.
    pub fn random_id() -> DealId {
        DealId::Own(rand::random_range(1..DealId::VALIDATION.start))
    }

    /// The deal of the day with this date, such as `2027-01-31`. It is the same for everyone.
    pub fn of_the_day(date: &str) -> DealId {
        let digits = date.bytes().filter(u8::is_ascii_digit).take(8);
        let number = digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
        // Any stride would do that spreads the days over the reported deals.
        DealId::Own(1 + number * 618_034 % (DealId::VALIDATION.start - 1))
    }

    /// The range from a deal to the last of its numbering, as `--deals` takes it.
    pub fn onwards_from(first: DealId) -> String {
        match first {
            DealId::Own(_) => format!("{first}-{}", u64::MAX),
            DealId::KPatience(_) => format!("{first}-{}", DealId::KPATIENCE.end()),
            _ => format!("{first}-{}", "9".repeat(20)),
        }
    }

    /// Where each starts.
    pub fn starts(&self) -> impl Iterator<Item = Start> {
        self.set.deals(self.suits).map(|deal| Start {
            deal,
            suits: self.suits,
            dealing: self.dealing,
            picked: self.set.has_graded_deals(),
        })
    }
}
