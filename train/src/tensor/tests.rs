//! Our own loops against libtorch's.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Device, Lists, Parameters, Tensor};
use crate::learner::{Learner, Rule};

impl Device {
    /// libtorch does on the processor what it would do on a GPU.
    pub const BOTH: [Self; 2] = [Self::Host, Self::Torch(tch::Device::Cpu)];
}

pub fn assert_close(ours: &[f32], theirs: &[f32]) {
    assert_eq!(ours.len(), theirs.len());
    let error: f32 = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).sum();
    let size: f32 = theirs.iter().map(|value| value.abs()).sum();
    assert!(ours.is_empty() || error < 0.002 * size, "{error} of {size}");
}

fn random(count: usize) -> Vec<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(count as u64);
    (0..count).map(|_| rng.random_range(-2.0..2.0)).collect()
}

#[test]
fn each_operation_has_libtorch_s_values_and_slopes() {
    let operations: [fn(Tensor, Tensor) -> Tensor; 9] = [
        |a, b| a.relu() + &b.clamp(-0.5, 1.0),
        |a, b| a.exp() - &b.softplus() + &b.sigmoid(),
        |a, b| (a.square() + 0.5).ln() * &b,
        |a, b| (a.square() * 3.0 + 1.0).sqrt().minimum(&(b - 0.5).exp()),
        |a, b| a.column(3) * &b.column(1),
        |a, b| a.times(&b.reshape(6), None),
        |a, b| a.times(&b.reshape(6), Some(b.column(0).reshape(6))),
        |a, b| a.times(&b.reshape(6), Some(a.times(&a.reshape(6), None))),
        |a, b| a.sum() * &b.sum(),
    ];
    for operation in operations {
        let [ours, theirs] = Device::BOTH.map(|device| {
            let all = Tensor::new(random(48), 48, device);
            let mut parameters = Parameters::new(&all);
            let output = operation(parameters.take([6, 4]), parameters.take([6, 4]));
            [output.to_vec(), parameters.gradient(&output.square().sum()).to_vec()]
        });
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_close(ours, theirs));
    }
}

#[test]
fn bags_of_any_width_and_size_add_up_as_libtorch_s_do() {
    for (rows, width) in [(5, 1), (300, 3), (5, 48), (5, 96), (5, 128), (70_000, 2)] {
        let [ours, theirs] = Device::BOTH.map(|device| {
            let picks = Lists::from_iter([vec![rows - 1, 0, 0], vec![], vec![2]]).to(device);
            let mut groups = Lists::default();
            [2, 0, 1].into_iter().for_each(|count| groups.push_next(count));
            let (groups, all) =
                (groups.to(device), Tensor::new(random(rows * width), rows * width, device));
            let mut parameters = Parameters::new(&all);
            let picked = picks.sum(&parameters.take([rows, width]));
            let output = groups.repeat(&groups.mean(&picked)) + &picked;
            [output.to_vec(), parameters.gradient(&output.square().sum()).to_vec()]
        });
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_close(ours, theirs));
    }
}

#[test]
fn an_upload_loses_nothing() {
    let row = |at: usize| {
        let flags = (0..11).map(move |bit| (at >> bit & 1) as f32);
        [at as f32 * 0.1, (at % 256) as f32 / 64.0].into_iter().chain(flags).chain([-1.0, 0.5])
    };
    let values: Vec<_> = (0..3000).step_by(7).flat_map(row).collect();
    for (values, width) in [(values, 15), (vec![0.0, 1.0], 1), (vec![0.5; 4], 2), (vec![0.1], 1)] {
        assert_eq!(Tensor::new(values.clone(), width, Device::BOTH[1]).to_vec(), values);
    }
}

#[test]
fn a_step_is_the_same_on_both_devices_and_in_any_number_of_parts() {
    let rule = Rule { learning_rate: 0.1, averaging: 0.3, max_gradient_norm: 40.0 };
    let [ours, theirs] = [(Device::Host, 3), (Device::BOTH[1], 1)].map(|(device, count)| {
        let parts: Vec<_> =
            random(48).chunks(48 / count).map(|rows| Tensor::new(rows.into(), 8, device)).collect();
        let mut learner = Learner::new(random(8), [0.0, 0.5].repeat(4), device);
        for _ in 0..20 {
            learner.step(&parts, rule, |parameters, rows| {
                vec![rows.times(&parameters.take([8, 1]), None).square().sum()]
            });
        }
        (learner.weights(), learner.take_totals::<2>().unwrap().map(|total| total as f32))
    });
    assert_close(&ours.0, &theirs.0);
    assert_close(&ours.1, &theirs.1);
    assert!(ours.0.iter().zip(random(8)).any(|(after, before)| (after - before).abs() > 0.5));
}
