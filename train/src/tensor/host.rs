//! Matrices on the processor, with reverse-mode differentiation.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{ArcArray2, Array2, ArrayView2, s};

use super::product::add_product;

/// Numbers the operations, so that each comes after its inputs.
static OPERATIONS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
pub struct Traced {
    /// In row order.
    pub values: ArcArray2<f32>,
    /// A constant has none.
    origin: Option<Arc<Origin>>,
}

enum Origin {
    /// Where it starts among the parameters.
    Parameters(usize),
    Operation(u64, Vec<Link>),
}

/// One input of an operation.
pub struct Link {
    origin: Arc<Origin>,
    size: usize,
    backward: Box<Backward>,
}

/// Takes the loss's slopes along an output, and adds to those along an input.
type Backward = dyn Fn(&[f32], &mut [f32]) + Send + Sync;

/// Runs a loop with the widest vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

impl<V: Into<ArcArray2<f32>>> From<V> for Traced {
    fn from(values: V) -> Self {
        Self { values: values.into(), origin: None }
    }
}

impl Traced {
    /// The parameters from `start` on, as a layer of this size.
    pub fn layer(&self, start: usize, size: [usize; 2]) -> Self {
        let values = self.values.clone().slice_move(s![0, start..start + size[0] * size[1]]);
        let values = values.into_shape_with_order(size).expect("it has that many");
        Self { values, origin: Some(Origin::Parameters(start).into()) }
    }

    pub fn slice(&self) -> &[f32] {
        self.values.as_slice().expect("it is in row order")
    }

    pub fn slice_mut(&mut self) -> &mut [f32] {
        self.values.as_slice_mut().expect("it is in row order")
    }

    pub fn link(
        &self,
        backward: impl Fn(&[f32], &mut [f32]) + Send + Sync + 'static,
    ) -> Option<Link> {
        Some(Link {
            origin: self.origin.clone()?,
            size: self.values.len(),
            backward: Box::new(backward),
        })
    }

    pub fn result<const N: usize>(
        values: impl Into<ArcArray2<f32>>,
        links: [Option<Link>; N],
    ) -> Self {
        let links: Vec<_> = links.into_iter().flatten().collect();
        let origin = (!links.is_empty())
            .then(|| Origin::Operation(OPERATIONS.fetch_add(1, Ordering::Relaxed), links).into());
        Self { values: values.into(), origin }
    }

    /// Adds this one number's slope along each parameter to `gradient`.
    pub fn backward(&self, gradient: &mut [f32]) {
        let mut waiting = BTreeMap::new();
        if let Some(Origin::Operation(order, links)) = self.origin.as_deref() {
            waiting.insert(order, (links, vec![1.0]));
        }
        while let Some((_, (links, slopes))) = waiting.pop_last() {
            for Link { origin, size, backward } in links {
                let sums = match &**origin {
                    Origin::Parameters(start) => &mut gradient[*start..][..*size],
                    Origin::Operation(order, links) => {
                        &mut waiting.entry(order).or_insert_with(|| (links, vec![0.0; *size])).1
                    }
                };
                backward(&slopes, sums);
            }
        }
    }

    pub fn times(&self, weights: &Self, start: Option<Self>) -> Self {
        let (left, right) = (self.values.clone(), weights.values.clone());
        let (size, start_link) =
            ((left.nrows(), right.ncols()), start.as_ref().and_then(Self::sum_link));
        let mut product = match start {
            Some(start) if start.values.dim() == size => start.values.into_owned(),
            Some(row) => Array2::from_shape_vec(size, row.slice().repeat(size.0)).expect("one row"),
            None => Array2::zeros(size),
        };
        add_product(left.view(), right.view(), product.as_slice_mut().expect("it is in row order"));
        let to_left = move |slopes: &[f32], sums: &mut [f32]| {
            add_product(rows(size, slopes), right.t(), sums)
        };
        let to_right =
            move |slopes: &[f32], sums: &mut [f32]| add_product(left.t(), rows(size, slopes), sums);
        Self::result(product, [start_link, self.link(to_left), weights.link(to_right)])
    }

    /// For an output that holds this input as it is, once or many times over.
    fn sum_link(&self) -> Option<Link> {
        self.link(|slopes, sums| {
            vectorised(|| {
                for copy in slopes.chunks(sums.len().max(1)) {
                    sums.iter_mut().zip(copy).for_each(|(sum, slope)| *sum += slope);
                }
            });
        })
    }

    pub fn reshape(&self, width: usize) -> Self {
        let values = self.values.clone().into_shape_with_order([self.values.len() / width, width]);
        Self::result(values.expect("rows are whole"), [self.sum_link()])
    }

    pub fn column(&self, at: usize) -> Self {
        let width = self.values.ncols();
        let link = self.link(move |slopes, sums| {
            sums.chunks_mut(width).zip(slopes).for_each(|(row, slope)| row[at] += slope);
        });
        Self::result(self.values.slice(s![.., at..=at]).as_standard_layout().into_owned(), [link])
    }

    pub fn sum(&self) -> Self {
        let link = self.link(|slope, sums| sums.iter_mut().for_each(|sum| *sum += slope[0]));
        Self::result(Array2::from_elem([1, 1], self.values.sum()), [link])
    }

    pub fn map(
        &self,
        value: impl Fn(f32) -> f32,
        slope: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Self {
        let output = self.pairwise(self, |x, _| value(x));
        Self::result(output.values.clone(), [self.pairwise_link([self, &output], slope)])
    }

    pub fn zip(
        &self,
        other: &Self,
        value: impl Fn(f32, f32) -> f32,
        slopes: impl Fn(f32, f32) -> [f32; 2] + Copy + Send + Sync + 'static,
    ) -> Self {
        let first = self.pairwise_link([self, other], move |a, b| slopes(a, b)[0]);
        let second = other.pairwise_link([self, other], move |a, b| slopes(a, b)[1]);
        Self::result(self.pairwise(other, value).values, [first, second])
    }

    fn pairwise(&self, other: &Self, value: impl Fn(f32, f32) -> f32) -> Self {
        assert_eq!(self.values.dim(), other.values.dim());
        let mut output = Vec::with_capacity(self.values.len());
        let entries =
            output.spare_capacity_mut().iter_mut().zip(self.slice().iter().zip(other.slice()));
        vectorised(|| entries.for_each(|(out, (&a, &b))| _ = out.write(value(a, b))));
        // SAFETY: Both sides have that many values, so each entry has been written.
        unsafe { output.set_len(self.values.len()) };
        Array2::from_shape_vec(self.values.dim(), output).expect("it has their size").into()
    }

    fn pairwise_link(
        &self,
        sides: [&Self; 2],
        slope: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Option<Link> {
        let [first, second] = sides.map(|side| Self::from(side.values.clone()));
        self.link(move |slopes, sums| {
            let entries = sums.iter_mut().zip(slopes).zip(first.slice().iter().zip(second.slice()));
            vectorised(|| entries.for_each(|((sum, after), (&a, &b))| *sum += after * slope(a, b)));
        })
    }
}

fn rows(size: (usize, usize), values: &[f32]) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape(size, values).expect("slopes have their values' size")
}
