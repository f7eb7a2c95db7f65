//! The deals that each stage of a run draws its games from.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use spider_gym_env::{DealId, DealPool, Dealing, Suits};
use spider_gym_eval::{Deal, DealSet};
use spider_gym_io::command::warn;

use crate::config::{Config, Stage};

/// One for each stage, and then the main one. Without a pool, any training deal may come.
pub struct Pools(Vec<Option<Arc<DealPool>>>);

impl Pools {
    pub fn read(config: &Config) -> Result<Self> {
        let pool = |stage: &Stage| {
            let Some(name) = stage.deals.as_ref().or(config.deals.as_ref()) else {
                return Ok(None);
            };
            let pool = read(name, stage.suits.unwrap_or(config.env.suits), config.env.dealing);
            pool.map(|pool| Some(pool.into())).with_context(|| format!("can't train on {name}"))
        };
        config.stages.iter().chain([&Stage::default()]).map(pool).collect::<Result<_>>().map(Self)
    }

    pub fn of_stage(&self, number: usize) -> Option<Arc<DealPool>> {
        self.0[number].clone()
    }

    /// It tells whether their files have changed. There is none if there is no pool.
    pub fn hash(&self) -> Result<Option<String>> {
        let pools: Vec<_> = self.0.iter().flatten().map(Arc::as_ref).collect();
        let hash = format!("{:x}", Sha256::digest(serde_json::to_vec(&pools)?));
        Ok(Some(hash).filter(|_| !pools.is_empty()))
    }
}

fn read(name: &str, suits: Suits, dealing: Dealing) -> Result<DealPool> {
    const ONCE: &str = "a resumed run must find its deals again, so save them in a file";
    ensure!(name != "-", ONCE);
    let set = DealSet::from_argument(name)?;
    ensure!(!set.has_fresh_deals(), ONCE);
    ensure!(set.count(suits) > 0, "it holds no {suits}-suit deal");
    let pool = set.pool(suits, dealing)?;
    set.left_out(&[suits]).for_each(warn);
    if set.deals(suits).any(|deal| is_held_out(&deal)) {
        warn(format_args!(
            "{name} holds reported or validation deals, so results on those will be too high. \
             Training deals begin at {}",
            DealId::VALIDATION.end
        ));
    }
    Ok(pool)
}

/// Whether results are reported or validated on it.
pub fn is_held_out(deal: &Deal) -> bool {
    deal.id().is_some_and(|id| !matches!(id, DealId::Own(own) if own >= DealId::VALIDATION.end))
}
