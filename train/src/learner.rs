//! The weights that learn, and Adam's steps. All of it stays on one device.
//!
//! `tch`'s own Adam can't save its state, which a resumed run needs.

use anyhow::{Result, ensure};

use crate::algorithm::State;
use crate::eigenbases::Eigenbases;
use crate::tensor::Tensor::{Host, Torch};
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
    /// With these, Adam's moments are along their axes.
    eigenbases: Option<Eigenbases>,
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
            eigenbases: None,
            totals: None,
        }
    }

    /// The same by SOAP, for layers of these sizes. It finds their axes anew after `every` steps.
    pub fn preconditioned(self, sizes: &[[usize; 2]], every: u64) -> Self {
        let eigenbases = (every > 0).then(|| Eigenbases::new(sizes, every, self.device.torch()));
        Self { eigenbases, ..self }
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
        let all = &self.rows[0];
        let mut measures = sum_in_order(parts, &|part| {
            let mut parameters = Parameters::new(all);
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
        self.steps += 1;
        let Some(mut eigenbases) = self.eigenbases.take() else {
            let step = self.adam(gradient, norm, rule);
            return self.apply(&step, rule);
        };
        let (gradient, device) = (gradient.to_torch(), self.device);
        let moments = || [&self.rows[2], &self.rows[3]].map(Tensor::to_torch);
        if let Some(carried) = eigenbases.observe(&gradient, self.steps, moments) {
            [self.rows[2], self.rows[3]] = carried.map(|row| Tensor::from_torch(row, device));
        }
        let step = self.adam(&Tensor::from_torch(eigenbases.rotate(&gradient), device), norm, rule);
        self.apply(&Tensor::from_torch(eigenbases.rotate_back(&step.to_torch()), device), rule);
        self.eigenbases = Some(eigenbases);
    }

    /// Updates the two moments, and gives the step that they ask for.
    fn adam(&mut self, gradient: &Tensor, norm: &Tensor, rule: Rule) -> Tensor {
        let warmth = |decay: f32| 1.0 - decay.powf(self.steps as f32);
        let (rate, boost) = (rule.learning_rate / warmth(MOMENTUM), 1.0 / warmth(SMOOTHING));
        match (&mut self.rows, gradient, norm) {
            ([.., Host(mean), Host(square)], Host(gradient), Host(norm)) => {
                let scale = (rule.max_gradient_norm / norm.slice()[0]).min(1.0);
                let moments = mean.slice_mut().iter_mut().zip(square.slice_mut());
                let mut steps = gradient.slice().to_vec();
                vectorised(
                    #[inline(always)]
                    || {
                        for ((mean, square), step) in moments.zip(&mut steps) {
                            let slope = scale * *step;
                            *mean = blend(*mean, slope, 1.0 - MOMENTUM);
                            *square = blend(*square, slope * slope, 1.0 - SMOOTHING);
                            *step = rate * *mean / ((boost * *square).sqrt() + EPSILON);
                        }
                    },
                );
                Tensor::new(steps, gradient.slice().len(), Device::Host)
            }
            ([.., Torch(mean), Torch(square)], Torch(gradient), Torch(norm)) => {
                let scale = f64::from(rule.max_gradient_norm) / norm.clamp_min(1e-30);
                let slope = scale.clamp_max(1.0) * &**gradient;
                *mean = mean.lerp(&slope, f64::from(1.0 - MOMENTUM)).into();
                *square = square.lerp(&slope.square(), f64::from(1.0 - SMOOTHING)).into();
                (rate * &**mean / ((boost * &**square).sqrt() + f64::from(EPSILON))).into()
            }
            _ => unreachable!("a run has one device"),
        }
    }

    /// Takes a step, decays the parameters, and moves their running mean.
    fn apply(&mut self, step: &Tensor, rule: Rule) {
        match (&mut self.rows, step, &self.decays) {
            ([Host(parameters), Host(average), ..], Host(step), Host(decays)) => {
                let weights = parameters.slice_mut().iter_mut().zip(average.slice_mut());
                vectorised(
                    #[inline(always)]
                    || {
                        for ((parameter, average), (step, decay)) in
                            weights.zip(step.slice().iter().zip(decays.slice()))
                        {
                            *parameter =
                                flushed((1.0 - rule.learning_rate * decay) * (*parameter - step));
                            *average = blend(*average, *parameter, rule.averaging);
                        }
                    },
                );
            }
            ([Torch(parameters), Torch(average), ..], Torch(step), Torch(decays)) => {
                let kept = -rule.learning_rate * &**decays + 1.0;
                *parameters = (kept * (&**parameters - &**step)).into();
                *average = average.lerp(parameters, f64::from(rule.averaging)).into();
            }
            _ => unreachable!("a run has one device"),
        }
    }

    pub fn save(&self) -> impl Iterator<Item = (String, Vec<f32>)> {
        let rows = NAMES.map(String::from).into_iter().zip(self.rows.iter().map(Tensor::to_vec));
        rows.chain(self.eigenbases.iter().flat_map(Eigenbases::save))
    }

    pub fn restore(&mut self, state: &mut State, steps: u64) -> Result<()> {
        for (row, name) in self.rows.iter_mut().zip(NAMES) {
            *row = Tensor::new(state.take_tensor(name, row.width())?, row.width(), self.device);
        }
        self.steps = steps;
        self.eigenbases.iter_mut().try_for_each(|own| own.restore(state))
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

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const SIZE: [usize; 2] = [16, 2];

    /// The error that is left of a linear map, whose inputs are all but the same.
    fn error_after_fitting(precondition_every: u64, device: Device) -> f64 {
        let (mut rng, count) = (ChaCha8Rng::seed_from_u64(0), SIZE[0] * SIZE[1]);
        let mut draw = || rng.random_range(-1.0..1.0);
        let wanted = Tensor::new((0..count).map(|_| draw()).collect(), SIZE[1], device);
        let mut learner = Learner::new(vec![0.0; count], vec![0.0; count], device)
            .preconditioned(&[SIZE], precondition_every);
        let mut error = 0.0;
        for left in (1..=400).rev() {
            let rows = (0..64).flat_map(|_| [draw(); SIZE[0]]).collect::<Vec<f32>>();
            let rows = rows.into_iter().map(|shared| shared + 0.02 * draw()).collect();
            let learning_rate = 0.05 * left as f32 / 400.0;
            let rule = Rule { learning_rate, averaging: 1.0, max_gradient_norm: f32::MAX };
            learner.step(&[Tensor::new(rows, SIZE[0], device)], rule, |parameters, rows| {
                vec![rows.times(&(parameters.take(SIZE) - &wanted), None).square().sum()]
            });
            [error, _] = learner.take_totals().unwrap();
        }
        error
    }

    #[test]
    fn soap_learns_the_faint_differences_that_adam_misses() {
        for device in Device::BOTH {
            let [adam, soap] = [0, 20].map(|every| error_after_fitting(every, device));
            assert!(soap < adam / 10.0, "{soap} against {adam}");
        }
    }
}
