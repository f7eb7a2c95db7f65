//! Some games for any machine to play.

use std::error::Error;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spider_gym_agents::value::net::ValueNet;
use spider_gym_env::{DealId, Game, ObservationError, Suits};

use crate::{Row, SelfPlayConfig, Shard, trajectory};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where a training game starts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// It decides the cards, and all else that is random.
    pub seed: u64,
    /// The mode, if it is a new deal.
    pub suits: Suits,
    /// Its first position.
    pub origin: Origin,
}

/// The first position of a training game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Origin {
    /// Any training deal.
    Random,
    /// A numbered deal.
    Deal(DealId),
    /// A position with all its cards.
    Game(Box<Game>),
    /// A restart from the plan that has just been played, with new hidden cards.
    After(Box<Row>),
}

/// Games to play. Their shard depends on nothing else but the net.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// How to play.
    pub config: SelfPlayConfig,
    /// One for each game.
    pub starts: Vec<Start>,
}

impl Task {
    /// Plays on rayon's threads. It fails only if a start's row is damaged.
    pub fn play(&self, net: &ValueNet) -> Result<Shard, ObservationError> {
        let games = self.starts.par_iter().map(|start| trajectory::play(net, &self.config, start));
        games.collect::<Vec<_>>().into_iter().collect()
    }

    /// The task as a message for [`play_message`](Self::play_message).
    pub fn to_message(&self) -> Vec<u8> {
        let task = rmp_serde::to_vec(self).expect("a task is plain data");
        rmp_serde::to_vec(&(VERSION, serde_bytes::Bytes::new(&task))).expect("so are bytes")
    }

    /// Plays a message's task on this thread, with the contents of a weights file. It gives the
    /// shard as MessagePack.
    pub fn play_message(
        message: &[u8],
        weights: &[u8],
    ) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
        let (version, task): (&str, &[u8]) = rmp_serde::from_slice(message)?;
        if version != VERSION {
            let cause =
                format!("`train` is version {version}, but a worker has spider_gym {VERSION}");
            return Err(cause.into());
        }
        let (Self { config, starts }, net) =
            (rmp_serde::from_slice(task)?, ValueNet::from_bytes(weights)?);
        let games = starts.iter().map(|start| trajectory::play(&net, &config, start));
        Ok(rmp_serde::to_vec(&games.collect::<Result<Shard, _>>()?)?)
    }
}
