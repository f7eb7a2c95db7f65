//! New arrays in the memory of old ones that Python has let go of.
//!
//! An allocator may hand a large block back to the system, and touching a new one's pages takes
//! several times as long as a step.

use std::sync::{Arc, Mutex, Weak};

use bytemuck::{Pod, Zeroable};
use numpy::ndarray::ArrayView2;
use numpy::{Element, PyArray2};
use pyo3::prelude::*;

use crate::data::reserve;

/// A step has two arrays. This is enough for the step that the caller still holds, and the next.
const SPARES: usize = 4;

/// A vector store that straddles two cache lines costs double.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

type Spares = Mutex<Vec<Vec<CacheLine>>>;

#[derive(Clone, Default)]
pub struct Pool(Arc<Spares>);

/// The base of an array and of all its views, so it is dropped after the last of them.
#[pyclass(frozen, module = "spider_gym._native")]
struct Lease {
    memory: Vec<CacheLine>,
    pool: Weak<Spares>,
}

impl Pool {
    /// An array that shares memory with no other. It holds old values.
    pub fn lend<'py, T: Pod + Element>(
        &self,
        py: Python<'py>,
        shape: [usize; 2],
    ) -> PyResult<Bound<'py, PyArray2<T>>> {
        let lines = (shape[0] * shape[1] * size_of::<T>()).div_ceil(size_of::<CacheLine>());
        let nearest = self.0.lock().ok().and_then(|mut spares| {
            let at = (0..spares.len()).rev().min_by_key(|&at| spares[at].len().abs_diff(lines))?;
            Some(spares.remove(at))
        });
        let mut memory = nearest.unwrap_or_default();
        reserve(&mut memory, lines)?;
        memory.resize(lines, CacheLine::zeroed());
        let values = memory.as_mut_ptr().cast::<T>();
        let lease = Bound::new(py, Lease { memory, pool: Arc::downgrade(&self.0) })?;
        // SAFETY: The memory is aligned and long enough, and any bytes are a `Pod`. The lease owns it,
        // leaves it alone until it is dropped, and lives as long as the array.
        Ok(unsafe {
            PyArray2::borrow_from_array(
                &ArrayView2::from_shape_ptr(shape, values),
                lease.into_any(),
            )
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade()
            && let Ok(mut spares) = pool.lock()
            && spares.len() < SPARES
        {
            spares.push(std::mem::take(&mut self.memory));
        }
    }
}
