//! What turns Adam into SOAP (Vyas et al., 2024): each layer's steps are taken along the principal
//! axes of its gradients.
//!
//! A net's inputs are strongly correlated, and rivals differ along the faintest of those axes. Adam
//! alone scales each weight by itself, so it hardly moves along them.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::algorithm::State;

/// Only one gradient in so many is measured, and each fades the earlier ones so much.
const MEASURE_EVERY: u64 = 2;
const FADING: f64 = 0.98;
/// A longer side keeps its own axes, since finding others takes the cube of its length.
const LONGEST_SIDE: usize = 1024;
/// Inputs that have never been on would all tie at 0, and then get arbitrary axes.
const TIE_BREAK: f64 = 1e-7;

/// The axes of all a net's layers. Its methods take and give one row, with a number for each parameter.
pub struct Eigenbases {
    sizes: Vec<[i64; 2]>,
    sides: Vec<Side>,
    /// The steps after which the axes are found anew.
    every: u64,
}

/// The inputs of a layer, or its outputs.
struct Side {
    layer: usize,
    is_inputs: bool,
    covariance: Tensor,
    /// A column for each.
    axes: Tensor,
}

impl Eigenbases {
    /// At first each axis is one weight, as in Adam.
    pub fn new(sizes: &[[usize; 2]], every: u64, device: Device) -> Self {
        let mut sides = Vec::new();
        for (layer, size) in sizes.iter().enumerate().filter(|(_, size)| !size.contains(&0)) {
            for (&length, is_inputs) in size.iter().zip([true, false]) {
                sides.extend((length <= LONGEST_SIDE).then(|| {
                    let axes = Tensor::eye(length as i64, (Kind::Float, device));
                    Side { layer, is_inputs, covariance: axes.zeros_like(), axes }
                }));
            }
        }
        Self { sizes: sizes.iter().map(|size| size.map(|n| n as i64)).collect(), sides, every }
    }

    /// Takes note of a step's gradient. If it is time for new axes, it carries Adam's two moments
    /// over to them.
    pub fn observe(
        &mut self,
        gradient: &Tensor,
        step: u64,
        moments: impl FnOnce() -> [Tensor; 2],
    ) -> Option<[Tensor; 2]> {
        let is_due = step.is_multiple_of(self.every) || step < self.every && step.is_power_of_two();
        if is_due || step.is_multiple_of(MEASURE_EVERY) {
            let layers = self.split(gradient);
            for side in &mut self.sides {
                let own = &layers[side.layer];
                let own = if side.is_inputs { own.shallow_clone() } else { own.tr() };
                side.covariance = (FADING * &side.covariance).addmm(&own, &own.tr());
            }
        }
        is_due.then(|| {
            let (changes, [mean, square]): (Vec<_>, _) =
                (self.sides.iter_mut().map(Side::renew).collect(), moments());
            let shares = changes.iter().map(Tensor::square).collect::<Vec<_>>();
            [(mean, changes), (square, shares)].map(|(row, by)| self.along(&row, by))
        })
    }

    /// From a number for each weight to one for each pair of axes.
    pub fn rotate(&self, row: &Tensor) -> Tensor {
        self.along(row, self.sides.iter().map(|side| side.axes.shallow_clone()))
    }

    pub fn rotate_back(&self, row: &Tensor) -> Tensor {
        self.along(row, self.sides.iter().map(|side| side.axes.tr()))
    }

    fn along(&self, row: &Tensor, axes: impl IntoIterator<Item = Tensor>) -> Tensor {
        let mut layers = self.split(row);
        for (side, axes) in self.sides.iter().zip(axes) {
            let own = &mut layers[side.layer];
            *own = if side.is_inputs { axes.tr().mm(own) } else { own.mm(&axes) };
        }
        Tensor::cat(&layers.iter().map(|own| own.flatten(0, 1)).collect::<Vec<_>>(), 0).unsqueeze(0)
    }

    fn split(&self, row: &Tensor) -> Vec<Tensor> {
        let lengths: Vec<_> = self.sizes.iter().map(|[inputs, outputs]| inputs * outputs).collect();
        let layers = row.split_with_sizes(lengths, 1).into_iter().zip(&self.sizes);
        layers.map(|(own, size)| own.reshape(size)).collect()
    }

    pub fn save(&self) -> impl Iterator<Item = (String, Vec<f32>)> {
        self.sides.iter().flat_map(|side| {
            let values = [&side.covariance, &side.axes]
                .map(|own| own.reshape(-1).try_into().expect("it holds floats"));
            side.names().into_iter().zip(values)
        })
    }

    pub fn restore(&mut self, state: &mut State) -> Result<()> {
        for side in &mut self.sides {
            for (name, own) in side.names().iter().zip([&mut side.covariance, &mut side.axes]) {
                let values = Tensor::from_slice(&state.take_tensor(name, own.numel())?);
                *own = values.view_as(own).to(own.device());
            }
        }
        Ok(())
    }
}

impl Side {
    /// Finds new axes, and gives them in terms of the old.
    fn renew(&mut self) -> Tensor {
        let (length, kind) = (self.axes.size()[0], (Kind::Float, self.axes.device()));
        let ties = Tensor::linspace(TIE_BREAK, 2.0 * TIE_BREAK, length, kind).diag(0);
        let scaled = &self.covariance / (self.covariance.trace() + 1e-30) + ties;
        // Gradients that aren't finite have none. They stop the run at the end of the update.
        let found = scaled.f_linalg_eigh("L").map(|(_, axes)| axes.contiguous());
        let new = found.unwrap_or_else(|_| self.axes.shallow_clone());
        std::mem::replace(&mut self.axes, new).tr().mm(&self.axes)
    }

    fn names(&self) -> [String; 2] {
        let side = if self.is_inputs { "inputs" } else { "outputs" };
        ["covariance", "axes"].map(|name| format!("soap.{}.{side}.{name}", self.layer))
    }
}
