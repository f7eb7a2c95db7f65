//! A net that judges the planner's ways, and the bot that searches with it.

mod column;
pub mod encoder;
mod fit;
mod group;
pub mod layers;
mod practice;
mod probe;
mod table;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use spider_gym_env::Suits;

pub use encoder::SparseFeatures;
pub use practice::{Drill, Example, Practice};
pub use probe::{Instructions, Probe};

use crate::Bot;
use crate::bots::follower::Follower;
use crate::hand_made::Weights;
use crate::hand_made::mode;
use crate::net_file::{self as file, Versions, WeightsError, WeightsFile};
use crate::search::neural::Player;
use layers::Net;

const SHIPPED: [&[u8]; 3] = [
    include_bytes!("../../../weights/1suit.safetensors"),
    include_bytes!("../../../weights/2suit.safetensors"),
    include_bytes!("../../../weights/4suit.safetensors"),
];

/// A learned judge of plans. It looks at two positions: where a plan turns its first card, and the
/// best that the search reaches from there without seeing it.
///
/// ```text
/// c = the sum over a position's columns of clamp(column(the column's inputs), 0, CAP)
/// p = (c at the end − CENTRE, c at the turn − c at the end)
/// h = relu(hidden(p) + table(the table's inputs))
/// (value, advantage) = output(p, h, hints)
/// ```
#[derive(Clone)]
pub struct ValueNet {
    /// The hand-made weights that lead its search and give its hints.
    pub(crate) guide: Weights,
    layers: [Vec<f32>; 4],
    pub(crate) fixed: Arc<Net>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    guide: String,
}

fn versions() -> Versions {
    vec![
        ("architecture", "column-sums-1".into()),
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
        let mode = mode(suits);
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

    /// The bot that searches with it, in any mode.
    pub fn bot(self, effort: f64) -> Bot {
        let start = move |_: Suits, seed| Player::new(&self, effort, seed);
        Follower::bot("neural", start).with_setting("effort", effort)
    }
}

pub fn shipped_bot(effort: f64) -> Bot {
    let start = move |suits, seed| Player::new(ValueNet::shipped(suits), effort, seed);
    Follower::bot("neural", start)
        .with_setting("effort", effort)
        .with_weights_hash_of(&SHIPPED.concat())
}
