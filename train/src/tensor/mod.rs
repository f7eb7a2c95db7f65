//! The few operations that our nets and losses are written in, on the processor or on a GPU.
//!
//! On a GPU each is a call to libtorch. On the processor each is a plain loop. A batch is cut into
//! small parts there, to share it among the threads, and libtorch's cost for a call would outweigh
//! the arithmetic.

mod bags;
mod host;
mod parameters;
mod product;
#[cfg(test)]
pub mod tests;
mod torch;

use std::ops::{Add, Mul, Sub};

pub use bags::{Bags, Lists};
pub use host::{Traced, vectorised};
use ndarray::Array2;
pub use parameters::Parameters;
pub use torch::Shared;

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Host,
    Torch(tch::Device),
}

impl Device {
    /// The most samples in a part of a minibatch. It doesn't follow the threads, so that any number
    /// of them gives the same sum.
    pub fn part(self) -> usize {
        if self == Self::Host { Self::HOST_PART } else { usize::MAX }
    }

    pub const HOST_PART: usize = 32;

    /// libtorch's name for it.
    pub fn torch(self) -> tch::Device {
        if let Self::Torch(device) = self { device } else { tch::Device::Cpu }
    }
}

/// A matrix that remembers how it came from the parameters. A clone is cheap.
#[derive(Clone)]
pub enum Tensor {
    Host(Traced),
    Torch(Shared),
}

use Tensor::{Host, Torch};

impl Tensor {
    /// A constant, from its rows.
    pub fn new(values: Vec<f32>, width: usize, device: Device) -> Self {
        let values = Array2::from_shape_vec([values.len() / width, width], values);
        let values = values.expect("rows are whole");
        match device {
            Device::Host => Host(values.into()),
            Device::Torch(device) => torch::upload(&values, device).into(),
        }
    }

    /// A constant from libtorch, which is already on that device.
    pub fn from_torch(values: tch::Tensor, device: Device) -> Self {
        let own = Self::from(values);
        if device == Device::Host { Self::new(own.to_vec(), own.width(), device) } else { own }
    }

    /// Its values, for what only libtorch can do.
    pub fn to_torch(&self) -> tch::Tensor {
        match self {
            Host(own) => tch::Tensor::from_slice(own.slice()).view([-1, self.width() as i64]),
            Torch(own) => own.detach(),
        }
    }

    /// Constants, one below another.
    pub fn stack(parts: &[&Self], device: Device) -> Self {
        match parts {
            [only @ Host(_)] if device == Device::Host => Self::clone(only),
            _ => Self::new(
                parts.iter().flat_map(|part| part.to_vec()).collect(),
                parts[0].width(),
                device,
            ),
        }
    }

    /// Its rows, end to end. On a GPU, this waits for them.
    pub fn to_vec(&self) -> Vec<f32> {
        match self {
            Host(own) => own.slice().to_vec(),
            Torch(own) => own.reshape(-1).try_into().expect("it holds floats"),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Host(own) => own.values.ncols(),
            Torch(own) => own.size()[1] as usize,
        }
    }

    /// The same values, as a constant.
    pub fn detach(&self) -> Self {
        match self {
            Host(own) => Host(own.values.clone().into()),
            Torch(own) => own.detach().into(),
        }
    }

    /// The matrix product, plus `start`, which may be one row for all.
    pub fn times(&self, weights: &Self, start: Option<Self>) -> Self {
        match (self, weights, start) {
            (Host(own), Host(weights), None) => Host(own.times(weights, None)),
            (Host(own), Host(weights), Some(Host(start))) => Host(own.times(weights, Some(start))),
            (Torch(own), Torch(weights), None) => own.mm(weights).into(),
            (Torch(own), Torch(weights), Some(Torch(start))) => start.addmm(own, weights).into(),
            _ => unreachable!("a run has one device"),
        }
    }

    /// The same values, in rows of another width.
    pub fn reshape(&self, width: usize) -> Self {
        match self {
            Host(own) => Host(own.reshape(width)),
            Torch(own) => own.reshape([-1, width as i64]).into(),
        }
    }

    pub fn column(&self, at: usize) -> Self {
        match self {
            Host(own) => Host(own.column(at)),
            Torch(own) => own.narrow(1, at as i64, 1).into(),
        }
    }

    /// The sum of all its values.
    pub fn sum(&self) -> Self {
        match self {
            Host(own) => Host(own.sum()),
            Torch(own) => own.sum(None).view([1, 1]).into(),
        }
    }

    pub fn clamp(&self, low: f32, high: f32) -> Self {
        let torch = |own: &tch::Tensor| own.clamp(f64::from(low), f64::from(high));
        self.map(torch, |x| x.clamp(low, high), move |x, _| f32::from((low < x) & (x < high)))
    }

    pub fn relu(&self) -> Self {
        self.map(tch::Tensor::relu, |x| if x < 0.0 { 0.0 } else { x }, |_, y| f32::from(y > 0.0))
    }

    pub fn exp(&self) -> Self {
        self.map(tch::Tensor::exp, f32::exp, |_, y| y)
    }

    pub fn ln(&self) -> Self {
        self.map(tch::Tensor::log, f32::ln, |x, _| 1.0 / x)
    }

    pub fn square(&self) -> Self {
        self.map(tch::Tensor::square, |x| x * x, |x, _| 2.0 * x)
    }

    pub fn sqrt(&self) -> Self {
        self.map(tch::Tensor::sqrt, f32::sqrt, |_, y| 0.5 / y)
    }

    pub fn sigmoid(&self) -> Self {
        self.map(tch::Tensor::sigmoid, |x| 1.0 / (1.0 + (-x).exp()), |_, y| y * (1.0 - y))
    }

    /// ln(1 + eˣ)
    pub fn softplus(&self) -> Self {
        let value = |x: f32| x.max(0.0) + (-x.abs()).exp().ln_1p();
        self.map(tch::Tensor::softplus, value, |x, y| (x - y).exp())
    }

    pub fn minimum(&self, other: &Self) -> Self {
        self.zip(other, tch::Tensor::minimum, f32::min, |a, b| [a <= b, a > b].map(f32::from))
    }

    /// `slope` takes an input and its output.
    fn map(
        &self,
        torch: impl Fn(&tch::Tensor) -> tch::Tensor,
        value: impl Fn(f32) -> f32,
        slope: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Self {
        match self {
            Host(own) => Host(own.map(value, slope)),
            Torch(own) => torch(own).into(),
        }
    }

    /// Both have one shape.
    fn zip(
        &self,
        other: &Self,
        torch: impl Fn(&tch::Tensor, &tch::Tensor) -> tch::Tensor,
        value: impl Fn(f32, f32) -> f32,
        slopes: impl Fn(f32, f32) -> [f32; 2] + Copy + Send + Sync + 'static,
    ) -> Self {
        match (self, other) {
            (Host(own), Host(other)) => Host(own.zip(other, value, slopes)),
            (Torch(own), Torch(other)) => torch(own, other).into(),
            _ => unreachable!("a run has one device"),
        }
    }
}

/// Declares an operator, entry by entry or with one number, by its slopes along both sides.
macro_rules! operator {
    ($name:ident, $method:ident, $slopes:expr) => {
        impl $name<&Tensor> for Tensor {
            type Output = Self;

            fn $method(self, other: &Self) -> Self {
                self.zip(other, |a, b| a.$method(b), f32::$method, $slopes)
            }
        }

        impl $name<f32> for Tensor {
            type Output = Self;

            fn $method(self, number: f32) -> Self {
                let torch = |own: &tch::Tensor| own.$method(f64::from(number));
                self.map(torch, |x| x.$method(number), move |x, _| $slopes(x, number)[0])
            }
        }
    };
}

operator!(Add, add, |_, _| [1.0, 1.0]);
operator!(Sub, sub, |_, _| [1.0, -1.0]);
operator!(Mul, mul, |a, b| [b, a]);
