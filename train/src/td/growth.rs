//! Puts a trained net into a larger one that gives the same outputs, so that none of its learning is lost.

use anyhow::{Result, ensure};
use spider_gym_agents::value::net::{NetShape, Set, ValueNet};

/// Copies `small` into the untrained `parameters` of `shape`. The new units keep their random
/// inputs, but nothing old listens to them yet.
pub fn grow(small: &ValueNet, shape: &NetShape, mut parameters: &mut [f32]) -> Result<()> {
    let (old, depth) = (small.shape(), small.shape().hidden.len());
    ensure!(shape.holds(old), "`td.net` is smaller than the shape of the first weights: {old:?}");
    let (weights, last_width) = (small.parameters(), old.hidden[depth - 1]);
    let old_layers: Vec<_> = old.layers().into_iter().zip(old.split(&weights)).collect();
    // The inputs of a dense layer come in parts, each of which may have grown.
    let pooled = |shape: &NetShape| [shape.widths(), shape.widths()].concat();
    let last = |shape: &NetShape| {
        [pooled(shape), vec![shape.hidden[shape.hidden.len() - 1], ValueNet::HAND_MADE.len()]]
            .concat()
    };

    for (at, (name, [inputs, outputs])) in shape.layers().into_iter().enumerate() {
        let layer = parameters.split_off_mut(..inputs * outputs).unwrap_or_default();
        let rows = layer.chunks_mut(outputs.max(1));
        let Some(&((_, [old_inputs, old_outputs]), values)) =
            old_layers.iter().find(|((own, _), _)| *own == name)
        else {
            // A further hidden layer passes the old units on.
            for (input, row) in rows.enumerate() {
                row.iter_mut()
                    .take(last_width)
                    .enumerate()
                    .for_each(|(at, weight)| *weight = f32::from(at == input));
            }
            continue;
        };
        let places = match name.as_str() {
            "output" | "heads" | "modes" => old_places(&last(old), &last(shape)),
            _ if at == Set::ALL.len() + 1 => old_places(&pooled(old), &pooled(shape)),
            _ => old_places(&[old_inputs], &[inputs]),
        };
        for (row, place) in rows.zip(places) {
            match place {
                Some(place) => row[..old_outputs]
                    .copy_from_slice(&values[place * old_outputs..][..old_outputs]),
                None => row[..old_outputs].fill(0.0),
            }
            // The last head stood for all earlier stages.
            if name == "heads" && old_outputs > 0 {
                (old_outputs..outputs).for_each(|at| row[at] = row[at - 2]);
            }
        }
    }
    Ok(())
}

/// For each place in parts of the `new` lengths, laid end to end, its place among those of the `old`.
fn old_places(old: &[usize], new: &[usize]) -> Vec<Option<usize>> {
    let (mut places, mut start) = (Vec::new(), 0);
    for (&old, &new) in old.iter().zip(new) {
        places.extend((0..new).map(|at| (at < old).then_some(start + at)));
        start += old;
    }
    places
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use spider_gym_env::Suits;

    use super::*;
    use crate::td::net::initial_parameters;
    use crate::td::probe::Probe;

    #[test]
    fn a_grown_net_gives_the_same_outputs_and_none_can_shrink() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let middle = NetShape { ranks: 32, hidden: vec![32, 32], heads: 3, ..NetShape::default() };
        let large = NetShape {
            columns: 96,
            ranks: 64,
            suits: 32,
            chains: true,
            hidden: vec![64, 64, 32],
            heads: 11,
            modes: true,
        };
        let guide = ValueNet::shipped().guide(Suits::Four);
        for shape in [NetShape::default(), middle.clone(), large.clone()] {
            let mut weights = initial_parameters(&shape, &mut rng);
            weights.iter_mut().for_each(|weight| *weight += rng.random_range(-0.05..0.05));
            let small = ValueNet::new(guide, &shape, weights).unwrap();
            let mut parameters = initial_parameters(&large, &mut rng);
            grow(&small, &large, &mut parameters).unwrap();
            let grown = ValueNet::new(guide, &large, parameters).unwrap();
            let [before, after] =
                [&small, &grown].map(|net| Probe::of(net, Suits::Four, 2, |value| value).outputs);
            assert!(before.len() > 50 && before == after, "{shape:?}");
            assert!(grow(&grown, &middle, &mut initial_parameters(&middle, &mut rng)).is_err());
        }
    }
}
