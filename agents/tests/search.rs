//! The search, with value functions of a user's own.

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use common::*;
use spider_gym_agents::*;
use spider_gym_env::*;

/// Goes by the hand-made score, times `sign`, and notes its largest batch.
#[derive(Clone, Default)]
struct ByScore {
    sign: f64,
    batch_size: usize,
    largest: Arc<AtomicUsize>,
}

impl ValueFunction for ByScore {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        self.largest.fetch_max(positions.len(), Ordering::Relaxed);
        let candidates = positions.iter().flat_map(Candidates::iter);
        Ok(candidates.map(|candidate| Estimate::new(0.0, self.sign * candidate.score)).collect())
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }
}

#[test]
fn a_value_function_decides_how_well_the_search_plays() {
    let runs = |sign| {
        let bot = Bot::searching("mine", 0.001, move |_| ByScore { sign, ..ByScore::default() });
        let games = (0..10).map(|number| dealt(1_000_000 + number, Suits::Two));
        games.fold(0, |runs, mut game| {
            play_out(&bot, &mut game);
            runs + game.view().runs()
        })
    };
    let (sensible, perverse) = (runs(1.0), runs(-1.0));
    assert!(sensible > perverse + 20, "{sensible}, {perverse}");
}

#[test]
fn rollouts_advance_in_lock_step_to_fill_a_batch() {
    let mut game = dealt(1_000_000, Suits::Two);
    game.play(Move::Deal).unwrap();
    let [alone, together] = [1, 4].map(|batch_size| {
        let value = ByScore { sign: 0.01, batch_size, ..ByScore::default() };
        let ranked = Search::new(value.clone(), Suits::Two, 0.3, 0).rank(game.view()).unwrap();
        assert_eq!(value.largest.load(Ordering::Relaxed), batch_size);
        ranked
    });
    assert_eq!(alone, together);
}

struct Faulty(fn(usize) -> Result<Vec<Estimate>, ValueError>);

impl ValueFunction for Faulty {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        self.0(positions.iter().map(Candidates::len).sum())
    }
}

#[test]
fn a_value_function_s_fault_is_an_error_that_names_it() {
    let faults = [
        (Faulty(|_| Err("out of memory".into())), "out of memory"),
        (Faulty(|_| Ok(Vec::new())), "it gave 0 estimate(s) for"),
        (Faulty(|count| Ok(vec![Estimate::from_chance(f64::NAN); count])), "not a finite number"),
    ];
    for (value, cause) in faults {
        let ranked = Search::new(value, Suits::One, 0.1, 0).rank(dealt(1, Suits::One).view());
        assert!(ranked.unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!((Estimate::from_chance(0.3).chance() - 0.3).abs() < 1e-12);
    assert!(Estimate::from_chance(1.0).value.is_finite());
}

/// Covers the rollouts and the race, which the games in `agents.rs` hardly reach. If a change was
/// meant to alter play, measure it with `eval`, and then update these.
#[test]
fn the_searching_bots_games_and_estimates_are_pinned_where_rollouts_decide() {
    let digests = ["search:effort=0.3", "neural:effort=0.3"].map(|name| {
        let (mut digest, mut is_swayed) = (0u64, false);
        for suits in Suits::ALL {
            let mut game = dealt(1_000_003, suits);
            let [mut agent, mut reseeded] = [0, 1].map(|seed| named(name).agent(game.view(), seed));
            while let Choice::Play(chosen) = agent.choose(game.view()) {
                // The seed sways nothing but rollouts.
                is_swayed = is_swayed || reseeded.choose(game.view()) != Choice::Play(chosen);
                for prospect in agent.prospects() {
                    digest = digest.rotate_left(7) ^ (1e6 * prospect.chance) as u64;
                }
                game.play(chosen).unwrap();
                digest ^= game.view().fingerprint();
            }
        }
        assert!(is_swayed, "{name}");
        digest
    });
    assert_eq!(digests, [611025491900184407, 8603471880603566972]);
}
