//! A layer whose inputs are nearly all 0, and else 1.

use tch::{Device, Tensor};

/// Lists of the inputs that are on. They are also kept transposed, since libtorch's own backward
/// pass through such a layer sorts them, and takes several times as long.
pub struct Bags {
    inputs_by_bag: Lists,
    bags_by_input: Lists,
}

struct Lists {
    members: Tensor,
    starts: Tensor,
}

impl Bags {
    pub fn new(bags: &[&[u16]], inputs: usize, device: Device) -> Self {
        let (mut members, mut counts) = (Vec::new(), vec![0; inputs]);
        for bag in bags {
            members.extend(bag.iter().map(|&input| i32::from(input)));
            bag.iter().for_each(|&input| counts[usize::from(input)] += 1);
        }
        let input_starts = starts(counts.into_iter());
        let (mut owners, mut next) = (vec![0; members.len()], input_starts.clone());
        for (owner, bag) in (0..).zip(bags) {
            for &input in *bag {
                let place = &mut next[usize::from(input)];
                owners[*place as usize] = owner;
                *place += 1;
            }
        }
        let lists = |members: &[i32], starts: &[i32]| Lists {
            members: Tensor::from_slice(members).to(device),
            starts: Tensor::from_slice(starts).to(device),
        };
        Self {
            inputs_by_bag: lists(&members, &starts(bags.iter().map(|bag| bag.len()))),
            bags_by_input: lists(&owners, &input_starts),
        }
    }

    /// For each bag, the sum of its inputs' rows of weights.
    pub fn sums(&self, weights: &Tensor) -> Tensor {
        self.inputs_by_bag.sums(weights)
    }

    /// Turns a slope along those sums into one along the weights.
    pub fn spread(&self, slopes: &Tensor) -> Tensor {
        self.bags_by_input.sums(&slopes.contiguous())
    }
}

impl Lists {
    fn sums(&self, rows: &Tensor) -> Tensor {
        let (members, starts) = (&self.members, &self.starts);
        Tensor::embedding_bag(rows, members, starts, false, 0, false, None::<Tensor>, false).0
    }
}

/// Where lists of these lengths start, when laid end to end.
fn starts(lengths: impl Iterator<Item = usize>) -> Vec<i32> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length as i32))).collect()
}
