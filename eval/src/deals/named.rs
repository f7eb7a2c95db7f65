//! Sets that a word names: `fresh:1000`, `grade:hard` and `training:easy`.

use rand::seq::SliceRandom;
use rand::{SeedableRng, TryRngCore};
use rand_chacha::ChaCha20Rng;
use serde::{Deserialize, Serialize};
use spider_gym_env::{DealId, Layout, Position, Suits};
use spider_gym_io::{advise, excerpt};
use strum::VariantNames;

use super::Deal;
use crate::Grade;
use crate::analysis::{Purpose, shipped_deals};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Named {
    /// The seed comes from the system, and is never shown.
    Fresh {
        count: usize,
        seed: [u8; 32],
    },
    Graded(Grade, Purpose),
}

impl Named {
    /// There is none if the word is of another kind.
    pub fn parse(word: &str) -> Option<Result<Self, String>> {
        let (kind, rest) = word.split_once(':')?;
        let graded = |purpose| {
            let refusal =
                |_| format!("{:?} is no grade: {}", excerpt(rest), advise(rest, Grade::VARIANTS));
            rest.parse().map(|grade| Self::Graded(grade, purpose)).map_err(refusal)
        };
        match &kind.to_ascii_lowercase()[..] {
            "fresh" => Some(Self::fresh(rest)),
            "grade" => Some(graded(Purpose::Reporting)),
            "training" => Some(graded(Purpose::Training)),
            _ => None,
        }
    }

    fn fresh(count: &str) -> Result<Self, String> {
        let count = count.parse().ok().filter(|&count| count > 0);
        let count = count.ok_or("write how many fresh deals to shuffle, as in fresh:1000")?;
        let mut seed = [0; 32];
        let filled = rand::rngs::OsRng.try_fill_bytes(&mut seed);
        filled.map_err(|cause| format!("the system gives no entropy for fresh deals: {cause}"))?;
        Ok(Self::Fresh { count, seed })
    }

    pub fn count(self, suits: Suits) -> usize {
        match self {
            Self::Fresh { count, .. } => count,
            Self::Graded(grade, purpose) => shipped_deals(grade, purpose, suits).count(),
        }
    }

    /// Only fresh deals are laid out here, since the others have ids.
    pub fn deals(self, suits: Suits, layout: Layout) -> Box<dyn Iterator<Item = Deal> + Send> {
        match self {
            Self::Fresh { count, seed } => {
                let mut rng = ChaCha20Rng::from_seed(seed);
                // One mode's deals must tell nothing of another's.
                rng.set_stream(suits.count() as u64);
                Box::new((0..count).map(move |_| shuffled(suits, layout, &mut rng)))
            }
            Self::Graded(grade, purpose) => {
                Box::new(shipped_deals(grade, purpose, suits).map(Deal::Id))
            }
        }
    }
}

fn shuffled(suits: Suits, layout: Layout, rng: &mut ChaCha20Rng) -> Deal {
    let mut position = Position::laid_out(DealId::Own(0), suits, layout);
    let mut cards = [position.columns.concat(), position.stock.clone()].concat();
    cards.shuffle(rng);
    let places = position.columns.iter_mut().flatten().chain(&mut position.stock);
    places.zip(cards).for_each(|(place, card)| *place = card);
    position.deal = None;
    Deal::Position(position.into())
}
