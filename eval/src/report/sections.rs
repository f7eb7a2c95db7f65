//! The tables that a report has only sometimes, as both its text and its page show them.

use spider_gym_env::{Dealing, Suits};
use spider_gym_io::printable;

use super::{Adjusted, Comparison, Difference, ErrorRate, Errors, GradeStanding, Report, Standing};

/// Below this win rate, wins say little, so runs and cards are shown too.
const SELDOM: f64 = 0.05;

pub struct Section {
    pub title: &'static str,
    pub header: &'static [&'static str],
    /// How many columns hold names. The mode follows them.
    pub names: usize,
    pub rows: Vec<Vec<String>>,
}

impl Report {
    /// Those that have rows.
    pub(super) fn sections(&self) -> Vec<Section> {
        let by_agent = |title, header, cells: fn(&Standing) -> Vec<Vec<String>>| {
            let rows = self.results.iter().flat_map(|own| {
                let start = [printable(&own.agent), mode(own.suits, own.dealing)];
                cells(own).into_iter().map(move |cells| [&start[..], &cells].concat())
            });
            Section { title, header, names: 1, rows: rows.collect() }
        };
        let by_pair = |title, header, cells: fn(&Comparison) -> Option<Vec<String>>| {
            let rows = self.comparisons.iter().filter_map(|pair| {
                let [first, second] = pair.agents.each_ref().map(|name| printable(name));
                Some([vec![first, second, mode(pair.suits, pair.dealing)], cells(pair)?].concat())
            });
            Section { title, header, names: 2, rows: rows.collect() }
        };
        let sections = [
            by_pair(
                "Progress, where wins are rare",
                &[
                    "first",
                    "second",
                    "suits",
                    "runs",
                    "95% interval",
                    "p",
                    "cards turned",
                    "95% interval",
                    "p",
                ],
                progress,
            ),
            by_agent(
                "With luck taken out",
                &[
                    "agent",
                    "suits",
                    "won",
                    "luck",
                    "adjusted",
                    "95% interval",
                    "worth in games",
                    "too lucky",
                ],
                adjusted,
            ),
            Section {
                title: "Where luck can't be taken out",
                header: &["agent", "because", "suits"],
                names: 2,
                rows: self.results.iter().filter_map(unadjusted).collect(),
            },
            by_pair(
                "With luck taken out, on the same deals",
                &["first", "second", "suits", "difference", "95% interval", "p"],
                |pair| Some(difference(pair.adjusted?.found()?, 100.0, 1, "%")),
            ),
            by_agent(
                "By the deal's grade",
                &["agent", "suits", "grade", "games", "won", "95% interval"],
                |own| own.by_grade.iter().map(graded).collect(),
            ),
            by_agent(
                "Error: the points of winning chance that choices gave up",
                &[
                    "agent",
                    "suits",
                    "choices",
                    "count",
                    "error a choice",
                    "error a game",
                    "95% interval",
                ],
                |own| own.errors.iter().flat_map(|found| errors(found, own.games)).collect(),
            ),
        ];
        sections.into_iter().filter(|section| !section.rows.is_empty()).collect()
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn range([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high)
}

fn difference(found: Difference, scale: f64, places: usize, unit: &str) -> Vec<String> {
    let [mean, low, high] =
        [found.difference, found.interval[0], found.interval[1]].map(|x| scale * x);
    vec![
        format!("{mean:+.places$}{unit}"),
        format!("{low:+.places$} to {high:+.places$}"),
        p(found.p_value),
    ]
}

fn progress(pair: &Comparison) -> Option<Vec<String>> {
    let is_rare = pair.wins.iter().all(|&wins| (wins as f64) < SELDOM * pair.games as f64);
    let cells = [pair.runs?, pair.cards_turned?].map(|found| difference(found, 1.0, 2, ""));
    is_rare.then(|| cells.concat())
}

fn adjusted(own: &Standing) -> Vec<Vec<String>> {
    let row = |Adjusted { win_rate, interval, luck, too_lucky, variance_ratio, .. }| {
        // With all won or all lost, the plain results have no variance to compare.
        let worth = variance_ratio
            .filter(|&ratio| ratio > 0.0)
            .map(|ratio| format!("{:.0}", ratio * own.games as f64));
        let cells = [
            Some(percent(own.win_rate)),
            Some(format!("{:+.1}", 100.0 * luck)),
            win_rate.map(percent),
            interval.map(range),
            worth,
            Some(if too_lucky { "YES" } else { "no" }.to_owned()),
        ];
        cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned())).to_vec()
    };
    own.adjusted.map(row).into_iter().collect()
}

fn unadjusted(own: &Standing) -> Option<Vec<String>> {
    Some(vec![
        printable(&own.agent),
        own.adjusted?.reason?.to_owned(),
        mode(own.suits, own.dealing),
    ])
}

fn graded(&GradeStanding { grade, games, win_rate, interval, .. }: &GradeStanding) -> Vec<String> {
    vec![grade.to_string(), games.to_string(), percent(win_rate), range(interval)]
}

fn errors(errors: &Errors, games: u64) -> Vec<Vec<String>> {
    let row = |part: String, ErrorRate { choices, per_choice }, interval: String| {
        let (each, share) = (100.0 * per_choice, choices as f64 / games as f64);
        vec![
            part,
            choices.to_string(),
            format!("{each:.2}"),
            format!("{:.1}", each * share),
            interval,
        ]
    };
    let phases = errors.by_phase.iter().map(|(phase, &rate)| (phase.to_string(), rate));
    let kinds = errors.by_kind.iter().map(|(kind, &rate)| (kind.to_string(), rate));
    let parts = phases.chain(kinds).map(|(part, rate)| row(part, rate, String::new()));
    let interval = if games > 2 { range(errors.interval) } else { String::new() };
    [row("all".to_owned(), errors.all, interval)].into_iter().chain(parts).collect()
}

pub fn p(p: f64) -> String {
    if p < 1e-4 { "<0.0001".to_owned() } else { format!("{p:.4}") }
}

pub fn mode(suits: Suits, dealing: Dealing) -> String {
    match dealing {
        Dealing::Strict => suits.to_string(),
        Dealing::Relaxed => format!("{suits} {dealing}"),
    }
}
