//! A report's tables and notes, as both its text and its page show them.

use itertools::Itertools;

use super::text::{Cell, INTERVAL, percent, range, signed_range};
use super::{
    Adjusted, Comparison, Difference, ErrorRate, GroupComparison, GroupStanding, Mode, Report,
    Standing,
};

/// Below this win rate, wins say little, so runs and cards are shown too.
const SELDOM: f64 = 0.05;

/// A table's title, and each row with its mode.
pub type Section = (&'static str, Vec<(Mode, Vec<Cell>)>);

impl Report {
    /// The tables that follow the win rates, and need no title there.
    pub(super) fn main_sections(&self) -> [Section; 3] {
        let groups =
            self.groups.iter().map(|own| ((own.suits, own.dealing, own.layout), group(own)));
        let pairs = self.group_comparisons.iter();
        let pairs = pairs.map(|own| ((own.suits, own.dealing, own.layout), methods(own)));
        [
            ("Over training seeds", groups.collect()),
            self.by_pair("On the same deals", wins),
            ("One method against another", pairs.collect()),
        ]
    }

    /// The rest, of which most have no rows in most reports.
    pub(super) fn further_sections(&self) -> [Section; 6] {
        [
            self.by_pair("Progress, where wins are rare", progress),
            self.by_agent("With luck taken out", adjusted),
            self.by_agent("Where luck can't be taken out", |own| {
                Some(vec![("because", own.adjusted?.reason?.to_owned())])
            }),
            self.by_pair("With luck taken out, on the same deals", |pair| {
                Some(difference("difference", pair.adjusted?.found()?, 100.0, 1, "%"))
            }),
            self.by_agent("By the deal's grade", graded),
            self.by_agent("Error: the points of winning chance that choices gave up", errors),
        ]
    }

    pub(super) fn by_agent<Rows: IntoIterator<Item = Vec<Cell>>>(
        &self,
        title: &'static str,
        rows: fn(&Standing) -> Rows,
    ) -> Section {
        let rows = self.results.iter().flat_map(|own| {
            let named = |cells| [vec![("agent", own.agent.clone())], cells].concat();
            rows(own).into_iter().map(move |cells| (own.mode(), named(cells)))
        });
        (title, rows.collect())
    }

    fn by_pair(&self, title: &'static str, cells: fn(&Comparison) -> Option<Vec<Cell>>) -> Section {
        let rows = self.comparisons.iter().filter_map(|pair| {
            let names = ["first", "second"].into_iter().zip(pair.agents.clone());
            Some(((pair.suits, pair.dealing, pair.layout), names.chain(cells(pair)?).collect()))
        });
        (title, rows.collect())
    }

    pub(super) fn benchmark_note(&self) -> Option<String> {
        let versions = self.results.iter().filter_map(|own| own.version).unique();
        let (name, version) = (self.benchmark.as_ref()?, versions.sorted().join(" or "));
        Some(format!("Benchmark {name}, whose references were played by version {version}"))
    }

    /// What to say under the comparisons if some are left out.
    pub(super) fn brevity_note(&self) -> Option<&'static str> {
        (self.pairs_left_out > 0).then_some(
            "With so many agents, each is compared only with the best. `--json` has every pair.",
        )
    }

    /// What its sequential tests found, a sentence a line.
    pub(super) fn sprt_notes(&self) -> Vec<String> {
        let finding = |Comparison { agents: [first, second], suits, sprt, .. }: &Comparison| {
            Some(format!("SPRT, {suits}-suit games: {}.", sprt.as_ref()?.describe([first, second])))
        };
        let mut lines: Vec<_> = self.comparisons.iter().filter_map(finding).collect();
        if !lines.is_empty() {
            lines.push("Go by that: stopping early biases the intervals and p above.".to_owned());
        }
        lines
    }
}

pub fn win_rate(own: &Standing) -> Vec<Cell> {
    let endings = [
        (own.endings.lost, "lost"),
        (own.endings.resigned, "resigned"),
        (own.endings.truncated, "truncated"),
        (own.endings.forfeited, "forfeited"),
        (own.endings.unfinished, "unfinished"),
    ];
    let endings = endings.into_iter().filter(|&(count, _)| count > 0);
    let rest = vec![
        ("runs", format!("{:.2}", own.mean_runs)),
        ("moves", format!("{:.0}", own.mean_moves)),
        ("score", format!("{:.0}", own.mean_score)),
        ("ms/game", or_dash(own.ms_per_game.map(|ms| format!("{ms:.2}")))),
        ("other endings", endings.map(|(count, how)| format!("{count} {how}")).join(", ")),
    ];
    [rate(("games", own.games), own.win_rate, own.interval), rest].concat()
}

fn rate((unit, count): (&'static str, u64), win_rate: f64, interval: [f64; 2]) -> Vec<Cell> {
    vec![(unit, count.to_string()), ("won", percent(win_rate)), (INTERVAL, range(interval))]
}

fn group(own: &GroupStanding) -> Vec<Cell> {
    let start = vec![("group", own.group.clone()), ("seeds", own.agents.len().to_string())];
    let members = vec![("members", own.agents.join(", "))];
    [start, rate(("deals", own.deals), own.win_rate, own.interval), members].concat()
}

fn methods(pair: &GroupComparison) -> Vec<Cell> {
    vec![
        ("first", pair.groups[0].clone()),
        ("second", pair.groups[1].clone()),
        ("deals", pair.deals.to_string()),
        ("difference", format!("{:+.1}%", 100.0 * pair.difference)),
        (INTERVAL, signed_range(pair.interval, 100.0, 1)),
        ("probability of improvement", format!("{:.2}", pair.probability_of_improvement)),
    ]
}

fn graded(own: &Standing) -> Vec<Vec<Cell>> {
    let rows = own.by_grade.iter().map(|part| {
        let grade = vec![("grade", part.grade.to_string())];
        [grade, rate(("games", part.games), part.win_rate, part.interval)].concat()
    });
    rows.collect()
}

fn wins(pair: &Comparison) -> Option<Vec<Cell>> {
    Some(vec![
        ("deals", pair.games.to_string()),
        ("wins", pair.wins.iter().join(" : ")),
        ("only one won", format!("{} : {}", pair.only_first, pair.only_second)),
        ("difference", format!("{:+.1}%", 100.0 * pair.difference)),
        (INTERVAL, signed_range(pair.interval, 100.0, 1)),
        ("p", p(pair.p_value)),
        ("Holm's p", p(pair.p_holm)),
    ])
}

fn difference(
    of: &'static str,
    found: Difference,
    scale: f64,
    places: usize,
    unit: &str,
) -> Vec<Cell> {
    let mean = format!("{:+.places$}{unit}", scale * found.difference);
    let interval = signed_range(found.interval, scale, places);
    vec![(of, mean), (INTERVAL, interval), ("p", p(found.p_value))]
}

fn progress(pair: &Comparison) -> Option<Vec<Cell>> {
    let is_rare = pair.wins.iter().all(|&wins| (wins as f64) < SELDOM * pair.games as f64);
    let measures = [("runs", pair.runs), ("cards turned", pair.cards_turned)];
    is_rare.then(|| measures.map(|(of, found)| difference(of, found, 1.0, 2, "")).concat())
}

fn adjusted(own: &Standing) -> Option<Vec<Cell>> {
    let Adjusted { win_rate, interval, luck, too_lucky, variance_ratio, .. } = own.adjusted?;
    // With all won or all lost, the plain results have no variance to compare.
    let worth = variance_ratio.filter(|&ratio| ratio > 0.0).map(|ratio| ratio * own.games as f64);
    Some(vec![
        ("won", percent(own.win_rate)),
        ("luck", format!("{:+.1}", 100.0 * luck)),
        ("adjusted", or_dash(win_rate.map(percent))),
        (INTERVAL, or_dash(interval.map(range))),
        ("worth in games", or_dash(worth.map(|games| format!("{games:.0}")))),
        ("too lucky", if too_lucky { "YES" } else { "no" }.to_owned()),
    ])
}

fn errors(own: &Standing) -> Vec<Vec<Cell>> {
    let Some(errors) = &own.errors else { return Vec::new() };
    let row = |part: String, ErrorRate { choices, per_choice }, interval: Option<[f64; 2]>| {
        let (each, share) = (100.0 * per_choice, choices as f64 / own.games as f64);
        vec![
            ("choices", part),
            ("count", choices.to_string()),
            ("error a choice", format!("{each:.2}")),
            ("error a game", format!("{:.1}", each * share)),
            (INTERVAL, interval.map(range).unwrap_or_default()),
        ]
    };
    let all = row("all".to_owned(), errors.all, (own.games > 2).then_some(errors.interval));
    let phases = errors.by_phase.iter().map(|(phase, &rate)| row(phase.to_string(), rate, None));
    let kinds = errors.by_kind.iter().map(|(kind, &rate)| row(kind.to_string(), rate, None));
    [all].into_iter().chain(phases).chain(kinds).collect()
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".to_owned())
}

fn p(p: f64) -> String {
    if p < 1e-4 { "<0.0001".to_owned() } else { format!("{p:.4}") }
}
