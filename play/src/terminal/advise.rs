//! Advice as lines of text, and a dialogue that follows the game on.

use std::io;

use anyhow::{Context, Result};
use itertools::Itertools;
use spider_gym_agents::{Bot, Prospect};
use spider_gym_env::{COLUMNS, Status, View};

use super::inspect::columns;
use super::plain::{read_line, say};
use crate::core::command::Command;
use crate::core::consultation::{Consultation, Log, card_in};
use crate::core::words::{self, count};

const HELP: &str = "Type the number of the plan that you played (Enter for 1), or a move such as 4>8 or deal, or undo or quit. \
                    To correct a card, type its column, the wrong card and the right one, as in fix 4 9h 9d.";

/// Prints the table and the best plans. With `follow`, it then asks what was played and which
/// cards turned, until the game or the input ends.
pub fn advise(view: View, bot: &Bot, seed: u64, most: usize, follow: bool) -> Result<()> {
    let log = Log::new(view, None, "", bot);
    let (mut consultation, out) = (Consultation::new(log, bot, seed, most)?, &mut io::stdout());
    say(out, described(&consultation))?;
    // A move that waits for its cards has yet to change the view.
    while follow && consultation.now.view.status() == Status::Playing {
        let is_asking = consultation.now.pending.is_some();
        say(out, [if is_asking { consultation.prompt() } else { HELP.to_owned() }])?;
        let Some(line) = read_line(&mut io::stdin().lock())? else { break };
        let lower = line.to_lowercase();
        let heard = match (&lower.split_whitespace().collect_vec()[..], line.parse::<usize>()) {
            (["quit" | "exit"], _) => break,
            (["undo"], _) => consultation.hear(Command::Back),
            (&["fix", column, wrong, right], _) => fix(&mut consultation, column, wrong, right),
            _ if is_asking => consultation.hear(Command::Reveal { cards: line }),
            ([], _) => consultation.hear(Command::Follow { plan: 0 }),
            (_, Ok(number)) => consultation.hear(Command::Follow { plan: number.wrapping_sub(1) }),
            _ => consultation.hear(Command::Move { text: line }),
        };
        match heard {
            Ok(()) if consultation.now.pending.is_some() => {}
            Ok(()) => say(out, described(&consultation))?,
            Err(cause) => say(out, [format!("Refused: {cause:#}")])?,
        }
    }
    Ok(())
}

/// Of two such cards in the column, it takes the last.
fn fix(consultation: &mut Consultation, column: &str, wrong: &str, right: &str) -> Result<()> {
    let number = column.parse().ok().filter(|number| (1..=COLUMNS).contains(number));
    let number: usize = number.context("columns run from 1 to 10")?;
    let (wrong, column) = (card_in(&consultation.now.view, wrong)?, number - 1);
    let depth = consultation.now.face_up(column).iter().rev().position(|&card| card == wrong);
    let count = Some(1 + depth.with_context(|| format!("column {number} shows no {wrong}"))?);
    let commands = [
        Command::Correct,
        Command::Touch { column, count },
        Command::Reveal { cards: right.into() },
    ];
    let heard = commands.into_iter().try_for_each(|command| consultation.hear(command));
    consultation.hear(Command::Deselect).and(heard)
}

fn described(consultation: &Consultation) -> Vec<String> {
    let (view, plans) = (&consultation.now.view, &consultation.now.plans);
    let (suits, deals) = (count(view.suits().count(), "suit"), count(view.deals_left(), "deal"));
    let mut lines = columns(view);
    lines.push(format!("{suits}, {deals} left, {} done", count(view.runs(), "run")));
    if view.runs() > 0 {
        lines.push(format!("runs: {}", words::runs(view).map(|suit| suit.symbol()).join(" ")));
    }
    for (at, summary) in words::summaries(plans, view).into_iter().enumerate() {
        let Prospect { plan, chance, .. } = &plans[at];
        lines.push(format!("Plan {}, {:.1}% to win: {summary}.", at + 1, 100.0 * chance));
        let steps = plan.iter().zip(words::steps(plan, *view));
        lines.extend(steps.map(|(chosen, words)| format!("  {:9}{words}", chosen.to_string())));
    }
    let verdict = plans.is_empty().then(|| consultation.prompt());
    lines.extend(verdict.or_else(|| consultation.whose_chances()));
    lines
}
