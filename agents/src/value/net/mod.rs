//! The value net.
//!
//! Its inputs are listed in `column`, `fit` and `table`, each as a [`Group`](group::Group) with its
//! rows × columns. New ones need a new `observation_version`, and a way to read the old one.

mod column;
mod encoder;
mod fit;
mod group;
mod layers;
mod table;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use encoder::SparseFeatures;
use encoder::{Encoder, Sums};
use layers::Net;
use serde::{Deserialize, Serialize};
use spider_gym_env::Suits;

use super::{Estimate, ValueError, ValueFunction};
use crate::BotError;
use crate::bots::neural::read_weights;
use crate::hand_made::{Weights, mode_index};
use crate::net_file::{self as file, Versions, WeightsError, WeightsFile};
use crate::planner::{Candidate, Candidates, Planner};

pub const SHIPPED: [&[u8]; 3] = [
    include_bytes!("../../../weights/1suit.safetensors"),
    include_bytes!("../../../weights/2suit.safetensors"),
    include_bytes!("../../../weights/4suit.safetensors"),
];

/// A learned judge of candidates. It looks at two positions: a candidate's afterstate, and the best
/// that the planner reaches beyond it without seeing a card.
///
/// ```text
/// c = the sum over a position's columns of clamp(column(the column's inputs), 0, CAP)
/// p = (c beyond − CENTRE, c at the afterstate − c beyond)
/// h = relu(hidden(p) + table(the table's inputs))
/// (value, advantage) = output(p, h, hints)
/// ```
#[derive(Clone)]
pub struct ValueNet {
    guide: Weights,
    layers: [Vec<f32>; 4],
    fixed: Arc<Net>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    guide: String,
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
    /// Each layer's name, inputs and outputs. None has a bias, since some input is always on.
    pub const LAYERS: [(&str, [usize; 2]); 4] = [
        ("column", [column::INPUTS, layers::WIDTH]),
        ("table", [table::INPUTS, layers::HIDDEN]),
        ("hidden", [2 * layers::WIDTH, layers::HIDDEN]),
        ("output", [layers::LAST, 2]),
    ];
    /// The most that a column's unit can give.
    pub const CAP: f64 = layers::CAP as f64;
    /// What is taken from the columns' sum.
    pub const CENTRE: f64 = layers::CENTRE as f64;
    /// The last rows of `output` that, with all else 0, choose as the hand-made evaluation does.
    pub const HAND_MADE: [[f32; 2]; layers::HINTS] =
        [[0.0, 0.5], [0.0, 0.5], [0.0, 0.5], [1.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0]];

    /// `layer` gives the weights of each of [`LAYERS`](Self::LAYERS), a row for each input.
    pub fn new(
        guide: Weights,
        mut layer: impl FnMut(&str, [usize; 2]) -> Option<Vec<f32>>,
    ) -> Result<Self, WeightsError> {
        let mut layers: [Vec<f32>; 4] = Default::default();
        for (values, (name, shape)) in layers.iter_mut().zip(Self::LAYERS) {
            *values = file::checked(name, layer(name, shape), shape[0] * shape[1])?;
        }
        Ok(Self { guide, fixed: Arc::new(Net::new(&layers)), layers })
    }

    /// The net that `neural` plays this mode with.
    pub fn shipped(suits: Suits) -> &'static Self {
        static PARSED: [OnceLock<ValueNet>; 3] = [const { OnceLock::new() }; 3];
        let mode = mode_index(suits);
        let parse = || Self::from_bytes(SHIPPED[mode]).expect("the shipped nets are tested");
        PARSED[mode].get_or_init(parse)
    }

    /// All its weights, layer after layer.
    pub fn parameters(&self) -> Vec<f32> {
        self.layers.concat()
    }

    /// The contents of its weights file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let layers = Self::LAYERS.iter().zip(&self.layers);
        let tensors =
            layers.map(|(&(name, shape), values)| (name.into(), shape.into(), &values[..]));
        let header = Header { guide: self.guide.to_string() };
        file::write(versions(), header, &tensors.collect::<Vec<_>>())
    }

    /// Reads the contents of a weights file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let file = WeightsFile::open(bytes)?;
        let Header { guide } = file.header(versions())?;
        Self::new(guide.parse().map_err(file::damaged)?, |name, shape| file.tensor(name, &shape))
    }

    /// The hand-made weights that guide its planner and give its hints.
    pub fn guide(&self) -> Weights {
        self.guide
    }

    /// It runs on the widest vector instructions that this processor has.
    pub fn value_function(&self) -> NetValue {
        let (net, arch) = (Arc::clone(&self.fixed), pulp::Arch::new());
        NetValue { net, sums: Sums::default(), arch, guide: self.guide, planner: None }
    }
}

/// One of our value nets at work, as a [`ValueFunction`] or on single candidates.
#[derive(Clone)]
pub struct NetValue {
    net: Arc<Net>,
    sums: Sums,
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
        SparseFeatures::of(&self.restore(candidate), 0)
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
            Encoder::new(candidates).evaluate(&self.net, &mut self.sums, self.arch, &mut estimates);
        }
        estimates
    }
}

impl ValueFunction for NetValue {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        Ok(self.estimates(positions))
    }
}
