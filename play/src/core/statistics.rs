//! A person's results, as a function of their attempts.

use std::collections::BTreeMap;

use itertools::Itertools;
use spider_gym_env::{Layout, Suits};
use spider_gym_eval::{Outcome, Record};

use crate::core::attempt::{Attempt, Began};

/// What counts of one deal.
pub struct DealResult<'a> {
    /// The first attempt that the person ended themselves. No later one changes it.
    pub counted: &'a Attempt,
    /// Whether that one was played with no help, and with no other attempt to show its cards.
    pub is_unaided: bool,
    /// Whether the person has won the deal in any attempt.
    pub is_ever_won: bool,
}

impl DealResult<'_> {
    pub fn is_won(&self) -> bool {
        self.counted.outcome() == Outcome::Won
    }
}

/// For each mode and layout, a result for each deal, in the order in which they ended. `attempts`
/// are in the order of beginning.
pub fn results(attempts: &[Attempt]) -> BTreeMap<(Suits, Layout), Vec<DealResult<'_>>> {
    let mut deals: Vec<Vec<&Attempt>> = Vec::new();
    for attempt in attempts {
        match deals.iter_mut().find(|deal| deal[0].is_on(&attempt.record)) {
            Some(deal) => deal.push(attempt),
            None => deals.push(vec![attempt]),
        }
    }
    let (results, mut modes) = (deals.iter().filter_map(|deal| result(deal)), BTreeMap::new());
    for result in results.sorted_by_key(|result| result.counted.details.ended_at) {
        let Record { suits, deal, .. } = &result.counted.record;
        modes.entry((*suits, deal.layout())).or_insert_with(Vec::new).push(result);
    }
    modes
}

fn result<'a>(deal: &[&'a Attempt]) -> Option<DealResult<'a>> {
    let ended = || deal.iter().filter(|own| !own.is_unfinished() && own.finished_by().is_none());
    let counted = *ended().min_by_key(|own| own.details.ended_at)?;
    let is_alone = deal[0].id() == counted.id()
        && deal[1..].iter().all(|other| Some(other.details.begun_at) >= counted.details.ended_at);
    Some(DealResult {
        counted,
        is_unaided: is_alone && counted.details.began == Began::Fresh && counted.record.is_honest(),
        is_ever_won: ended().any(|own| own.outcome() == Outcome::Won),
    })
}
