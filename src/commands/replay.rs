//! `spider replay`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use spider_gym_env::Position;
use spider_gym_eval::cli::{printable, write_json};
use spider_gym_eval::{Record, Replay};

/// Check saved games move by move, and show them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider replay games.jsonl --boards | less")]
pub struct Args {
    /// A record file
    file: PathBuf,
    /// Show the table after every move, not only at the start and the end
    #[arg(long, conflicts_with = "json")]
    boards: bool,
    /// Print where each game ends, as a line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct End {
    status: String,
    runs: usize,
    score: u32,
    position: Position,
    legal: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        super::for_each_game(&self.file, |record, replay| {
            if self.json {
                write_json(&mut out, &end(replay))?;
            } else {
                self.show(&mut out, record, replay)?;
            }
            Ok(out.flush()?)
        })
    }

    fn show(&self, out: &mut impl Write, record: &Record, replay: &Replay) -> Result<()> {
        let Record { deal, suits, dealing, .. } = record;
        writeln!(out, "{} on {deal}, {suits}-suit, {dealing} dealing", printable(&record.agent))?;
        writeln!(out, "{}\n", replay.start.view())?;
        if self.boards {
            let mut game = replay.start.clone();
            for (&played, number) in replay.moves.iter().zip(1..) {
                game.play(played)?;
                writeln!(out, "move {number}: {played}\n{}\n", game.view())?;
            }
        } else {
            for line in replay.moves.chunks(10) {
                let line: String =
                    line.iter().map(|played| format!("{:<7} ", played.to_string())).collect();
                writeln!(out, "{}", line.trim_end())?;
            }
            writeln!(out, "\n{}", replay.end.view())?;
        }
        let forfeit =
            record.forfeit.as_ref().map(|cause| format!(" (forfeit: {})", printable(cause)));
        Ok(writeln!(
            out,
            "{}{}, score {}\n",
            replay.outcome,
            forfeit.unwrap_or_default(),
            replay.score
        )?)
    }
}

fn end(replay: &Replay) -> End {
    let view = replay.end.view();
    End {
        status: view.status().to_string(),
        runs: view.runs(),
        score: replay.score,
        position: replay.end.position(),
        legal: view.legal_moves().map(|legal| legal.to_string()).collect(),
    }
}
