//! The value net.

mod encoder;
mod forward;
mod gradient;
mod inputs;
mod layers;
mod shape;
mod shipped;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoder::Encoder;
pub use encoder::SparseFeatures;
use forward::{Backward, Forward, Scratch};
pub use inputs::Input;
use layers::Net;
use serde::{Deserialize, Serialize};
pub use shape::{NetShape, Set};
#[cfg(target_family = "wasm")]
pub use shipped::FETCHED_NET;
use spider_gym_env::Suits;

use super::{Estimate, ValueError, ValueFunction};
use crate::BotError;
use crate::hand_made::{Weights, mode_index};
use crate::net_file::{self as file, Versions, WeightsError, WeightsFile, read_weights};
use crate::planner::{Bias, Candidate, Candidates, Planner};

/// A learned judge of candidates. It looks at two positions: a candidate's afterstate, and the best
/// that the planner reaches beyond it without seeing a card.
///
/// ```text
/// c = for each set, the sum over its members of clamp(set(the member's inputs), 0, cap)
/// p = (c beyond − centre, c at the afterstate − c beyond)
/// h = relu(hidden(p) + table(the table's inputs)), and then h = relu(hidden(h)) for each further layer
/// (value, advantage) = output(p, h, hints) + head(p, h, hints) + mode(p, h, hints)
/// ```
#[derive(Clone)]
pub struct ValueNet {
    guides: Arc<[Weights; 3]>,
    weights: Vec<f32>,
    fixed: Arc<Net>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    guide: Guides,
    /// Left out for the default, so that such a net's file and hash are as they always were.
    #[serde(default, skip_serializing_if = "is_default")]
    shape: NetShape,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Guides {
    One(String),
    ByMode([String; 3]),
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
        Ok(Self { guides: [guide; 3].into(), fixed: Arc::new(Net::new(shape, &weights)), weights })
    }

    /// The same with a guide for each mode.
    pub fn with_guides(self, guides: [Weights; 3]) -> Self {
        Self { guides: guides.into(), ..self }
    }

    /// The net that `neural` plays with.
    pub fn shipped() -> &'static Self {
        static PARSED: OnceLock<ValueNet> = OnceLock::new();
        PARSED.get_or_init(|| Self::from_bytes(shipped::file()).expect("the shipped net is tested"))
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
        let guide = match self.guides.map(|guide| guide.to_string()) {
            [one, two, four] if one == two && two == four => Guides::One(one),
            guides => Guides::ByMode(guides),
        };
        let header = Header { guide, shape: self.shape().clone() };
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
        let parse = |text: String| text.parse().map_err(file::damaged);
        let guides = match guide {
            Guides::One(all) => [parse(all)?; 3],
            Guides::ByMode([one, two, four]) => [parse(one)?, parse(two)?, parse(four)?],
        };
        Ok(Self::new(guides[0], &shape, weights)?.with_guides(guides))
    }

    /// The hand-made weights that guide its planner and give its hints, in a mode.
    pub fn guide(&self, suits: Suits) -> Weights {
        self.guides[mode_index(suits)]
    }

    /// It runs on the widest vector instructions that this processor has.
    pub fn value_function(&self) -> NetValue {
        let (net, arch) = (Arc::clone(&self.fixed), pulp::Arch::new());
        let (guides, planners) = (Arc::clone(&self.guides), Default::default());
        NetValue { net, scratch: Scratch::default(), arch, guides, planners }
    }
}

/// The net that a bot or a judge goes by. The default is the shipped one, which is read only once it is needed.
#[derive(Clone, Default, derive_more::Debug)]
pub struct SharedNet(#[debug(skip)] Option<Arc<ValueNet>>);

impl From<ValueNet> for SharedNet {
    fn from(net: ValueNet) -> Self {
        Self(Some(net.into()))
    }
}

impl SharedNet {
    /// The net itself.
    pub fn get(&self) -> &ValueNet {
        self.0.as_deref().unwrap_or_else(|| ValueNet::shipped())
    }

    /// The contents of its weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_ref().map_or_else(|| shipped::file().into(), |net| net.to_bytes())
    }
}

/// One of our value nets at work, as a [`ValueFunction`] or on single candidates.
#[derive(Clone)]
pub struct NetValue {
    net: Arc<Net>,
    scratch: Scratch,
    arch: pulp::Arch,
    guides: Arc<[Weights; 3]>,
    /// For each mode, one that holds the columns of a single candidate.
    planners: [Option<Arc<Planner>>; 3],
}

impl NetValue {
    /// The net that `neural` plays a mode with. All have the same one.
    pub fn shipped(_: Suits) -> Self {
        ValueNet::shipped().value_function()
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
        let mode = mode_index(candidate.afterstate.suits());
        let new = || Planner::new(self.guides[mode]).into();
        self.planners[mode].get_or_insert_with(new).restore(candidate)
    }

    /// Itself near one of the candidates, in a form that can lead the planner.
    pub(crate) fn bias(&mut self, candidates: &Candidates, at: usize) -> Arc<dyn Bias> {
        let Self { net, scratch, arch, .. } = self;
        Arc::new(arch.dispatch(Backward { net: (net, *arch), candidates, at, scratch }))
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
