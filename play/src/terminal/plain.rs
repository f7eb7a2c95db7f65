//! Watching and playing as lines of text, for scripts and screen readers.

use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Result, ensure};
use spider_gym_env::Dealing;
use spider_gym_eval::{Deal, GameReview};
use spider_gym_io::command::invocation;
use spider_gym_io::{is_line_end, printable};

use super::inspect::{self, Showing};
use crate::core::controller::{Command, Controller, Reply};
use crate::core::deals::Start;
use crate::core::selection::Handling;
use crate::core::session::Session;
use crate::core::{coach, words};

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
    lines
        .into_iter()
        .filter(|line| !line.is_empty())
        .try_for_each(|line| writeln!(out, "{}", printable(&line)))
}

/// Prints each game, with the table after every move.
pub fn watch(sessions: impl Iterator<Item = Result<Session>>, showing: Showing) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for session in sessions {
        let mut session = session?;
        say(&mut out, [format!("{} on {}", session.player(), words::title(&session))])?;
        let (mut shown, mut prospects) = (None, Vec::new());
        // Resigning moves no card, so there is nothing new to show.
        while shown.replace(session.cursor()) != Some(session.cursor()) {
            let earlier = std::mem::replace(&mut prospects, words::prospects(&session));
            if earlier != prospects {
                say(&mut out, prospects.clone())?;
            }
            say(&mut out, [words::last_move(&session)])?;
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
        let last_words = words::prospects(&session);
        say(&mut out, last_words.into_iter().filter(|line| !prospects.contains(line)))?;
        say(&mut out, [words::ending(&session).unwrap_or("The game is unfinished.".to_owned())])?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

enum Then {
    Stay,
    NextDeal,
    Quit,
}

/// Reads a move or a command from each line.
pub fn play(
    controller: &Controller,
    sessions: impl Iterator<Item = Result<Session>>,
) -> Result<()> {
    let (mut sessions, mut out) = (sessions.peekable(), Vec::new());
    let mut input = BufReader::with_capacity(1 << 16, io::stdin());
    while let Some(session) = sessions.next() {
        let mut session = session?;
        let resumed = if session.cursor() > 0 { ", resumed" } else { "" };
        let title = words::title(&session);
        say(&mut out, [format!("Playing {title}{resumed}. Type a move such as 4>8, or help.")])?;
        say(&mut out, board(&session))?;
        let then = loop {
            // Moves that have come together are saved together.
            if !starts_with_a_move(input.buffer()) {
                settle(controller, &mut session, &mut out)?;
            }
            let then = read_line(&mut input).and_then(|line| {
                line.map_or(Ok(Then::Quit), |line| {
                    answer(controller, &mut session, &line, &mut out)
                })
            });
            match then {
                Ok(Then::Stay) if session.outcome().is_none() || sessions.peek().is_none() => {}
                then => break then,
            }
        };
        settle(controller, &mut session, &mut out)?;
        if let Then::Quit = then? {
            break;
        }
    }
    Ok(())
}

/// Whether a whole line is waiting that will take no time.
fn starts_with_a_move(waiting: &[u8]) -> bool {
    waiting.iter().any(is_line_end)
        && (waiting[0].is_ascii_digit()
            || [&b"deal"[..], b"undo", b"redo", b"\n", b"#"]
                .iter()
                .any(|word| waiting.starts_with(word)))
}

/// Saves the game, and only then says what has happened in it.
fn settle(controller: &Controller, session: &mut Session, out: &mut Vec<u8>) -> Result<()> {
    controller.save(session)?;
    Ok(io::stdout().write_all(&std::mem::take(out))?)
}

pub(super) fn read_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    for byte in input.take(MAX_LINE).bytes() {
        bytes.push(byte?);
        if bytes.last().is_some_and(is_line_end) {
            break;
        }
    }
    ensure!((bytes.len() as u64) < MAX_LINE, "a line of input is longer than {MAX_LINE} bytes");
    let line = String::from_utf8_lossy(&bytes);
    let line = line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim();
    Ok((!bytes.is_empty()).then(|| line.to_owned()))
}

fn board(session: &Session) -> Vec<String> {
    let view = session.view();
    let (deals, runs, moves, score) =
        (view.deals_left(), view.runs(), view.moves(), session.score());
    let mut lines = inspect::columns(view);
    lines.push(format!("deals left {deals}, runs {runs}, moves {moves}, score {score}"));
    lines
}

fn answer(
    controller: &Controller,
    session: &mut Session,
    line: &str,
    out: &mut Vec<u8>,
) -> Result<Then> {
    let (word, agent) = line
        .split_once(' ')
        .map_or((line, None), |(word, rest)| (word, Some(rest.trim().to_owned())));
    let before = (session.cursor(), session.outcome());
    let mut lines = Vec::new();
    let reply = match &word.to_lowercase()[..] {
        "" => Reply::default(),
        "quit" | "exit" | "q" => return Ok(Then::Quit),
        "next" => return Ok(Then::NextDeal),
        "undo" => controller.obey_unsaved(session, Command::Back),
        "redo" => controller.obey_unsaved(session, Command::Forward),
        "restart" => controller.obey_unsaved(session, Command::Seek { to: 0 }),
        "resign" => controller.obey_unsaved(session, Command::Resign),
        "hint" => {
            let reply = controller.obey_unsaved(session, Command::Hint { agent });
            lines = if reply.refused { Vec::new() } else { words::prospects(session) };
            reply
        }
        "winnable" => controller.obey_unsaved(session, Command::Winnable),
        "review" => {
            let reviewed = controller.record_to_review(session).and_then(|record| {
                let played = coach::review(&record)?;
                let review = GameReview::new(1, &record, &played).map(|review| review.to_string());
                lines = review.unwrap_or_default().lines().map(str::to_owned).collect();
                Ok(String::new())
            });
            reviewed.into()
        }
        "bot" => controller.let_bot_finish(session, agent),
        "save" => match controller.obey(session, Command::Peek) {
            reply if reply.refused => reply,
            _ => inspect::save_position(session).into(),
        },
        "hidden" => {
            lines = inspect::hidden_cards(session);
            controller.obey_unsaved(session, Command::Peek)
        }
        shown @ ("help" | "?" | "board" | "inspect") => {
            lines = match shown {
                "board" => board(session),
                "inspect" => inspect::given(session),
                _ => HELP.lines().map(str::to_owned).collect(),
            };
            Reply::default()
        }
        _ => controller
            .obey_unsaved(session, Command::Handle(Handling::Move { text: line.to_owned() })),
    };
    say(out, [if reply.refused { format!("Refused: {}", reply.text) } else { reply.text }])?;
    say(out, lines)?;
    if session.cursor() != before.0 {
        say(out, board(session))?;
    }
    if let Some(ending) =
        words::ending(session).filter(|_| before != (session.cursor(), session.outcome()))
    {
        say(out, [ending])?;
        settle(controller, session, out)?;
        say(out, rivals(controller, session)?)?;
    }
    Ok(Then::Stay)
}

fn rivals(controller: &Controller, session: &Session) -> Result<Vec<String>> {
    let start = Start::of(session.header());
    let rivals = controller.rivals(&start)?;
    let mut lines = vec!["The bots on this deal:".to_owned()];
    lines.extend(rivals.iter().map(|rival| format!("  {} {}", rival.agent, rival.result)));
    if let (Deal::Id(id), Some(first)) = (&start.deal, rivals.first()) {
        let relaxed = if start.dealing == Dealing::Relaxed { " --relaxed" } else { "" };
        let (spider, agent) = (invocation("spider"), shlex::try_quote(&first.agent)?);
        lines.push(format!(
            "Watch one: {spider} watch --agent {agent} --suits {} --deal {id}{relaxed}",
            start.suits
        ));
    }
    Ok(lines)
}
