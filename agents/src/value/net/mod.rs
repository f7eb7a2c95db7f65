//! The value net.

mod encoder;
mod forward;
mod inputs;
mod layers;
mod shape;
mod shipped;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoder::Encoder;
pub use encoder::SparseFeatures;
use forward::{Forward, Scratch};
pub use inputs::Input;
use layers::Net;
use serde::{Deserialize, Serialize};
pub use shape::{NetShape, Set};
#[cfg(target_family = "wasm")]
pub use shipped::FETCHED_NETS;
use spider_gym_env::Suits;

use super::{Estimate, ValueError, ValueFunction};
use crate::BotError;
use crate::hand_made::{Weights, mode_index};
use crate::net_file::{self as file, Versions, WeightsError, WeightsFile, read_weights};
use crate::planner::{Candidate, Candidates, Planner};

/// A learned judge of candidates. It looks at two positions: a candidate's afterstate, and the best
/// that the planner reaches beyond it without seeing a card.
///
/// ```text
/// c = for each set, the sum over its members of clamp(set(the member's inputs), 0, cap)
/// p = (c beyond − centre, c at the afterstate − c beyond)
/// h = relu(hidden(p) + table(the table's inputs)), and then h = relu(hidden(h)) for each further layer
/// (value, advantage) = output(p, h, hints) + head(p, h, hints)
/// ```
#[derive(Clone)]
pub struct ValueNet {
    guide: Weights,
    weights: Vec<f32>,
    fixed: Arc<Net>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    guide: String,
    /// Left out for the default, so that such a net's file and hash are as they always were.
    #[serde(default, skip_serializing_if = "is_default")]
    shape: NetShape,
}

fn is_default(shape: &NetShape) -> bool {
    *shape == NetShape::default()
}

fn versions() -> Versions {
    vec![
        ("architecture", "column-sums-1".into()),
        // An earlier word for candidates, which files store.
        ("observation", "ways".into()),
        ("observation_version", 1.into()),
    ]
}

impl ValueNet {
    /// The last rows of `output` that, with all else 0, choose as the hand-made evaluation does.
    pub const HAND_MADE: [[f32; 2]; inputs::table::HINTS] =
        [[0.0, 0.5], [0.0, 0.5], [0.0, 0.5], [1.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0]];

    /// `weights` are those of each of the shape's [`layers`](NetShape::layers) in turn.
    pub fn new(guide: Weights, shape: &NetShape, weights: Vec<f32>) -> Result<Self, WeightsError> {
        shape.check().map_err(file::damaged)?;
        let weights = file::checked("weights", Some(weights), shape.weights())?;
        Ok(Self { guide, fixed: Arc::new(Net::new(shape, &weights)), weights })
    }

    /// The net that `neural` plays this mode with.
    pub fn shipped(suits: Suits) -> &'static Self {
        static PARSED: [OnceLock<ValueNet>; 3] = [const { OnceLock::new() }; 3];
        let mode = mode_index(suits);
        let parse =
            || Self::from_bytes(shipped::files()[mode]).expect("the shipped nets are tested");
        PARSED[mode].get_or_init(parse)
    }

    /// All its weights, layer after layer.
    pub fn parameters(&self) -> Vec<f32> {
        self.weights.clone()
    }

    /// Its sizes and sets of inputs.
    pub fn shape(&self) -> &NetShape {
        &self.fixed.shape
    }

    /// The contents of its weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let layers = self.shape().layers().into_iter().zip(self.shape().split(&self.weights));
        let tensors = layers.filter(|(_, values)| !values.is_empty());
        let tensors = tensors.map(|((name, size), values)| (name, size.into(), values));
        let header = Header { guide: self.guide.to_string(), shape: self.shape().clone() };
        file::write(versions(), header, &tensors.collect::<Vec<_>>())
    }

    /// Reads the contents of a weights file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let file = WeightsFile::open(bytes)?;
        let Header { guide, shape } = file.header(versions())?;
        shape.check().map_err(file::damaged)?;
        let mut weights = Vec::new();
        for (name, size) in shape.layers().into_iter().filter(|(_, [_, outputs])| *outputs > 0) {
            weights.extend(file::checked(&name, file.tensor(&name, &size), size[0] * size[1])?);
        }
        Self::new(guide.parse().map_err(file::damaged)?, &shape, weights)
    }

    /// The hand-made weights that guide its planner and give its hints.
    pub fn guide(&self) -> Weights {
        self.guide
    }

    /// It runs on the widest vector instructions that this processor has.
    pub fn value_function(&self) -> NetValue {
        let (net, arch) = (Arc::clone(&self.fixed), pulp::Arch::new());
        NetValue { net, scratch: Scratch::default(), arch, guide: self.guide, planner: None }
    }
}

/// The net of each mode: by default the shipped ones, or else one net for all.
#[derive(Clone, Default, derive_more::Debug)]
pub struct Nets(#[debug(skip)] Option<Arc<ValueNet>>);

impl From<ValueNet> for Nets {
    fn from(net: ValueNet) -> Self {
        Self(Some(net.into()))
    }
}

impl Nets {
    /// That of a mode.
    pub fn of(&self, suits: Suits) -> &ValueNet {
        self.0.as_deref().unwrap_or_else(|| ValueNet::shipped(suits))
    }

    /// Their weights files, end to end.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_ref().map_or_else(|| shipped::files().concat(), |net| net.to_bytes())
    }
}

/// One of our value nets at work, as a [`ValueFunction`] or on single candidates.
#[derive(Clone)]
pub struct NetValue {
    net: Arc<Net>,
    scratch: Scratch,
    arch: pulp::Arch,
    guide: Weights,
    /// Holds the columns of a single candidate.
    planner: Option<Arc<Planner>>,
}

impl NetValue {
    /// The net that `neural` plays this mode with.
    pub fn shipped(suits: Suits) -> Self {
        ValueNet::shipped(suits).value_function()
    }

    /// A net from TD learning: a run's folder, or its weights file.
    pub fn read(path: &Path) -> Result<Self, BotError> {
        Ok(read_weights(path, ValueNet::from_bytes)?.value_function())
    }

    /// What it makes of one candidate. If a card turns while a block is parked, this differs a
    /// little from the search's estimate, which is of the table with that block put back.
    pub fn estimate(&mut self, candidate: &Candidate) -> Estimate {
        let position = [self.restore(candidate)];
        self.estimates(&position)[0]
    }

    /// The inputs that it finds in one candidate.
    pub fn encode(&mut self, candidate: &Candidate) -> SparseFeatures {
        let candidates = self.restore(candidate);
        self.features(&candidates, 0)
    }

    /// The same for one of a position's candidates.
    pub fn features(&mut self, candidates: &Candidates, at: usize) -> SparseFeatures {
        Encoder::new(&self.net.shape, candidates, &mut self.scratch.memory)
            .features(&candidates.packed[at])
    }

    fn restore(&mut self, candidate: &Candidate) -> Candidates {
        self.planner.get_or_insert_with(|| Planner::new(self.guide).into()).restore(candidate)
    }

    /// The same results, from only the instructions that every processor of this family has.
    pub fn portable(self) -> Self {
        Self { arch: pulp::Arch::Scalar, ..self }
    }

    /// One estimate for each candidate. It can't fail.
    pub fn estimates(&mut self, positions: &[Candidates]) -> Vec<Estimate> {
        let mut estimates = Vec::new();
        for candidates in positions {
            estimates.reserve(candidates.len());
            let (net, scratch, out) = (&*self.net, &mut self.scratch, &mut estimates);
            self.arch.dispatch(Forward { net, candidates, scratch, out });
        }
        estimates
    }
}

impl ValueFunction for NetValue {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        Ok(self.estimates(positions))
    }
}
