//! A report as one self-contained page. `maud` escapes every name that goes into it.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use spider_gym_io::printable;

use super::builder::{Entrant, ReportBuilder};
use super::html_review::{deal_name, reviews};
use super::sections::{Section, win_rate};
use super::text::{Cell, NAMES, mode_name};
use super::{Mode, Report, Standing};

/// More would make a page that nobody reads.
const DEALS_SHOWN: usize = 200;
const COLOURS: &str = "--green: #2e8b57; --line: #8884;";
const STYLE: &str = include_str!("report.css");

/// Each cell, with its column's heading.
type Row<'a> = Vec<(&'a str, Markup)>;

impl ReportBuilder {
    /// Its [report](Self::report), with any groups added, as a page of HTML that loads nothing from
    /// elsewhere.
    pub fn html(&self, report: &Report) -> String {
        let modes = self.modes();
        let games = |mode| {
            html! {
                @if let Some(entrants) = modes.get(&mode) { (differences(entrants)) (reviews(entrants)) }
            }
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Spider report" }
                    style { (PreEscaped(format!(":root {{ color-scheme: light dark; {COLOURS} }}\n{STYLE}"))) }
                }
                body { h1 { "Spider report" } (report.markup(games)) }
            }
        };
        page.into_string()
    }
}

impl Report {
    /// Its tables as HTML for a place in another page, such as a notebook.
    pub fn html_fragment(&self) -> String {
        fragment(self.markup(|_| html! {}))
    }

    /// `more` follows each mode's tables.
    fn markup(&self, more: impl Fn(Mode) -> Markup) -> Markup {
        let (main, further) = (self.main_sections(), self.further_sections());
        html! {
            @if let Some(note) = self.benchmark_note() { p { (note) } }
            @if let Some(judge) = &self.judge { p { "The judge is " (judge) "." } }
            @if self.results.is_empty() { p { "No games." } }
            @for standings in self.results.chunk_by(|a, b| a.mode() == b.mode()) {
                @let mode = standings[0].mode();
                h2 { "Suits: " (mode_name(mode)) }
                (table("Win rates", standings.iter().map(win_rate_row)))
                @for section in &main { (part_of(section, mode)) }
                @if let Some(note) = self.brevity_note() { p { (note) } }
                @for section in &further { (part_of(section, mode)) }
                (table("Games by runs completed", standings.iter().map(runs_row)))
                (more(mode))
            }
            @for note in self.sprt_notes() { p { (note) } }
        }
    }
}

/// Its style reaches nothing outside it.
pub fn fragment(contents: Markup) -> String {
    let style = PreEscaped(format!(".spider-report {{ {COLOURS}\n{STYLE} }}"));
    html! { style { (style) } div.spider-report { (contents) } }.into_string()
}

/// Without rows, it is nothing.
fn table<'a>(title: &str, rows: impl Iterator<Item = Row<'a>>) -> Markup {
    let rows = rows.collect_vec();
    html! {
        @if let Some(first) = rows.first() {
            h3 { (title) }
            div.scroll { table {
                thead { tr { @for (heading, _) in first { th { (heading) } } } }
                tbody { @for row in &rows { tr { @for (_, cell) in row { (cell) } } } }
            } }
        }
    }
}

fn plain(&(heading, ref text): &Cell) -> (&'static str, Markup) {
    let text = printable(text);
    (heading, html! { @if NAMES.contains(&heading) { th { (text) } } @else { td { (text) } } })
}

/// On a phone it carries its own heading, since its row is too long for one line.
fn labelled(cell @ (heading, text): &Cell) -> (&'static str, Markup) {
    match *heading {
        "second" => (heading, html! { th.rival { (printable(text)) } }),
        _ if NAMES.contains(heading) => plain(cell),
        _ => (heading, html! { td data-heading=(heading) { (printable(text)) } }),
    }
}

fn part_of((title, rows): &Section, mode: Mode) -> Markup {
    let rows = rows.iter().filter(|row| row.0 == mode);
    table(title, rows.map(|(_, cells)| cells.iter().map(labelled).collect()))
}

/// A bar takes the place of the runs, which have a table of their own.
fn win_rate_row(own: &Standing) -> Row<'static> {
    let [rate, low, high] = [own.win_rate, own.interval[0], own.interval[1]].map(|x| 100.0 * x);
    let bar = || {
        html! { td { div.bar {
            div.rate style=(format!("width:{rate:.1}%")) {}
            div.interval style=(format!("left:{low:.1}%;width:{:.1}%", high - low)) {}
        } } }
    };
    let cells = [("agent", own.agent.clone())].into_iter().chain(win_rate(own));
    let cells = cells.filter(|cell| cell.0 != "ms/game");
    cells.map(|cell| if cell.0 == "runs" { ("", bar()) } else { plain(&cell) }).collect()
}

fn runs_row(own: &Standing) -> Row<'static> {
    let heat = |count: u64| {
        html! {
            td.heat style=(format!("--share:{:.2}", count as f64 / own.games as f64)) { (count) }
        }
    };
    let counts = "0 1 2 3 4 5 6 7 8".split(' ').zip(own.games_by_runs.map(heat));
    let mean = plain(&("mean", format!("{:.2}", own.mean_runs)));
    [plain(&("agent", own.agent.clone()))].into_iter().chain(counts).chain([mean]).collect()
}

/// The deals that some won and some didn't.
fn differences(entrants: &[Entrant<'_>]) -> Markup {
    let games_on = |deal| entrants.iter().filter_map(move |own| own.games.get(&deal));
    let results =
        entrants.iter().map(|own| own.games.iter().map(|(&deal, game)| (deal, game.won())));
    let deals = results.kmerge().dedup().map(|(deal, _)| deal).duplicates().collect_vec();
    let row = |&deal: &usize| {
        let name = html! { th { @for game in games_on(deal).take(1) { (deal_name(game.deal)) } } };
        let games = entrants.iter().map(|own| {
            (
                &own.name[..],
                html! {
                    td.game data-heading=(own.name) { @if let Some(game) = own.games.get(&deal) {
                        span.won[game.won()] { (game.outcome) } br; code { (game.command()) }
                    } }
                },
            )
        });
        [("deal", name)].into_iter().chain(games).collect()
    };
    html! {
        (table("Deals on which they differ", deals.iter().take(DEALS_SHOWN).map(row)))
        @if deals.len() > DEALS_SHOWN { p { "These are the first " (DEALS_SHOWN) " of " (deals.len()) "." } }
    }
}
