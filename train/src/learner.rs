//! The weights that learn, and Adam's steps. All of it stays on one device.
//!
//! `tch`'s own Adam can't save its state, which a resumed run needs.

use anyhow::{Result, ensure};

use crate::algorithm::State;
use crate::tensor::{Device, Parameters, Tensor, vectorised};

const MOMENTUM: f32 = 0.9;
const SMOOTHING: f32 = 0.995;
const EPSILON: f32 = 1e-6;
/// The parameters, their running mean, and those of the gradient and of its square.
const NAMES: [&str; 4] = ["parameters", "average", "adam.mean", "adam.square"];

pub struct Learner {
    pub device: Device,
    pub steps: u64,
    /// A row for each of [`NAMES`].
    rows: [Tensor; 4],
    /// Each parameter's weight decay.
    decays: Tensor,
    /// What the steps have measured since it was last taken.
    totals: Option<Vec<Tensor>>,
}

/// How a step changes the weights.
#[derive(Clone, Copy)]
pub struct Rule {
    pub learning_rate: f32,
    /// How far the running mean moves towards the parameters.
    pub averaging: f32,
    pub max_gradient_norm: f32,
}

impl Learner {
    pub fn new(parameters: Vec<f32>, decays: Vec<f32>, device: Device) -> Self {
        let (count, zeros) = (parameters.len(), vec![0.0; parameters.len()]);
        let rows = [parameters.clone(), parameters, zeros.clone(), zeros];
        Self {
            device,
            steps: 0,
            rows: rows.map(|row| Tensor::new(row, count, device)),
            decays: Tensor::new(decays, count, device),
            totals: None,
        }
    }

    /// The running mean of the parameters, which is what plays.
    pub fn weights(&self) -> Vec<f32> {
        self.rows[1].to_vec()
    }

    /// One step on a minibatch. `measure` gives a part's share of the loss, and then of whatever
    /// else is to be added up.
    pub fn step<Part: Sync>(
        &mut self,
        parts: &[Part],
        rule: Rule,
        measure: impl Fn(&mut Parameters<'_>, &Part) -> Vec<Tensor> + Sync,
    ) {
        let mut measures = sum_in_order(parts, &|part| {
            let mut parameters = Parameters::new(&self.rows[0]);
            let measures = measure(&mut parameters, part);
            let gradient = parameters.gradient(&measures[0]);
            measures.iter().map(Tensor::detach).chain([gradient]).collect()
        });
        let gradient = measures.pop().expect("it was put last");
        let norm = gradient.square().sum().sqrt();
        self.descend(&gradient, &norm, rule);
        measures.push(norm);
        self.totals = [self.totals.take(), Some(measures)].into_iter().flatten().reduce(add_each);
    }

    /// The sum of each measure, and then of the gradients' norms, over the steps since the last call.
    pub fn take_totals<const N: usize>(&mut self) -> Result<[f64; N]> {
        let totals = self.totals.take();
        let total = |at: usize| totals.as_ref().map_or(0.0, |totals| totals[at].to_vec()[0].into());
        let totals: [f64; N] = std::array::from_fn(total);
        ensure!(
            totals.iter().all(|total| total.is_finite()),
            "the loss is no longer finite, so the run stops at its last checkpoint. \
             Try a lower learning rate, or smaller rewards and loss weights"
        );
        Ok(totals)
    }

    fn descend(&mut self, gradient: &Tensor, norm: &Tensor, rule: Rule) {
        use Tensor::{Host, Torch};
        self.steps += 1;
        let warmth = |decay: f32| 1.0 - decay.powf(self.steps as f32);
        let (rate, boost) = (rule.learning_rate / warmth(MOMENTUM), 1.0 / warmth(SMOOTHING));
        match (&mut self.rows, [gradient, norm, &self.decays]) {
            (
                [Host(parameters), Host(average), Host(mean), Host(square)],
                [Host(gradient), Host(norm), Host(decays)],
            ) => {
                let scale = (rule.max_gradient_norm / norm.slice()[0]).min(1.0);
                let weights = parameters.slice_mut().iter_mut().zip(average.slice_mut());
                let moments = mean.slice_mut().iter_mut().zip(square.slice_mut());
                vectorised(
                    #[inline(always)]
                    || {
                        for (((parameter, average), (mean, square)), (slope, decay)) in
                            weights.zip(moments).zip(gradient.slice().iter().zip(decays.slice()))
                        {
                            let slope = scale * slope;
                            *mean = blend(*mean, slope, 1.0 - MOMENTUM);
                            *square = blend(*square, slope * slope, 1.0 - SMOOTHING);
                            let step = rate * *mean / ((boost * *square).sqrt() + EPSILON);
                            *parameter =
                                flushed((1.0 - rule.learning_rate * decay) * (*parameter - step));
                            *average = blend(*average, *parameter, rule.averaging);
                        }
                    },
                );
            }
            (
                [Torch(parameters), Torch(average), Torch(mean), Torch(square)],
                [Torch(gradient), Torch(norm), Torch(decays)],
            ) => {
                let scale = f64::from(rule.max_gradient_norm) / norm.clamp_min(1e-30);
                let slope = scale.clamp_max(1.0) * &**gradient;
                *mean = mean.lerp(&slope, f64::from(1.0 - MOMENTUM)).into();
                *square = square.lerp(&slope.square(), f64::from(1.0 - SMOOTHING)).into();
                let step = rate * &**mean / ((boost * &**square).sqrt() + f64::from(EPSILON));
                *parameters =
                    ((-rule.learning_rate * &**decays + 1.0) * (&**parameters - step)).into();
                *average = average.lerp(parameters, f64::from(rule.averaging)).into();
            }
            _ => unreachable!("a run has one device"),
        }
    }

    pub fn save(&self) -> impl Iterator<Item = (String, Vec<f32>)> {
        NAMES.map(String::from).into_iter().zip(self.rows.iter().map(Tensor::to_vec))
    }

    pub fn restore(&mut self, state: &mut State, steps: u64) -> Result<()> {
        for (row, name) in self.rows.iter_mut().zip(NAMES) {
            *row = Tensor::new(state.take_tensor(name, row.width())?, row.width(), self.device);
        }
        self.steps = steps;
        Ok(())
    }
}

/// On all threads, by a tree of sums whose shape depends only on the number of parts.
fn sum_in_order<Part: Sync>(
    parts: &[Part],
    of: &(impl Fn(&Part) -> Vec<Tensor> + Sync),
) -> Vec<Tensor> {
    if let [only] = parts {
        return of(only);
    }
    let (first, second) = parts.split_at(parts.len() / 2);
    let (first, second) = rayon::join(|| sum_in_order(first, of), || sum_in_order(second, of));
    add_each(first, second)
}

fn add_each(first: Vec<Tensor>, second: Vec<Tensor>) -> Vec<Tensor> {
    first.into_iter().zip(&second).map(|(first, second)| first + second).collect()
}

#[inline(always)]
fn blend(old: f32, new: f32, share: f32) -> f32 {
    flushed(old + share * (new - old))
}

/// Rounds a tiny number to 0. What belongs to an input that is rarely on would else decay into the
/// subnormal numbers, on which a processor is many times slower.
#[inline(always)]
fn flushed(number: f32) -> f32 {
    if number.abs() < 1e-25 { 0.0 } else { number }
}
