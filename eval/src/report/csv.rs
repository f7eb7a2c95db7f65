//! A report's games as CSV, which is also how the benchmark's reference results ship.

use std::io::{self, Write};

use itertools::Itertools;
use spider_gym_io::printable;

use super::ReportBuilder;
use crate::Played;

const HEADER: &str =
    "agent,suits,dealing,deal,result,runs,cards_turned,moves,score,luck,luck_variance,grade";

impl ReportBuilder {
    /// A row for each game that the report counts, under the name that the report gives its player.
    /// If any is not in the standard layout, a last column has the layouts.
    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let (modes, mut table) = (self.modes(), csv::Writer::from_writer(Vec::new()));
        let players = modes.iter().flat_map(|(mode, all)| all.iter().map(move |own| (mode, own)));
        let games =
            players.flat_map(|player| player.1.games.values().map(move |game| (game, player)));
        let has_layouts = modes.keys().any(|(.., layout)| !layout.is_standard());
        table.write_record(HEADER.split(',').chain(has_layouts.then_some("layout")))?;
        for (game, ((suits, dealing, layout), player)) in
            games.sorted_by_key(|(game, _)| game.order)
        {
            let Played { deal, outcome, runs, cards_turned, moves, score, grade, .. } = game.played;
            let rounded = |value: f64| (value * 1e5).round() / 1e5;
            let luck = game.luck.map(|luck| (rounded(luck.total), rounded(luck.variance))).unzip();
            let terms = (as_text(&player.name), suits, dealing, deal);
            let last = (grade, Vec::from_iter(has_layouts.then(|| layout.to_string())));
            table.serialize((terms, outcome, runs, cards_turned, moves, score, luck, last))?;
        }
        table.flush()?;
        out.write_all(table.get_ref())
    }
}

/// A spreadsheet runs a cell that starts like a formula, and may part cells at either sign.
fn as_text(name: &str) -> String {
    let guarded = |part: &str| {
        let start = part.trim_start_matches([' ', '"']).trim_start();
        format!("{}{part}", if start.starts_with(['=', '+', '-', '@']) { "'" } else { "" })
    };
    printable(name).split_inclusive([',', ';']).map(guarded).collect()
}
