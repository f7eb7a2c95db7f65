//! Which games to offer.

use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_eval::{DealSet, Record};

/// The record of a new game that starts as this one does.
pub fn anew(game: &Record, player: &str) -> Record {
    let mut record = Record::new(game.deal.clone(), game.suits, game.dealing, player);
    record.picked = game.picked;
    record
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
    pub(crate) fn of_the_day(date: &str) -> DealId {
        let digits = date.bytes().filter(u8::is_ascii_digit).take(8);
        let number = digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
        // Any stride would do that spreads the days over the reported deals.
        DealId::Own(1 + number * 618_034 % (DealId::VALIDATION.start - 1))
    }

    /// The next in its numbering, unless it is the last.
    pub(crate) fn after(id: DealId) -> Option<DealId> {
        let text = id.to_string();
        let (prefix, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        format!("{prefix}{}", digits.parse::<u128>().ok()? + 1).parse().ok()
    }

    /// The range from a deal to the last of its numbering, as `--deals` takes it.
    pub fn onwards_from(first: DealId) -> String {
        match first {
            DealId::Own(_) => format!("{first}-{}", u64::MAX),
            DealId::KPatience(_) => format!("{first}-{}", DealId::KPATIENCE.end()),
            _ => format!("{first}-{}", "9".repeat(20)),
        }
    }

    /// A record for each, with no player and no move.
    pub fn starts(&self) -> impl Iterator<Item = Record> {
        self.set.deals(self.suits).map(|deal| {
            let mut start = Record::new(deal, self.suits, self.dealing, "");
            start.picked = self.set.has_graded_deals();
            start
        })
    }
}
