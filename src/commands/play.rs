//! `spider play`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_env::Dealing;
use spider_gym_io::command::note;
use spider_gym_play::terminal::{Showing, plain};
use spider_gym_play::{Attempt, Controller, Deals, Origin, Session, terminal};

use super::flags::{People, Which};

/// Play the bots' deals yourself
///
/// Each game is saved as it goes. Piped, it reads one move or command a line: try `help`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider play --suits 2 --deals 1-20")]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// The bot that gives hints. Repeat it to offer others [default: heuristic]
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<String>,
    /// Go on with an unfinished game. This is the default, except for a piped --deal
    #[arg(long)]
    resume: bool,
    /// Start afresh, whatever has been played before
    #[arg(long, conflicts_with = "resume")]
    new: bool,
    #[command(flatten)]
    people: People,
}

impl Args {
    pub fn run(mut self, registry: &Registry) -> Result<()> {
        let controller = self.people.controller(registry, &self.agents)?;
        let on_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
        let Which { deal, deals, suits, laid_out, relaxed } = &self.which;
        // A script's moves are meant for the start of its deal.
        let is_fresh = self.new || deal.is_some() && !on_screen && !self.resume;
        let (all, is_random) = (controller.saved_games()?, deal.is_none() && deals.is_none());
        let saved = if is_fresh { &[] } else { &all[..] };
        let fits = |Attempt { record: game, .. }: &&Attempt| {
            is_random
                && suits.is_none_or(|suits| suits == game.suits)
                && laid_out.layout.is_none_or(|layout| layout == game.deal.layout())
                && (!relaxed || game.dealing == Dealing::Relaxed)
        };
        let last = Session::resume_last(saved.iter().filter(fits)).and_then(Result::ok);
        let (is_set, is_enough) = (deals.is_some(), last.is_some() && !on_screen);
        self.which.suits = suits.or(last.as_ref().map(|session| session.view().suits()));
        let deals = self.which.deals(Deals::random_id(), on_screen)?;
        let more = deals.starts().take_while(|_| !is_enough);
        let more = more.filter(|start| !(is_set && Controller::has_finished(start, saved)));
        let more = more.enumerate().map(|(at, start)| {
            let origin = if is_random && at == 0 { Origin::Random } else { Origin::Number };
            Controller::resume(&start, saved)
                .unwrap_or_else(|| controller.begin(&start, origin, &all))
        });
        let mut sessions = last.map(Ok).into_iter().chain(more).peekable();
        if sessions.peek().is_none() {
            note(
                "You have played all of these deals. `spider report` gives your results, and --new plays them again.",
            );
            Ok(())
        } else if on_screen {
            terminal::run(&controller, sessions, Showing::default())
        } else {
            plain::play(&controller, sessions)
        }
    }
}
