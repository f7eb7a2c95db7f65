//! Advice as lines of text, and a dialogue that follows the game on.

use std::io::{self, Write};

use anyhow::Result;
use spider_gym_agents::{Bot, Prospect};
use spider_gym_env::{Status, View};

use super::inspect::columns;
use super::plain::{read_line, say};
use crate::core::consultation::{Consultation, Report};
use crate::core::selection::Handling;
use crate::core::words;

const HELP: &str = "Type the number of the plan that you played (Enter for 1), or a move such as 4>8 or deal, or undo or quit.";

/// Prints the table and the best plans. With `follow`, it then asks what was played and which
/// cards turned, until the game or the input ends.
pub fn advise(view: View, bot: &Bot, seed: u64, most: usize, follow: bool) -> Result<()> {
    let (mut consultation, mut out) = (Consultation::new(view, bot, seed, most)?, io::stdout());
    say(&mut out, described(&consultation))?;
    while follow
        && (consultation.now.pending.is_some() || consultation.now.view.status() == Status::Playing)
    {
        let is_asking = consultation.now.pending.is_some();
        say(&mut out, [if is_asking { consultation.prompt() } else { HELP.to_owned() }])?;
        out.flush()?;
        let Some(line) = read_line(&mut io::stdin().lock())? else { break };
        let report = match (&line.to_lowercase()[..], line.parse::<usize>()) {
            ("quit" | "exit", _) => break,
            ("undo", _) => Report::Back,
            _ if is_asking => Report::Reveal { cards: line },
            ("", _) => Report::Follow { plan: 0 },
            (_, Ok(number)) => Report::Follow { plan: number.wrapping_sub(1) },
            _ => Report::Handle(Handling::Move { text: line }),
        };
        match consultation.hear(report) {
            Ok(()) if consultation.now.pending.is_none() => {
                say(&mut out, described(&consultation))?
            }
            Ok(()) => {}
            Err(cause) => say(&mut out, [format!("Refused: {cause}")])?,
        }
    }
    Ok(())
}

fn described(consultation: &Consultation) -> Vec<String> {
    let (view, plans) = (&consultation.now.view, &consultation.now.plans);
    let mut lines = columns(view);
    lines.push(format!(
        "{}, {} left, {} done",
        words::count(view.suits().count(), "suit"),
        words::count(view.deals_left(), "deal"),
        words::count(view.runs(), "run")
    ));
    let runs: Vec<_> = words::runs(view).map(|suit| suit.symbol().to_string()).collect();
    lines.extend((!runs.is_empty()).then(|| format!("runs: {}", runs.join(" "))));
    for ((number, Prospect { plan, chance, .. }), summary) in
        (1..).zip(plans).zip(words::summaries(plans, view))
    {
        lines.push(format!("Plan {number}, {:.1}% to win: {summary}.", 100.0 * chance));
        let steps = plan.iter().zip(words::steps(plan, *view));
        lines.extend(steps.map(|(chosen, words)| format!("  {:9}{words}", chosen.to_string())));
    }
    lines.extend(if plans.is_empty() {
        Some(consultation.prompt())
    } else {
        consultation.whose_chances()
    });
    lines
}
