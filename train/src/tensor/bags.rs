//! Sums of chosen rows. That is a layer whose inputs are on or off, and also pooling and picking.

use std::iter::repeat_n;
use std::sync::Arc;

use ndarray::Array2;
use tch::Kind;

use super::torch::upload_whole;
use super::{Device, Shared, Tensor, Traced, vectorised};

/// For each bag, the numbers of its rows.
#[derive(Clone, Default)]
pub struct Lists<Row = u32> {
    rows: Vec<Row>,
    lengths: Vec<u32>,
}

impl Lists {
    pub fn push(&mut self, rows: impl IntoIterator<Item = usize>) {
        let start = self.rows.len();
        self.rows.extend(rows.into_iter().map(|row| row as u32));
        self.lengths.push((self.rows.len() - start) as u32);
    }

    /// Adds a bag of the next so many rows.
    pub fn push_next(&mut self, count: usize) {
        self.push(self.rows.len()..self.rows.len() + count);
    }

    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    pub fn to(self, device: Device) -> Bags {
        let Device::Torch(device) = device else {
            return match self.rows.iter().all(|&row| row <= u16::MAX.into()) {
                true => {
                    let rows = self.rows.iter().map(|&row| row as u16).collect();
                    Bags::Narrow(Lists { rows, lengths: self.lengths }.into())
                }
                false => Bags::Wide(self.into()),
            };
        };
        let rows = match self.rows.iter().copied().eq(0..self.rows.len() as u32) {
            true => tch::Tensor::arange(self.rows.len() as i64, (Kind::Int, device)),
            false => upload_whole(&self.rows, device),
        };
        let lengths = upload_whole(&self.lengths, device).to_kind(Kind::Int);
        let starts = lengths.cumsum(0, Kind::Int) - &lengths;
        Bags::Torch([rows, starts, lengths].map(Shared::from))
    }
}

impl<Rows: IntoIterator<Item = usize>> FromIterator<Rows> for Lists {
    fn from_iter<I: IntoIterator<Item = Rows>>(bags: I) -> Self {
        let mut lists = Self::default();
        bags.into_iter().for_each(|rows| lists.push(rows));
        lists
    }
}

/// [`Lists`] on a device.
pub enum Bags {
    /// Most of a replay buffer's memory is these.
    Narrow(Arc<Lists<u16>>),
    Wide(Arc<Lists>),
    /// The rows, where each bag's start, and how many it has.
    Torch([Shared; 3]),
}

#[derive(Clone, Copy, PartialEq)]
enum Pooling {
    Mean,
    Sum,
    Repeat,
}

impl Bags {
    /// A row for each bag: the sum of its rows of `source`.
    pub fn sum(&self, source: &Tensor) -> Tensor {
        self.pool(Pooling::Sum, source)
    }

    pub fn mean(&self, source: &Tensor) -> Tensor {
        self.pool(Pooling::Mean, source)
    }

    /// Each bag's row of `source`, once for each of its own rows. Only for bags that
    /// [`push_next`](Lists::push_next) made.
    pub fn repeat(&self, source: &Tensor) -> Tensor {
        self.pool(Pooling::Repeat, source)
    }

    fn pool(&self, pooling: Pooling, source: &Tensor) -> Tensor {
        match (self, source) {
            (Self::Narrow(lists), Tensor::Host(source)) => lists.pool(pooling, source),
            (Self::Wide(lists), Tensor::Host(source)) => lists.pool(pooling, source),
            // Told the size, it needn't wait for the GPU to find it.
            (Self::Torch([rows, _, lengths]), Tensor::Torch(source))
                if pooling == Pooling::Repeat =>
            {
                source.repeat_interleave_self_tensor(lengths, 0, rows.size()[0]).into()
            }
            (Self::Torch([rows, starts, _]), Tensor::Torch(source)) => {
                let (rows, mode) = (rows.to_kind(Kind::Int), (pooling == Pooling::Mean).into());
                let weights = None::<tch::Tensor>;
                tch::Tensor::embedding_bag(
                    source, &rows, starts, false, mode, false, weights, false,
                )
                .0
                .into()
            }
            _ => unreachable!("a run has one device"),
        }
    }
}

impl<Row: Copy + Into<u32> + Send + Sync + 'static> Lists<Row> {
    fn pool(self: &Arc<Self>, pooling: Pooling, source: &Traced) -> Tensor {
        let (lists, width, to_bags) =
            (Arc::clone(self), source.values.ncols(), pooling != Pooling::Repeat);
        let count = if to_bags { self.lengths.len() } else { self.rows.len() };
        let mut output = Traced::from(Array2::zeros([count, width]));
        self.add(to_bags, width, source.slice(), output.slice_mut());
        let link = source.link(move |slopes, sums| lists.add(!to_bags, width, slopes, sums));
        let output = Tensor::Host(Traced::result(output.values, [link]));
        if pooling != Pooling::Mean {
            return output;
        }
        let shares =
            self.lengths.iter().flat_map(|&length| repeat_n(1.0 / length.max(1) as f32, width));
        output * &Tensor::new(shares.collect(), width, Device::Host)
    }

    /// Adds rows to their bags, or bags to their rows. Each is the other's backward pass.
    fn add(&self, to_bags: bool, width: usize, source: &[f32], target: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || match width.trailing_zeros() {
                6.. => self.add_in::<64>(to_bags, width / 64, source, target),
                5 => self.add_in::<32>(to_bags, width / 32, source, target),
                4 => self.add_in::<16>(to_bags, width / 16, source, target),
                _ => self.add_in::<1>(to_bags, width, source, target),
            },
        );
    }

    /// A row is so many `pieces` of `N` values, and a bag's piece stays in registers.
    #[inline(always)]
    fn add_in<const N: usize>(
        &self,
        to_bags: bool,
        pieces: usize,
        source: &[f32],
        target: &mut [f32],
    ) {
        let (source, target) = (source.as_chunks::<N>().0, target.as_chunks_mut::<N>().0);
        let mut rest = &self.rows[..];
        for (bag, &length) in self.lengths.iter().enumerate() {
            let rows = rest.split_off(..length as usize).unwrap_or_default();
            for piece in 0..pieces {
                let places = rows.iter().map(|&row| row.into() as usize * pieces + piece);
                let own = bag * pieces + piece;
                if to_bags {
                    let mut sums = target[own];
                    for place in places {
                        add(&mut sums, &source[place]);
                    }
                    target[own] = sums;
                } else {
                    let values = source[own];
                    for place in places {
                        add(&mut target[place], &values);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [f32; N], values: &[f32; N]) {
    for lane in 0..N {
        sums[lane] += values[lane];
    }
}
