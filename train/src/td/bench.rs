//! `train --bench`: one evaluation inside the search, beside `tch` on the same net and candidates.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use spider_gym_agents::NetValue;
use spider_gym_agents::value::net::ValueNet;
use spider_gym_env::Suits;
use spider_gym_io::table;

use super::net::{self, Inputs};
use super::probe::Probe;
use crate::tensor::{Device, Parameters, Tensor};

const GAMES: usize = 200;
/// `tch` gets one candidate in this many.
const STRIDE: usize = 4;

pub fn bench() -> Result<()> {
    let row = |suits: Suits| {
        let shipped = ValueNet::shipped();
        let [portable, best] = [NetValue::portable, std::convert::identity]
            .map(|choose| Probe::of(shipped, suits, GAMES, choose));
        let count = best.features.len();
        let [portable_time, best_time] =
            [portable.time, best.time].map(|time| 1e6 * time.as_secs_f64() / count as f64);

        // Only `tch` is given its inputs for free.
        let (shape, device) = (shipped.shape(), Device::Torch(tch::Device::Cpu));
        let parameters = Tensor::new(shipped.parameters(), shape.weights(), device);
        let (mut seconds, _guard) = (0.0, tch::no_grad_guard());
        for one in best.features.chunks(1).step_by(STRIDE) {
            let (inputs, began) = (Inputs::new(shape, one, device), Instant::now());
            black_box(net::forward(shape, &mut Parameters::new(&parameters), &inputs));
            seconds += began.elapsed().as_secs_f64();
        }
        let tch_time = 1e6 * seconds / count.div_ceil(STRIDE) as f64;
        let times = [best_time, portable_time, tch_time].map(|time| format!("{time:.2}"));
        let [best, portable, tch] = times;
        let ratio = format!("{:.0}", tch_time / best_time);
        [suits.to_string(), count.to_string(), best, portable, tch, ratio]
    };
    let header =
        ["suits", "evaluations", "µs each", "portable", "tch, batch of 1", "times as fast"];
    Ok(write!(io::stdout(), "{}", table(header, Suits::ALL.into_iter().map(row), &[]))?)
}
