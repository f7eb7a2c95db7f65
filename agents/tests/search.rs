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
    assert_eq!(digests, [1541207411840074812, 14650334954132863778]);
}

/// Plays some deals in lock step, and gives their moves and the result.
fn side_by_side(
    value: &mut impl ValueFunction,
    threads: usize,
) -> (Vec<Vec<Move>>, Result<(), ValueError>) {
    let bot = Bot::searching("mine", 0.01, |_| SharedValue);
    let mut jobs: Vec<_> =
        (0..5).map(|number| (dealt(1_000_000 + number, Suits::One), Vec::new())).collect();
    let result =
        in_lock_step(value, &mut jobs, threads, |(game, moves)| *moves = play_out(&bot, game));
    (jobs.into_iter().map(|job| job.1).collect(), result)
}

/// The shipped net, which notes the views of each call and fails after so many.
struct Noting(NetValue, Vec<Vec<u64>>, usize);

impl ValueFunction for Noting {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        self.1.push(positions.iter().map(|candidates| candidates.view().fingerprint()).collect());
        if self.1.len() > self.2 { Err("out of memory".into()) } else { self.0.evaluate(positions) }
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }
}

#[test]
fn games_in_lock_step_share_calls_and_go_as_they_would_alone() {
    let noting = |calls| Noting(NetValue::shipped(Suits::One), Vec::new(), calls);
    let [(games, calls), threaded] = [1, 3].map(|threads| {
        let mut value = noting(usize::MAX);
        (side_by_side(&mut value, threads).0, value.1)
    });
    assert!((&games, &calls) == (&threaded.0, &threaded.1) && calls[0].len() == 5);
    let alone = Bot::searching("mine", 0.01, move |_| noting(usize::MAX));
    assert_eq!(play_out(&alone, &mut dealt(1_000_004, Suits::One)), games[4]);

    let (cut, failure) = side_by_side(&mut noting(calls.len() - 1), 2);
    assert_eq!(failure.unwrap_err().to_string(), "out of memory");
    let finished = cut.iter().zip(&games).filter(|(cut, whole)| cut == whole).count();
    assert!((1..5).contains(&finished));
    assert!(
        Search::new(SharedValue, Suits::One, 0.1, 0).rank(dealt(1, Suits::One).view()).is_err()
    );
}

#[test]
fn an_analysis_tells_what_the_search_chose_and_why() {
    let mut game = dealt(1_000_000, Suits::Four);
    game.play(Move::Deal).unwrap();
    let search = || Search::new(NetValue::shipped(Suits::Four), Suits::Four, 1.0, 0);
    let (plans, ranked) =
        (search().analyse(game.view()).unwrap(), search().rank(game.view()).unwrap());
    assert!(
        plans
            .iter()
            .map(|plan| (&plan.candidate.moves, plan.chance))
            .eq(ranked.iter().map(|plan| (&plan.plan, plan.chance)))
    );
    let best = &plans[0];
    assert!(best.rollouts > 5 && (best.rollout_mean.unwrap() - best.estimate.chance()).abs() < 0.1);
    assert!(plans.iter().all(|plan| plan.rollouts <= best.rollouts));
    assert!(named("greedy").agent(game.view(), 0).analyse(game.view()).is_err());
}

/// Any first plan leaves much the same chance. A loss that stretches gaps makes a net think otherwise.
#[test]
fn the_shipped_net_takes_no_first_plan_for_fatal() {
    for suits in Suits::ALL {
        let first = |deal| PlanSettings::default().candidates_in(dealt(deal, suits).view());
        let gap = |deal| {
            let estimates = NetValue::shipped(suits).estimates(&[first(deal)]);
            let advantages = || estimates.iter().map(|own| own.advantage);
            advantages().fold(f64::MIN, f64::max) - advantages().fold(f64::MAX, f64::min)
        };
        let widest = (1_000_000..1_000_300).map(gap).fold(0.0, f64::max);
        assert!(widest < 1.0, "{suits:?}: {widest}");
    }
}
