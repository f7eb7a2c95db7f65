//! libtorch's tensors, and sending them to a GPU in few bytes.

use std::sync::Arc;

use derive_more::Deref;
use ndarray::{Array2, ArrayView1};
use spider_gym_env::FeatureBytes;
use tch::{Device, Kind, Tensor};

const BYTE_OF_ONE: f32 = FeatureBytes::ONE as f32;

#[derive(Clone, Deref)]
#[deref(forward)]
pub struct Shared(Arc<Tensor>);

// SAFETY: libtorch lets many threads read one tensor, and nothing here changes one in place.
unsafe impl Sync for Shared {}
// SAFETY: The same.
unsafe impl Send for Shared {}

impl From<Tensor> for Shared {
    fn from(tensor: Tensor) -> Self {
        Self(tensor.into())
    }
}

impl From<Tensor> for super::Tensor {
    fn from(tensor: Tensor) -> Self {
        Self::Torch(tensor.into())
    }
}

/// Sends each column as bits or as the bytes of [`FeatureBytes`], where that loses nothing.
pub fn upload(values: &Array2<f32>, device: Device) -> Tensor {
    let mut kinds: [Vec<usize>; 3] = Default::default();
    for (at, column) in values.columns().into_iter().enumerate() {
        let is_bits = column.iter().all(|&x| x == 0.0 || x == 1.0);
        let is_bytes =
            column.iter().all(|&x| f32::from((x * BYTE_OF_ONE) as u8) == x * BYTE_OF_ONE);
        kinds[if is_bits {
            0
        } else if is_bytes {
            1
        } else {
            2
        }]
        .push(at);
    }
    let [bits, bytes, floats] = &kinds;
    if floats.len() == values.ncols() {
        return send(values, device, |row| row.to_vec());
    }
    let packed = send(values, device, |row| {
        let byte =
            |eight: &[usize]| eight.iter().rev().fold(0, |byte, &at| byte << 1 | row[at] as u8);
        let bytes = bytes.iter().map(|&at| (row[at] * BYTE_OF_ONE) as u8);
        bytes.chain(bits.chunks(8).map(byte)).collect()
    });
    let flags = packed.slice(1, bytes.len() as i64, None, 1).unsqueeze(2);
    let flags = flags.bitwise_right_shift(&Tensor::arange(8, (Kind::Uint8, device))).bitwise_and(1);
    let parts = [
        flags.flatten(1, 2).narrow(1, 0, bits.len() as i64).to_kind(Kind::Float),
        packed.narrow(1, 0, bytes.len() as i64) / f64::from(BYTE_OF_ONE),
        send(values, device, |row| floats.iter().map(|&at| row[at]).collect()),
    ];
    let places: Vec<_> = kinds.concat().into_iter().map(|at| at as u32).collect();
    Tensor::cat(&parts, 1).index_select(1, &upload_whole(&places, device).argsort(0, false))
}

fn send<T: tch::kind::Element>(
    values: &Array2<f32>,
    device: Device,
    pack: impl Fn(ArrayView1<f32>) -> Vec<T>,
) -> Tensor {
    let packed: Vec<_> = values.rows().into_iter().flat_map(pack).collect();
    let size = [values.nrows(), packed.len() / values.nrows().max(1)];
    Tensor::from_slice(&packed).view(size.map(|count| count as i64)).to(device)
}

/// Whole numbers, in the narrowest type that holds them.
pub fn upload_whole(numbers: &[u32], device: Device) -> Tensor {
    let kind = match numbers.iter().max() {
        Some(0x8000..) => Kind::Int,
        Some(0x100..) => Kind::Int16,
        _ => Kind::Uint8,
    };
    Tensor::from_slice(bytemuck::cast_slice::<_, i32>(numbers)).to_kind(kind).to(device)
}
