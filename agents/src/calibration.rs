//! Turns a bot's raw estimate into its own chance of winning. A net learns how often its quick
//! self-play wins, and each bot plays better or worse than that.
//!
//! A shift in log-odds is enough: logistic regressions of results on estimates, over every choice of
//! games on validation deals, have slopes near 1. The shifts here are their intercepts.

use spider_gym_env::View;

use crate::hand_made::mode_index;

/// `heuristic`, by the shipped net, with one, two and four suits.
const HEURISTIC: [f64; 3] = [-0.22, -0.28, -0.44];

/// The chance whose log-odds are greater by `edge`.
pub fn shifted(chance: f64, edge: f64) -> f64 {
    let gain = libm::exp(edge);
    gain * chance / (1.0 + (gain - 1.0) * chance)
}

/// It plays the endgame as well as the net does, and falls behind before that.
pub fn heuristic(view: &View) -> f64 {
    HEURISTIC[mode_index(view.suits())] * view.deals_left().min(2) as f64 / 2.0
}

/// Its rollouts play far more hastily than it does, at any effort.
pub fn search(effort: f64) -> f64 {
    0.9 * libm::pow(effort, 0.05)
}

/// A curve through the intercepts at efforts 0.001, 0.01, 0.1 and 1, which are 0, 0.3, 0.5 and 0.6.
pub fn neural(effort: f64) -> f64 {
    0.8 - 0.2 * libm::pow(effort.max(0.001), -0.2)
}
