//! Turns samples into minibatches, on all threads.

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_env::Suits;
use spider_gym_selfplay::Sample;

use super::loss::Part;
use super::replay::Minibatch;
use crate::config::TdConfig;
use crate::tensor::Device;

pub struct Encoder {
    config: TdConfig,
    net: ValueNet,
    device: Device,
}

impl Encoder {
    pub fn new(config: &TdConfig, device: Device) -> Result<Self> {
        let guides = Suits::ALL.map(Weights::shipped);
        let net = ValueNet::new(guides[0], &config.net, vec![0.0; config.net.weights()])?;
        Ok(Self { config: config.clone(), net: net.with_guides(guides), device })
    }

    pub fn encode(&self, samples: Vec<Sample>) -> Result<Minibatch> {
        let Self { config, net, device } = self;
        let parts =
            samples.par_chunks(device.part()).map(|part| Part::new(part, net, config, *device));
        Ok(Minibatch { parts: parts.collect::<Result<_>>()?, samples })
    }

    /// Shuffles them into minibatches of about one size.
    pub fn deal_out(&self, mut samples: Vec<Sample>, seed: u64) -> Result<Vec<Minibatch>> {
        samples.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let count = samples.len().div_ceil(self.config.batch.get()).max(1);
        let size = samples.len().div_ceil(count).max(1);
        samples.into_par_iter().chunks(size).map(|samples| self.encode(samples)).collect()
    }
}
