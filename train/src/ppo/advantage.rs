//! Generalised advantage estimation.

/// What followed one step of one game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// The game went on.
    Step,
    /// The game was over, so nothing more could be earned.
    End,
    /// The game was cut short in a position of this value. The next step is another game's.
    Cut(f32),
}

#[derive(Clone, Copy)]
pub struct Transition {
    pub value: f32,
    pub reward: f32,
    pub next: Next,
}

/// The advantages of consecutive steps of a batch, after which its games have `last_values`.
pub fn advantages(
    steps: &[Vec<Transition>],
    last_values: &[f32],
    discount: f32,
    lambda: f32,
) -> Vec<Vec<f32>> {
    // Each game's next value and next advantage.
    let mut ahead: Vec<_> = last_values.iter().map(|&value| (value, 0.0)).collect();
    let estimate = |(step, ahead): (&Transition, &mut (f32, f32))| {
        let (value, advantage) = match step.next {
            Next::Step => *ahead,
            Next::End => (0.0, 0.0),
            Next::Cut(value) => (value, 0.0),
        };
        *ahead = (step.value, step.reward + discount * (value + lambda * advantage) - step.value);
        ahead.1
    };
    let backwards =
        steps.iter().rev().map(|games| games.iter().zip(&mut ahead).map(estimate).collect());
    let mut all: Vec<_> = backwards.collect();
    all.reverse();
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_its_value_and_an_end_does_not() {
        let step = |next| Transition { value: 1.0, reward: 2.0, next };
        let first = vec![step(Next::Step), step(Next::End), step(Next::Cut(8.0))];
        let found = advantages(&[first, vec![step(Next::Step); 3]], &[4.0; 3], 0.5, 0.5);
        // The second step's is 2 + 4/2 − 1. Only the game that went on takes a part of it.
        assert_eq!(found, [[2.0 + 0.5 - 1.0 + 0.75, 2.0 - 1.0, 2.0 + 4.0 - 1.0], [3.0; 3]]);
    }
}
