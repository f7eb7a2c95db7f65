//! The policy's layers, and its forward pass.
//!
//! Columns are interchangeable, so one layer encodes each, and one small net scores each
//! candidate from its two columns and the table as a whole.

use serde::{Deserialize, Serialize};
use spider_gym_env::{COLUMNS, MaskSettings};

use super::Inputs;
use crate::net_file::{WeightsError, checked};

const MAX_WIDTH: usize = 4096;

/// The widths of the net's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sizes {
    /// A column's encoding.
    #[serde(deserialize_with = "width")]
    pub column: usize,
    /// The whole table's encoding.
    #[serde(deserialize_with = "width")]
    pub context: usize,
    /// A candidate's encoding.
    #[serde(deserialize_with = "width")]
    pub candidate: usize,
    /// The layer between that and its score.
    #[serde(deserialize_with = "width")]
    pub judge: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { column: 32, context: 64, candidate: 48, judge: 16 }
    }
}

fn width<'de, D: serde::Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    let width = Some(usize::deserialize(input)?).filter(|width| (1..=MAX_WIDTH).contains(width));
    width.ok_or_else(|| serde::de::Error::custom(format!("expected a width from 1 to {MAX_WIDTH}")))
}

impl Sizes {
    /// Each layer's name, inputs and outputs. Its weight is `[inputs, outputs]`. In order:
    ///
    /// ```text
    /// c = relu(column(a column's inputs))
    /// g = relu(context(the mean of the ten c, the table's inputs))
    /// m = relu(candidate(c from, c to, the candidate's facts) + advice(g))
    /// logit = logit(relu(judge(m)))
    /// ```
    pub fn layers(self) -> [(&'static str, usize, usize); 6] {
        [
            ("column", Inputs::COLUMN, self.column),
            ("context", self.column + Inputs::TABLE, self.context),
            ("advice", self.context, self.candidate),
            ("candidate", 2 * self.column + Inputs::FACTS, self.candidate),
            ("judge", self.candidate, self.judge),
            ("logit", self.judge, 1),
        ]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Layer {
    /// Adds the layer's output to `out`. Each sum runs in one order with no fused multiply, so
    /// every machine gets the same bits.
    #[inline(always)]
    fn add_to(&self, parts: &[&[f32]], out: &mut [f32]) {
        add(out, &self.bias, 1.0);
        let mut rows = self.weight.chunks_exact(out.len());
        for part in parts {
            for (&input, row) in part.iter().zip(&mut rows) {
                if input != 0.0 {
                    add(out, row, input);
                }
            }
        }
    }

    #[inline(always)]
    fn relu_into(&self, parts: &[&[f32]], out: &mut [f32]) {
        self.add_to(parts, out);
        out.iter_mut().for_each(|value| *value = value.max(0.0));
    }
}

#[inline(always)]
fn add(sums: &mut [f32], values: &[f32], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

/// A trained net, with the settings that it was trained under.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub(super) sizes: Sizes,
    pub(super) mask: MaskSettings,
    pub(super) move_limit: u16,
    pub(super) layers: [Layer; 6],
}

impl Policy {
    /// `tensor` gives the values of each `NAME.weight` and `NAME.bias`, in row order.
    pub fn new(
        sizes: Sizes,
        mask: MaskSettings,
        move_limit: u16,
        mut tensor: impl FnMut(&str) -> Option<Vec<f32>>,
    ) -> Result<Self, WeightsError> {
        if let Some((name, ..)) = sizes.layers().iter().find(|(.., outputs)| *outputs == 0) {
            return Err(WeightsError::Tensor(format!("{name}.weight")));
        }
        let mut values = |name: String, length| checked(&name, tensor(&name), length);
        let mut layers = std::array::from_fn(|_| Layer { weight: Vec::new(), bias: Vec::new() });
        for (layer, (name, inputs, outputs)) in layers.iter_mut().zip(sizes.layers()) {
            layer.weight = values(format!("{name}.weight"), inputs * outputs)?;
            layer.bias = values(format!("{name}.bias"), outputs)?;
        }
        Ok(Self { sizes, mask, move_limit, layers })
    }

    /// The widths of its layers.
    pub fn sizes(&self) -> Sizes {
        self.sizes
    }

    /// Each layer's weight and then its bias, layer after layer.
    pub fn parameters(&self) -> Vec<f32> {
        self.layers
            .iter()
            .flat_map(|layer| [&layer.weight, &layer.bias])
            .flatten()
            .copied()
            .collect()
    }

    /// Each candidate's score. A softmax over one position's gives the policy.
    pub fn logits(&self, inputs: &Inputs) -> Vec<f32> {
        pulp::Arch::new().dispatch(Forward(self, inputs))
    }
}

struct Forward<'a>(&'a Policy, &'a Inputs);

impl pulp::WithSimd for Forward<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<f32> {
        let Self(Policy { sizes, layers, .. }, inputs) = self;
        let [column, context, advice, candidate, judge, logit] = layers;
        let mut candidates = inputs.touched.iter().zip(inputs.facts.chunks(Inputs::FACTS));
        let columns = inputs.columns.chunks(COLUMNS * Inputs::COLUMN);
        let positions = columns.zip(inputs.tables.chunks(Inputs::TABLE)).zip(&inputs.counts);
        let (mut hidden, mut judged) = (vec![0.0; sizes.candidate], vec![0.0; sizes.judge]);
        let mut logits = Vec::with_capacity(inputs.actions.len());

        for ((columns, table), &count) in positions {
            // An eleventh column of zeros stands in for those that a deal doesn't have.
            let mut encoded = vec![0.0; (COLUMNS + 1) * sizes.column];
            let mut mean = vec![0.0; sizes.column];
            for (input, out) in columns.chunks(Inputs::COLUMN).zip(encoded.chunks_mut(sizes.column))
            {
                column.relu_into(&[input], out);
                add(&mut mean, out, 1.0 / COLUMNS as f32);
            }
            let (mut whole, mut advised) = (vec![0.0; sizes.context], vec![0.0; sizes.candidate]);
            context.relu_into(&[&mean, table], &mut whole);
            advice.add_to(&[&whole], &mut advised);

            for (touched, facts) in candidates.by_ref().take(count) {
                let [from, to] =
                    touched.map(|at| &encoded[usize::from(at) * sizes.column..][..sizes.column]);
                hidden.copy_from_slice(&advised);
                candidate.relu_into(&[from, to, facts], &mut hidden);
                judged.fill(0.0);
                judge.relu_into(&[&hidden], &mut judged);
                let mut score = [0.0];
                logit.add_to(&[&judged], &mut score);
                logits.push(score[0]);
            }
        }
        logits
    }
}
