//! Short searches by perturbed weights. The tree keeps only what its score likes, so a slightly
//! different score finds good plans that more patience would not.

use std::iter;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::View;

use super::Planner;
use super::lines::{Breadth, Limits, Line, PlanEnd};
use super::plays::{Play, Splits};
use super::tree::ROOT;
use crate::hand_made::{Flat, Terms};

/// Each has this share of the main search's patience, and gives so many lines.
const PATIENCE: f64 = 0.1;
const BREADTH: Breadth = Breadth { candidates: 8, turns: 4, ..Breadth::FAVOURITE };
/// With this share of its patience, the main search goes on from what they found.
const FURTHER_PATIENCE: f64 = 0.3;
/// A term moves by at most this percentage of itself, and this much more.
const NOISE_PERCENT: i32 = 55;
const LEAST_NOISE: i32 = 24;

impl Planner {
    /// The routes of their best lines. The noise depends only on the view.
    pub(super) fn perturbed_routes(
        &mut self,
        view: &View,
        Limits { patience, breadth }: Limits,
        lead: &[Play],
    ) -> Vec<Vec<Play>> {
        let mut rng = ChaCha8Rng::seed_from_u64(view.fingerprint());
        let routes = |nth: usize| {
            self.search_by(view, patience.times(PATIENCE), lead, |tree, terms, goal| {
                tree.plant(view, perturbed(terms, &mut rng), goal);
                // Free splits reach more positions, but use up the patience sooner.
                if breadth.free_splits && nth % 2 == 1 {
                    tree.splits = Splits::Any;
                }
            });
            self.best_lines(view, BREADTH).into_iter().map(|line| line.route)
        };
        (0..breadth.perturbations).flat_map(routes).collect()
    }

    /// Adds to the last search's lines those along the routes, which its own weights score, and
    /// the best that it finds from there.
    pub(super) fn adopt(
        &mut self,
        view: &View,
        limits: Limits,
        routes: &[Vec<Play>],
        lines: &mut Vec<Line>,
    ) {
        let ends: Vec<_> = routes.iter().map(|route| self.tree.retrace(ROOT, route)).collect();
        let mut found: Vec<_> = ends.into_iter().map(|id| self.line(view, id)).collect();
        // A line that shows no card and makes no run may be a step back, and plans could then cycle.
        found.retain(|line| line.end != PlanEnd::Replan || line.beyond.runs > 0);
        found.retain(|line| self.tree.meets_goal(&line.beyond));
        self.tree.grow(limits.patience.times(FURTHER_PATIENCE).usual);
        for line in found.into_iter().chain(self.best_lines(view, limits.breadth)) {
            match lines.iter_mut().find(|known| known.key() == line.key()) {
                Some(known) if known.beyond.score < line.beyond.score => *known = line,
                Some(_) => {}
                None => lines.push(line),
            }
        }
    }
}

fn perturbed(terms: Terms, rng: &mut impl Rng) -> Terms {
    let mut noise = [0i8; Terms::COUNT];
    rng.fill(&mut noise[..]);
    let shifted = |(term, noise): (i16, i8)| {
        let most = i32::from(term).abs() * NOISE_PERCENT / 100 + LEAST_NOISE;
        term.saturating_add((most * i32::from(noise) / 128) as i16)
    };
    Terms::from_numbers(&mut iter::zip(terms.numbers(), noise).map(shifted))
}
