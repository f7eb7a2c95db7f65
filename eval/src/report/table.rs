//! A report as plain-text tables.

use std::fmt;

use spider_gym_io::{printable, table, table_of};

use super::sections::{Section, mode, p};
use crate::{Benchmark, Comparison, Endings, GroupStanding, Report, Standing};

const STANDING: [&str; 10] = [
    "agent",
    "suits",
    "games",
    "won",
    "95% interval",
    "runs",
    "moves",
    "score",
    "ms/game",
    "other endings",
];
pub const GROUP: [&str; 7] = ["group", "suits", "seeds", "deals", "won", "95% interval", "members"];
pub const COMPARISON: [&str; 10] = [
    "first",
    "second",
    "suits",
    "deals",
    "wins",
    "only one won",
    "difference",
    "95% interval",
    "p",
    "Holm's p",
];

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.results.is_empty() {
            return writeln!(f, "No games.");
        }
        if let Some(benchmark) = &self.benchmark {
            let version = Benchmark::REFERENCE_VERSION;
            writeln!(
                f,
                "Benchmark {benchmark}, whose references were played by version {version}\n"
            )?;
        }
        f.write_str(&table(STANDING, self.results.iter().map(standing_row), &[0, 9]))?;
        if !self.groups.is_empty() {
            write!(f, "\n{}", table(GROUP, self.groups.iter().map(group_row), &[0, 6]))?;
        }
        if !self.comparisons.is_empty() {
            let rows = self.comparisons.iter().map(comparison_row);
            write!(f, "\n{}", table(COMPARISON, rows, &[0, 1]))?;
            self.brevity().map_or(Ok(()), |note| writeln!(f, "{note}"))?;
        }
        for Section { title, header, names, rows } in self.sections() {
            let words: Vec<_> = (0..names).collect();
            write!(f, "\n{title}\n{}", table_of(header, rows, &words))?;
        }
        self.judge.iter().try_for_each(|judge| writeln!(f, "\nThe judge is {judge}."))?;
        self.sprt_findings().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Report {
    /// What its sequential tests found, a sentence a line.
    pub(super) fn sprt_findings(&self) -> Vec<String> {
        let finding = |comparison: &Comparison| {
            let [first, second] = comparison.agents.each_ref().map(|name| printable(name));
            let finding = comparison.sprt.as_ref()?.describe([&first, &second]);
            Some(format!("SPRT, {}-suit games: {finding}.", comparison.suits))
        };
        let mut lines: Vec<_> = self.comparisons.iter().filter_map(finding).collect();
        if !lines.is_empty() {
            lines.push("Go by that: stopping early biases the intervals and p above.".to_owned());
        }
        lines
    }
}

fn standing_row(standing: &Standing) -> [String; 10] {
    let [low, high] = standing.interval.map(|bound| 100.0 * bound);
    [
        printable(&standing.agent),
        mode(standing.suits, standing.dealing),
        standing.games.to_string(),
        format!("{:.1}%", 100.0 * standing.win_rate),
        format!("{low:.1} to {high:.1}"),
        format!("{:.2}", standing.mean_runs),
        format!("{:.0}", standing.mean_moves),
        format!("{:.0}", standing.mean_score),
        standing.ms_per_game.map_or("-".to_owned(), |ms| format!("{ms:.2}")),
        endings(standing.endings),
    ]
}

pub fn group_row(standing: &GroupStanding) -> [String; 7] {
    let [low, high] = standing.interval.map(|bound| 100.0 * bound);
    [
        printable(&standing.group),
        mode(standing.suits, standing.dealing),
        standing.agents.len().to_string(),
        standing.deals.to_string(),
        format!("{:.1}%", 100.0 * standing.win_rate),
        format!("{low:.1} to {high:.1}"),
        printable(&standing.agents.join(", ")),
    ]
}

pub fn comparison_row(comparison: &Comparison) -> [String; 10] {
    let [low, high] = comparison.interval.map(|bound| 100.0 * bound);
    [
        printable(&comparison.agents[0]),
        printable(&comparison.agents[1]),
        mode(comparison.suits, comparison.dealing),
        comparison.games.to_string(),
        format!("{} : {}", comparison.wins[0], comparison.wins[1]),
        format!("{} : {}", comparison.only_first, comparison.only_second),
        format!("{:+.1}%", 100.0 * comparison.difference),
        format!("{low:+.1} to {high:+.1}"),
        p(comparison.p_value),
        p(comparison.p_holm),
    ]
}

pub fn endings(endings: Endings) -> String {
    let counts = [
        (endings.lost, "lost"),
        (endings.resigned, "resigned"),
        (endings.truncated, "truncated"),
        (endings.forfeited, "forfeited"),
        (endings.unfinished, "unfinished"),
    ];
    let seen = counts.iter().filter(|(count, _)| *count > 0);
    seen.map(|(count, how)| format!("{count} {how}")).collect::<Vec<_>>().join(", ")
}
