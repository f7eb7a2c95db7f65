//! Short searches by perturbed weights. The tree keeps only what its score likes, so a slightly
//! different score finds good plans that more patience would not.

use std::iter;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use super::Planner;
use super::macros::MacroMove;
use super::picking::{Breadth, Limits, Packed, Perturbation, PlanEnd};
use super::tree::ROOT;
use crate::hand_made::{Flat, Terms};

impl Planner {
    /// The paths of their best candidates. The noise depends only on the view.
    pub(super) fn perturbed_paths(
        &mut self,
        view: &View,
        Limits { patience, breadth }: Limits,
        lead: &[MacroMove],
    ) -> Vec<Vec<MacroMove>> {
        let mut rng = ChaCha8Rng::seed_from_u64(view.fingerprint());
        let each @ Perturbation { candidates, turns, .. } = breadth.perturbation;
        let few = Breadth { candidates, turns, ..Breadth::FAVOURITE };
        let paths = |nth: usize| {
            // Free splits reach more positions, but use up the patience sooner.
            let free = breadth.free_splits(nth % 2 == 1);
            self.search(view, patience.times(each.patience), lead, free, |terms| {
                perturbed(terms, each, &mut rng)
            });
            self.best_candidates(view, few).into_iter().map(|candidate| candidate.path)
        };
        (0..breadth.perturbations).flat_map(paths).collect()
    }

    /// Adds the candidates along the paths to the last search's, and the best that it finds from there.
    /// Its own weights must score them, since the net takes that score as an input.
    pub(super) fn adopt(
        &mut self,
        view: &View,
        limits: Limits,
        paths: &[Vec<MacroMove>],
        packed: &mut Vec<Packed>,
    ) {
        let ends: Vec<_> = paths.iter().map(|path| self.tree.retrace(ROOT, path)).collect();
        let mut found: Vec<_> = ends.into_iter().map(|id| self.pack(view, id)).collect();
        // A candidate that shows no card and makes no run may be a step back, and plans could then cycle.
        found.retain(|candidate| candidate.end != PlanEnd::Replan || candidate.beyond.runs > 0);
        found.retain(|candidate| self.tree.meets_goal(&candidate.beyond));
        self.tree.grow(limits.patience.times(limits.breadth.perturbation.further_patience).usual);
        for candidate in found.into_iter().chain(self.best_candidates(view, limits.breadth)) {
            match packed.iter_mut().find(|known| known.key() == candidate.key()) {
                Some(known) if known.beyond.score < candidate.beyond.score => *known = candidate,
                Some(_) => {}
                None => packed.push(candidate),
            }
        }
    }
}

fn perturbed(terms: Terms, each: Perturbation, rng: &mut impl Rng) -> Terms {
    let mut noise = [0i8; Terms::COUNT];
    rng.fill(&mut noise[..]);
    let shifted = |(term, noise): (i16, i8)| {
        let most = i32::from(term).abs() * i32::from(each.noise_percent) / 100
            + i32::from(each.least_noise);
        term.saturating_add((most * i32::from(noise) / 128) as i16)
    };
    Terms::from_numbers(&mut iter::zip(terms.numbers(), noise).map(shifted))
}
