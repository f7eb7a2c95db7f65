//! Your own agent, with the whole command line:
//! `cargo run --release --example my_agent -- eval --agent mine --agent greedy`

use std::process::ExitCode;

use spider_gym::agents::{Agent, Choice, Registry};
use spider_gym::env::{Move, View};

/// Moves whole sequences onto other cards, highest first, and deals when it can't.
struct Mine;

impl Agent for Mine {
    fn choose(&mut self, view: &View) -> Choice {
        let tableau = view.tableau();
        let appeal = |candidate: &Move| match *candidate {
            Move::Deal => 1,
            Move::Shift { from, to, count } => {
                let is_whole = tableau.column(from.into()).sequence().len() == usize::from(count);
                let onto = tableau.column(to.into()).top();
                onto.filter(|_| is_whole).map_or(0, |card| card.rank())
            }
        };
        view.legal_moves().filter(|candidate| appeal(candidate) > 0).max_by_key(appeal).into()
    }
}

fn main() -> ExitCode {
    spider_gym::run(&Registry::standard().with("mine", |_seed| Mine))
}
