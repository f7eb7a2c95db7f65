//! A report as one self-contained page. `maud` escapes every name that goes into it.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use spider_gym_env::{Dealing, Suits};

use super::builder::{GameRef, ModeResults, ReportBuilder};
use super::html_review::reviews;
use super::sections::mode;
use super::table::{COMPARISON, GROUP, comparison_row, endings, group_row};
use crate::{Report, Standing};

/// More would make a page that nobody reads.
const DEALS_SHOWN: usize = 200;
const COLOURS: &str = "--green: #2e8b57; --line: #8884;";
const STYLE: &str = include_str!("report.css");

impl ReportBuilder {
    /// Its [report](Self::report), with any groups added, as a page of HTML that loads nothing from
    /// elsewhere.
    pub fn html(&self, report: &Report) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Spider report" }
                    style { (PreEscaped(format!(":root {{ color-scheme: light dark; {COLOURS} }}\n{STYLE}"))) }
                }
                body {
                    h1 { "Spider report" }
                    (terms(report))
                    @for results in self.modes() {
                        h2 { "Suits: " (mode(results.suits, results.dealing)) }
                        (tables(report, results.suits, results.dealing))
                        (differences(&results))
                        (reviews(&results))
                    }
                }
            }
        };
        page.into_string()
    }
}

impl Report {
    /// Its tables as HTML for a place in another page, such as a notebook.
    pub fn html_fragment(&self) -> String {
        let mut modes: Vec<_> = self.results.iter().map(|own| (own.suits, own.dealing)).collect();
        modes.dedup();
        fragment(html! {
            (terms(self))
            @for (suits, dealing) in modes {
                h2 { "Suits: " (mode(suits, dealing)) }
                (tables(self, suits, dealing))
            }
            @for line in self.sprt_findings() { p { (line) } }
        })
    }
}

/// Its style reaches nothing outside it.
fn fragment(contents: Markup) -> String {
    let style = PreEscaped(format!(".spider-report {{ {COLOURS}\n{STYLE} }}"));
    html! { style { (style) } div.spider-report { (contents) } }.into_string()
}

fn terms(report: &Report) -> Markup {
    html! {
        @if let Some(benchmark) = &report.benchmark { p { "Benchmark " (benchmark) ", whose references were played by version " (crate::Benchmark::REFERENCE_VERSION) } }
        @if let Some(judge) = &report.judge { p { "The judge is " (judge) "." } }
        @if report.results.is_empty() { p { "No games." } }
    }
}

fn tables(report: &Report, suits: Suits, dealing: Dealing) -> Markup {
    let here = |theirs| theirs == (suits, dealing);
    let standings: Vec<_> = report.results.iter().filter(|s| here((s.suits, s.dealing))).collect();
    let groups = report.groups.iter().filter(|g| here((g.suits, g.dealing))).map(group_row);
    let pairs = report.comparisons.iter().filter(|c| here((c.suits, c.dealing)));
    html! {
        (win_rates(&standings))
        (shared("Over training seeds", &GROUP, 1, &groups.collect::<Vec<_>>()))
        (shared("On the same deals", &COMPARISON, 2, &pairs.map(comparison_row).collect::<Vec<_>>()))
        @if let Some(note) = report.brevity() { p { (note) } }
        @for section in report.sections() {
            @let is_here = |row: &&Vec<String>| row[section.names] == mode(suits, dealing);
            (shared(section.title, section.header, section.names, &section.rows.iter().filter(is_here).collect::<Vec<_>>()))
        }
        (runs(&standings))
    }
}

fn table(title: &str, header: &[&str], rows: Markup) -> Markup {
    html! {
        h3 { (title) }
        div.scroll { table { thead { tr { @for name in header { th { (name) } } } } tbody { (rows) } } }
    }
}

fn win_rates(standings: &[&Standing]) -> Markup {
    let rows = html! {
        @for standing in standings {
            @let [rate, low, high] = [standing.win_rate, standing.interval[0], standing.interval[1]].map(|x| 100.0 * x);
            tr {
                th { (standing.agent) }
                td { (standing.games) }
                td { (format!("{rate:.1}%")) }
                td { (format!("{low:.1} to {high:.1}")) }
                td { div.bar {
                    div.rate style=(format!("width:{rate:.1}%")) {}
                    div.interval style=(format!("left:{low:.1}%;width:{:.1}%", high - low)) {}
                } }
                td { (format!("{:.0}", standing.mean_moves)) }
                td { (format!("{:.0}", standing.mean_score)) }
                td { (endings(standing.endings)) }
            }
        }
    };
    let header = ["agent", "games", "won", "95% interval", "", "moves", "score", "other endings"];
    table("Win rates", &header, rows)
}

/// One of the text report's tables. It leaves out the mode, which follows the `names`.
fn shared(title: &str, header: &[&str], names: usize, rows: &[impl AsRef<[String]>]) -> Markup {
    let cells = html! {
        @for row in rows.iter().map(AsRef::as_ref) {
            tr { @for name in &row[..names] { th { (name) } } @for number in &row[names + 1..] { td { (number) } } }
        }
    };
    let header = [&header[..names], &header[names + 1..]].concat();
    html! { @if !rows.is_empty() { (table(title, &header, cells)) } }
}

fn runs(standings: &[&Standing]) -> Markup {
    let rows = html! {
        @for standing in standings {
            tr {
                th { (standing.agent) }
                @for count in standing.games_by_runs {
                    td.heat style=(format!("--share:{:.2}", count as f64 / standing.games as f64)) { (count) }
                }
                td { (format!("{:.2}", standing.mean_runs)) }
            }
        }
    };
    let header = ["agent", "0", "1", "2", "3", "4", "5", "6", "7", "8", "mean"];
    table("Games by runs completed", &header, rows)
}

fn differences(results: &ModeResults<'_>) -> Markup {
    let deals = results.split_deals();
    let rows = html! {
        @for deal in deals.iter().take(DEALS_SHOWN) {
            @let games: Vec<_> = results.entrants().map(|entrant| entrant.games.get(deal)).collect();
            tr {
                th { @if let Some(game) = games.iter().flatten().next() { (game.deal_name()) } }
                @for game in games {
                    td { @if let Some(game) = game {
                        span.won[game.won()] { (game.outcome) } br; code { (game.command()) }
                    } }
                }
            }
        }
    };
    let header: Vec<_> =
        ["deal"].into_iter().chain(results.names.iter().map(String::as_str)).collect();
    html! {
        @if !deals.is_empty() { (table("Deals on which they differ", &header, rows)) }
        @if deals.len() > DEALS_SHOWN { p { "These are the first " (DEALS_SHOWN) " of " (deals.len()) "." } }
    }
}

impl crate::Played {
    /// Its review, if it has one, as HTML for a place in another page.
    pub fn review_html(&self) -> Option<String> {
        let review = self.review.as_ref()?;
        Some(fragment(super::html_review::reviewed(
            &GameRef::new(self.clone(), None),
            review,
            true,
        )))
    }
}
