//! Hands a forward pass its layers, and gives the gradient along them.

use ndarray::Array2;

use super::{Tensor, Traced};

/// A net's parameters are one row, which a pass takes layer by layer, in the order of its file.
pub struct Parameters<'a> {
    all: &'a Tensor,
    taken: usize,
    /// What libtorch has to differentiate along.
    leaves: Vec<tch::Tensor>,
}

impl<'a> Parameters<'a> {
    pub fn new(all: &'a Tensor) -> Self {
        Self { all, taken: 0, leaves: Vec::new() }
    }

    /// The next weights, a row for each input.
    pub fn take(&mut self, size: [usize; 2]) -> Tensor {
        let (start, count) = (self.taken, size[0] * size[1]);
        self.taken += count;
        match self.all {
            Tensor::Host(all) => Tensor::Host(all.layer(start, size)),
            Tensor::Torch(all) => {
                let layer = all.narrow(1, start as i64, count as i64).view(size.map(|n| n as i64));
                self.leaves.push(layer.detach().set_requires_grad(true));
                self.leaves[self.leaves.len() - 1].shallow_clone().into()
            }
        }
    }

    /// The next layer's outputs, for some inputs side by side.
    pub fn linear(&mut self, inputs: &[Tensor], outputs: usize, has_bias: bool) -> Tensor {
        let weights: Vec<_> =
            inputs.iter().map(|input| self.take([input.width(), outputs])).collect();
        let bias = has_bias.then(|| self.take([1, outputs]));
        let add = |sum, (input, weights): (&Tensor, _)| Some(input.times(weights, sum));
        inputs.iter().zip(&weights).fold(bias, add).expect("a layer has inputs")
    }

    /// The slope of `loss` along each parameter, once all have been taken.
    pub fn gradient(self, loss: &Tensor) -> Tensor {
        match loss {
            Tensor::Host(loss) => {
                let mut gradient = Traced::from(Array2::zeros([1, self.taken]));
                loss.backward(gradient.slice_mut());
                Tensor::Host(gradient)
            }
            Tensor::Torch(loss) => {
                let slopes = tch::Tensor::run_backward(&[&**loss], &self.leaves, false, false);
                let rows: Vec<_> = slopes.iter().map(|layer| layer.reshape([1, -1])).collect();
                tch::Tensor::cat(&rows, 1).into()
            }
        }
    }
}
