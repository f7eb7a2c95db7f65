//! Watching and playing as lines of text, for scripts and screen readers.

use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Result, ensure};
use itertools::Itertools;
use spider_gym_env::Dealing;
use spider_gym_eval::{GameReview, Outcome, Record};
use spider_gym_io::command::invocation;
use spider_gym_io::{is_line_end, printable};

use super::inspect::{self, Showing};
use crate::core::command::Command;
use crate::core::{coach, words};
use crate::{Controller, Session};

const MAX_LINE: u64 = 4096;
const HELP: &str = "\
4>8          move cards from column 4 to column 8; 4>8:2 moves just two
deal         deal from the stock
undo, redo, restart, resign
hint [AGENT] ask a bot for a move
winnable     ask the solver if this can still be won, which counts as a hint
bot [AGENT]  let a bot finish the game
review       split the game into luck and play; before its end, that counts as a hint
board        show the columns again
inspect      show what an agent is given
hidden       show the hidden cards, which counts as a hint
save         save the position, which counts as a hint
next         go to the next deal of a set
quit         stop; the game is saved";

pub(super) fn say(out: &mut impl Write, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.into_iter().filter(|line| !line.is_empty());
    lines.try_for_each(|line| writeln!(out, "{}", printable(&line)))
}

/// Prints each game, with the table after every move.
pub fn watch(sessions: impl Iterator<Item = Result<Session>>, showing: Showing) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for session in sessions {
        let mut session = session?;
        say(&mut out, [format!("{} on {}", session.player(), words::title(&session.header))])?;
        let (mut shown, mut thought) = (None, Vec::new());
        loop {
            let earlier = std::mem::replace(&mut thought, words::thought(&session));
            // Resigning moves no card, so there is nothing new to show but its cause.
            if shown.replace(session.cursor) == Some(session.cursor) {
                break say(&mut out, thought.into_iter().filter(|line| !earlier.contains(line)))?;
            } else if earlier != thought {
                say(&mut out, thought.clone())?;
            }
            say(&mut out, [words::last_move(&session, words::describe)])?;
            writeln!(out, "{}", session.view())?;
            if showing.hidden {
                say(&mut out, inspect::hidden_cards(&session))?;
            }
            if showing.inspect {
                say(&mut out, inspect::given(&session))?;
            }
            writeln!(out)?;
            out.flush()?;
            session.forward()?;
        }
        say(&mut out, [words::ending(&session).unwrap_or("The game is unfinished.".to_owned())])?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

/// Reads a move or a command from each line.
pub fn play(controller: &Controller, games: impl Iterator<Item = Result<Session>>) -> Result<()> {
    let (mut games, mut input) = (games.peekable(), BufReader::with_capacity(1 << 16, io::stdin()));
    while let Some(mut session) = games.next().transpose()? {
        let resumed = if session.cursor > 0 { ", resumed" } else { "" };
        let title = words::title(&session.header);
        let mut unsaid =
            vec![format!("Playing {title}{resumed}. Type a move such as 4>8, or help.")];
        unsaid.extend(board(&session));
        // Nothing is said of a move until it is saved.
        let settle = |session: &mut Session, unsaid: &mut Vec<String>| {
            controller.save(session)?;
            let mut out = io::BufWriter::new(io::stdout().lock());
            anyhow::Ok(say(&mut out, unsaid.drain(..)).and_then(|()| out.flush())?)
        };
        loop {
            // Moves that have come together are saved together.
            let is_new_batch = !starts_with_a_move(input.buffer());
            if is_new_batch {
                settle(&mut session, &mut unsaid)?;
            }
            let Some(line) = read_line(&mut input)? else { return Ok(()) };
            match &line.split(' ').next().unwrap_or_default().to_lowercase()[..] {
                "quit" | "exit" | "q" => return Ok(()),
                "next" => break,
                _ => {}
            }
            let before = (session.cursor, session.outcome());
            let caught_up = if is_new_batch { controller.catch_up(&mut session) } else { Ok(()) };
            let is_stale = caught_up.is_err();
            let answer = caught_up.and_then(|()| answer(controller, &mut session, &line));
            unsaid.extend(answer.unwrap_or_else(|cause| vec![format!("Refused: {cause:#}")]));
            if session.cursor != before.0 || is_stale {
                unsaid.extend(board(&session));
            }
            let Some(ending) = words::ending(&session) else { continue };
            if before != (session.cursor, session.outcome()) {
                unsaid.push(ending);
                settle(&mut session, &mut unsaid)?;
                say(&mut io::stdout(), rivals(controller, &session.header)?)?;
            }
            if games.peek().is_some() {
                break settle(&mut session, &mut unsaid)?;
            }
        }
    }
    Ok(())
}

/// Whether a whole line is waiting that will take no time, and after which play goes on.
fn starts_with_a_move(waiting: &[u8]) -> bool {
    let words = [&b"deal"[..], b"undo", b"redo", b"\n", b"#"];
    waiting.iter().take(MAX_LINE as usize - 1).any(is_line_end)
        && (waiting[0].is_ascii_digit() || words.iter().any(|word| waiting.starts_with(word)))
}

pub(super) fn read_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let bytes = input.take(MAX_LINE).bytes();
    let bytes: Vec<_> =
        bytes.take_while_inclusive(|byte| !byte.as_ref().is_ok_and(is_line_end)).try_collect()?;
    ensure!((bytes.len() as u64) < MAX_LINE, "a line of input is longer than {MAX_LINE} bytes");
    let line = String::from_utf8_lossy(&bytes);
    let line = line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim();
    Ok((!bytes.is_empty()).then(|| line.to_owned()))
}

fn board(session: &Session) -> Vec<String> {
    let (view, score) = (session.view(), session.score());
    let (deals, runs, moves) = (view.deals_left(), view.runs(), view.moves());
    let mut lines = inspect::columns(view);
    lines.push(format!("deals left {deals}, runs {runs}, moves {moves}, score {score}"));
    lines
}

fn answer(controller: &Controller, session: &mut Session, line: &str) -> Result<Vec<String>> {
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    let agent = (!rest.is_empty()).then(|| rest.trim().to_owned());
    let lines = |text: &str| Ok(text.lines().map(str::to_owned).collect());
    let command = match &word.to_lowercase()[..] {
        "" => return Ok(Vec::new()),
        "help" | "?" => return lines(HELP),
        "board" => return Ok(board(session)),
        "inspect" => return Ok(inspect::given(session)),
        "hidden" => return controller.peek(session).map(|_| inspect::hidden_cards(session)),
        "save" => return lines(&inspect::save_position(controller, session)?),
        "review" => {
            let record = controller.peek(session)?;
            let outcome = record.result.unwrap_or(Outcome::Unfinished);
            return lines(
                &GameReview::new(1, &record, outcome, &coach::review(&record)?).to_string(),
            );
        }
        "hint" => {
            let said = controller.obey_unsaved(session, Command::Hint { agent })?;
            return Ok([vec![said], words::thought(session)].concat());
        }
        "bot" => {
            let said = controller.obey_unsaved(session, Command::HandOver { agent })?;
            return session.play_to(usize::MAX).map(|()| vec![said]);
        }
        "undo" => Command::Back,
        "redo" => Command::Forward,
        "restart" => Command::Seek { to: 0 },
        "resign" => Command::Resign,
        "winnable" => Command::Winnable,
        _ => Command::Move { text: line.to_owned() },
    };
    Ok(vec![controller.obey_unsaved(session, command)?])
}

fn rivals(controller: &Controller, game: &Record) -> Result<Vec<String>> {
    let rivals = controller.rivals(game).map(|rival| format!("  {} {}", rival.agent, rival.result));
    let mut lines = vec!["The bots on this deal:".to_owned()];
    lines.extend(rivals);
    if let Some(id) = game.deal.number() {
        let relaxed = if game.dealing == Dealing::Relaxed { " --relaxed" } else { "" };
        let layout = Some(game.deal.layout()).filter(|layout| !layout.is_standard());
        let layout = layout.map(|layout| format!(" --layout {layout}")).unwrap_or_default();
        let agent = shlex::try_quote(controller.bot(None)?.name())?;
        let flags = format!("--agent {agent} --suits {} --deal {id}{layout}{relaxed}", game.suits);
        lines.push(format!("Watch one: {} watch {flags}", invocation("spider")));
    }
    Ok(lines)
}
