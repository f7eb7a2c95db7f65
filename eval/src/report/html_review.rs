//! The reviewed games of a report's page: a chart of each, and its costliest choices on the table.

use maud::{Markup, html};
use spider_gym_env::{Card, DealId, Suit, View};

use super::builder::{Entrant, Game, REVIEWS_KEPT};
use super::html::fragment;
use crate::{GameReview, Outcome, Review, ReviewedChoice};

const CHOICES_SHOWN: usize = 3;
/// The size of a chart's plot, in its own units.
const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 120.0;

impl GameReview<'_> {
    /// The same as HTML, for a place in another page.
    pub fn html(&self) -> String {
        fragment(reviewed(self.review, (self.record.deal.id(), self.outcome), "", true))
    }
}

pub fn deal_name(deal: Option<DealId>) -> String {
    deal.map_or("a position".to_owned(), |id| id.to_string())
}

impl Game {
    /// The shell command that shows it.
    pub fn command(&self) -> String {
        let Some((path, number)) = &self.source else { return String::new() };
        let path = path.to_string_lossy();
        let dot = if path.starts_with('-') { "./" } else { "" };
        let quoted = shlex::try_quote(&path).unwrap_or_default();
        format!("spider replay {dot}{quoted} --game {number}")
    }
}

pub fn reviews(entrants: &[Entrant<'_>]) -> Markup {
    html! {
        @for entrant in entrants {
            @let games: Vec<_> = entrant.games.values().filter_map(|game| Some((game, game.review.as_ref()?))).collect();
            @if !games.is_empty() {
                h3 { "The games of " (entrant.name) }
                @for (at, (game, review)) in games.into_iter().enumerate() { (reviewed(review, (game.deal, game.outcome), &game.command(), at == 0)) }
                @if entrant.games.len() > REVIEWS_KEPT {
                    p { "These are " (REVIEWS_KEPT) " of " (entrant.games.len()) "." }
                }
            }
        }
    }
}

/// `command` is the one that shows the game, or is empty.
fn reviewed(
    review: &Review,
    (deal, outcome): (Option<DealId>, Outcome),
    command: &str,
    is_open: bool,
) -> Markup {
    let shown: Vec<_> = review.costliest().into_iter().take(CHOICES_SHOWN).collect();
    html! {
        details open[is_open] {
            summary {
                "Deal " (deal_name(deal)) ": " span.won[outcome == Outcome::Won] { (outcome) }
                (format!(", luck {:+.0}, error {:.0}", 100.0 * review.luck.total, 100.0 * review.error()))
            }
            (chart(&review.chances, &shown))
            div.choices { @for choice in shown { (costly(choice, command)) } }
        }
    }
}

fn chart(chances: &[f64], marked: &[&ReviewedChoice]) -> Markup {
    let last = chances.len() - 1;
    let x = |moves: usize| WIDTH * moves as f64 / last.max(1) as f64;
    let y = |chance: f64| HEIGHT * (1.0 - chance);
    let steps = chances.windows(2).zip(1..).filter(|(pair, _)| pair[0] != pair[1]);
    let steps: String =
        steps.map(|(pair, at)| format!("H{:.1}V{:.1}", x(at), y(pair[1]))).collect();
    let line = format!("M0 {:.1}{steps}H{WIDTH}", y(chances[0]));
    html! {
        svg.chart viewBox=(format!("-40 -10 {} {}", WIDTH + 50.0, HEIGHT + 32.0)) role="img" {
            title { "The chance of winning, move by move" }
            path.area d=(format!("{line}V{HEIGHT}H0Z")) {}
            @for percent in [0, 50, 100] {
                @let level = y(f64::from(percent) / 100.0);
                path.grid d=(format!("M0 {level}H{WIDTH}")) {}
                text x="-6" y=(level + 4.0) text-anchor="end" { (percent) "%" }
            }
            path.line d=(line) {}
            @for choice in marked {
                path.error d=(format!("M{:.1} {:.1}V{:.1}", x(choice.at + 1), y(choice.rival_chance), y(choice.chance))) {}
                circle cx=(format!("{:.1}", x(choice.at + 1))) cy=(format!("{:.1}", y(choice.chance))) r="4" {
                    title { (choice.heading()) }
                }
            }
            text x="0" y=(HEIGHT + 18.0) { "move 0" }
            text x=(WIDTH) y=(HEIGHT + 18.0) text-anchor="end" { (last) }
        }
    }
}

fn costly(choice: &ReviewedChoice, command: &str) -> Markup {
    html! {
        section {
            h4 { (choice.heading()) }
            (tableau(&choice.view))
            @for [lead, words, moves] in choice.both_plans() { p { b { (lead) } ", " (words) br; small { (moves) } } }
            @if !command.is_empty() { code { (command) " --move " (choice.at + 1) } }
        }
    }
}

fn tableau(view: &View) -> Markup {
    let is_red = |card: Card| matches!(card.suit(), Suit::Hearts | Suit::Diamonds);
    html! {
        div.tableau {
            @for (column, number) in view.tableau().columns().zip(1..) {
                div {
                    b { (number) }
                    @for _ in 0..column.face_down() { i {} }
                    @for &card in column.face_up() {
                        span.red[is_red(card)] { (format!("{card:#}")) }
                    }
                }
            }
        }
        small { (view.deals_left()) " deal(s) left, " (view.runs()) " run(s) complete" }
    }
}
