//! Measures what each choice of a game cost, knowing only what its player knew.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use smart_default::SmartDefault;
use spider_gym_env::{Game, IllegalMove, Move, Status, View};

use crate::hand_made::Weights;
use crate::planner::{Breadth, Limits, Patience, Plan, view_after_moves};
use crate::search::{Config, Horizon, Lookahead, Rollouts, Search, Step};
use crate::value::HandMade;

/// The normal quantile for a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
const LIMITS: Limits =
    Limits { patience: Patience { usual: 30, last_resort: 100 }, breadth: Breadth::FAVOURITE };

/// Compares a game's choices with those of `search`, by paired rollouts over resampled hidden
/// cards. A choice is all the moves from one sight of a new card to the next.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[non_exhaustive]
pub struct Autopsy {
    /// The pairs of rollouts for each choice, at least 2.
    #[default(400)]
    pub samples: usize,
    /// Seeds the samples.
    pub seed: u64,
}

/// What one choice gave up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Regret {
    /// How many moves were played before the first in which `search` differs.
    pub at: usize,
    /// The moves played from there, until a card was seen.
    pub played: Vec<Move>,
    /// Whether the game ended there without a win.
    pub gave_up: bool,
    /// What `search` would have played.
    pub rival: Vec<Move>,
    /// The chances of winning after `played`, and after `rival`.
    pub chances: [f64; 2],
    /// The second less the first. It is negative where the player chose better.
    pub cost: f64,
    /// A 95% interval for the cost.
    pub interval: [f64; 2],
}

struct Decision<'a> {
    at: usize,
    view: View,
    played: &'a [Move],
    gave_up: bool,
}

impl Autopsy {
    /// The choices in which `search` has another plan, the costliest first, found on rayon's threads.
    /// `gave_up` says that the game ended without a win, and was not just left unfinished.
    pub fn examine(
        &self,
        start: &Game,
        moves: &[Move],
        gave_up: bool,
    ) -> Result<Vec<Regret>, IllegalMove> {
        let decisions = decisions(start.clone(), moves, gave_up)?;
        let mut regrets: Vec<_> =
            decisions.par_iter().flat_map(|decision| self.regret(decision)).collect();
        regrets.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        Ok(regrets)
    }

    fn regret(&self, &Decision { at, ref view, played, gave_up }: &Decision<'_>) -> Option<Regret> {
        // The rival is found on other samples than it is measured on, or its luck would count.
        let weights = Weights::shipped(view.suits());
        let seed = self.seed ^ view.fingerprint();
        let mut search = Search::with(HandMade, weights, &Config::ROLLOUTS_TO_THE_DEAL, 1.0, seed);
        let (rival, has_hope) = complete(&mut search, view, &[]);
        let (completed, _) =
            if gave_up { Default::default() } else { complete(&mut search, view, played) };
        if !has_hope || !gave_up && ending(view, &completed) == ending(view, &rival) {
            return None;
        }
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(view.fingerprint());
        let horizon = Horizon { deals_left: view.deals_left().saturating_sub(1), turns: None };
        let mut lookahead = Lookahead::new(weights, HandMade);
        let mut rollouts = Rollouts::new(&mut lookahead, LIMITS, horizon);
        let (theirs, ours) = (Step::unjudged(rival.clone()), Step::unjudged(completed));
        let firsts = if gave_up { vec![&theirs] } else { vec![&theirs, &ours] };
        let pair = |_| {
            let chances = rollouts.play(&view.determinize(&mut rng), &firsts).ok()?;
            Some([chances.get(1).copied().unwrap_or(0.0), chances[0]])
        };
        let pairs: Vec<_> = (0..self.samples.max(2)).map(pair).collect::<Option<_>>()?;

        let count = pairs.len() as f64;
        let chances = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
        let cost = chances[1] - chances[0];
        let errors = pairs.iter().map(|[ours, theirs]| theirs - ours - cost);
        let scatter: f64 = errors.map(|error| error * error).sum();
        // Wins and losses may all agree by chance. As in Agresti and Min's interval, half a pair
        // each way keeps that from looking certain.
        let caution = if horizon.deals_left == 0 && view.unseen_count() > 0 { 1.0 } else { 0.0 };
        let reach = Z * ((scatter + caution) / (count - 1.0) / count).sqrt();
        let interval = [cost - reach, cost + reach].map(|bound| bound.clamp(-1.0, 1.0));
        let shared = played.iter().zip(&rival).take_while(|(ours, theirs)| ours == theirs).count();
        let (played, rival) = (played[shared..].to_vec(), rival[shared..].to_vec());
        Some(Regret { at: at + shared, played, gave_up, rival, chances, cost, interval })
    }
}

/// Lets `search` go on from some moves until a card is seen. Says too whether it got so far, or won.
fn complete(search: &mut Search<HandMade>, view: &View, moves: &[Move]) -> (Plan, bool) {
    // Any world will do, since play stops at its first card.
    let mut world = view.determinize(&mut ChaCha8Rng::seed_from_u64(0));
    let (mut plan, mut more) = (Vec::new(), Some(moves.to_vec()));
    while let Some(moves) = more.filter(|moves| moves.iter().all(|&next| world.play(next).is_ok()))
    {
        plan.extend(moves);
        if world.view().unseen_count() < view.unseen_count() || world.view().status() == Status::Won
        {
            return (plan, true);
        }
        more = search.rank(world.view()).into_iter().flatten().next().map(|best| best.plan);
    }
    (plan, false)
}

/// Cuts a game after each move that shows a card.
fn decisions(
    mut game: Game,
    moves: &[Move],
    gave_up: bool,
) -> Result<Vec<Decision<'_>>, IllegalMove> {
    let (mut decisions, mut at, mut view) = (Vec::new(), 0, *game.view());
    for (end, &played) in (1..).zip(moves) {
        game.play(played)?;
        if game.view().unseen_count() < view.unseen_count() {
            decisions.push(Decision { at, view, played: &moves[at..end], gave_up: false });
            (at, view) = (end, *game.view());
        }
    }
    if view.status() == Status::Playing && (gave_up || at < moves.len()) {
        let gave_up = gave_up && game.view().status() != Status::Won;
        decisions.push(Decision { at, view, played: &moves[at..], gave_up });
    }
    Ok(decisions)
}

/// The fingerprint of the table after a plan, and whether it deals.
fn ending(view: &View, plan: &[Move]) -> (u64, bool) {
    (view_after_moves(view, plan).tableau().fingerprint(), plan.last() == Some(&Move::Deal))
}
