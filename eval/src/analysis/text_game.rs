//! The game in words, for language models: what one is told at each turn, and what its reply does.

use std::fmt::Write;

use spider_gym_env::{Dealing, Move, Suits, View};

pub use super::replies::{MAX_REPLY, without_thinking};
use super::replies::{Reply, choice_in};
use super::words::{brief, in_words, notation};

const SHOWN_MOVES: usize = 40;
const RULES: &str = "\
- A card is a rank (A 2 3 4 5 6 7 8 9 T J Q K, low to high) and a suit (S H D C). ## is face down.
- A block is one or more cards at the end of a column that descend by one in a single suit.
- A block can go on a card of any suit that is one rank above its first, or into an empty column.
- A face-down card turns over as soon as it is uncovered.
- A run is a block from King to Ace. It leaves the table at once.
- Dealing lays one new card on each column.";
const ANSWERS: &str = "\
- a move: 4>8 moves the cards that fit from column 4 to column 8, and 4>8:2 moves just two
- deal
- resign
";

/// The rules and the form of an answer, to be said once in a chat.
pub fn system_message(suits: Suits, dealing: Dealing, has_plans: bool) -> String {
    format!("{}\n{}", rules(suits, dealing), answers(has_plans))
}

fn rules(suits: Suits, dealing: Dealing) -> String {
    let strict = match dealing {
        Dealing::Strict => " You can't deal while a column is empty.",
        Dealing::Relaxed => "",
    };
    format!(
        "You are playing Spider Solitaire with {suits} suit(s). Win by completing eight runs.\n\
         {RULES}{strict}\n"
    )
}

fn answers(has_plans: bool) -> String {
    let (example, plan) = if has_plans { ("plan 2", "- plan N\n") } else { ("4>8", "") };
    let how = format!("End your reply with a line such as \"Answer: {example}\".");
    format!("{how} You may answer with:\n{plan}{ANSWERS}")
}

/// A view, and the plans that are offered in it.
#[derive(Clone, Debug)]
pub struct Turn {
    /// What the player knows.
    pub view: View,
    /// Each plan's moves, which must be legal there.
    pub plans: Vec<Vec<Move>>,
}

/// What comes of a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    /// These moves are played.
    Moves(Vec<Move>),
    /// The player gives up.
    Resign,
    /// It can't be played. This has the reason, and the message that asks again.
    Retry(String, String),
    /// The same with no tries left. This has the reason, and the cause for the record.
    Forfeit(String, String),
}

impl Turn {
    /// All that is needed to answer, with no memory of earlier turns.
    pub fn prompt(&self) -> String {
        let rules = rules(self.view.suits(), self.view.dealing());
        format!("{rules}\n{}\n{}", self.choices(), answers(!self.plans.is_empty()))
    }

    /// What a model that has had the [system message](system_message) needs: the table, the legal
    /// moves and the plans.
    pub fn choices(&self) -> String {
        let Self { view, plans } = self;
        let legal = notation(&view.legal_moves().collect::<Vec<_>>()).join(", ");
        let mut text = format!("{}\nLegal moves: {legal}\n", self.table());
        if !plans.is_empty() {
            text += "\nPlans, in no order of merit:\n";
        }
        for (number, moves) in (1..).zip(plans) {
            let (words, moves) = (in_words(view, moves), brief(moves, SHOWN_MOVES));
            // The observation's space has only ASCII.
            let _ = writeln!(text, "{number}. {} ({words})", moves.replace('…', "..."));
        }
        text
    }

    /// The columns and the counts.
    pub fn table(&self) -> String {
        let mut text =
            "The columns, each from its first card to its last. Cards move from the right-hand end.\n"
                .to_owned();
        for (number, column) in (1..).zip(self.view.tableau().columns()) {
            let mut cards = vec!["##".to_owned(); column.face_down()];
            cards.extend(column.face_up().iter().map(ToString::to_string));
            cards.extend(column.is_empty().then(|| "(empty)".to_owned()));
            let _ = writeln!(text, "{number}: {}", cards.join(" "));
        }
        let (deals, runs, moves) = (self.view.deals_left(), self.view.runs(), self.view.moves());
        format!("{text}Deals left: {deals}. Runs completed: {runs}. Moves: {moves}.\n")
    }

    /// Reads a reply that follows so many bad ones, of which `retries` get another try.
    pub fn hear(&self, reply: &str, faults: u64, retries: u64) -> Heard {
        self.read(reply).unwrap_or_else(|reason| match retries.saturating_sub(faults) {
            0 => {
                let cause =
                    format!("{} bad answer(s) in a row, the last because {reason}", faults + 1);
                Heard::Forfeit(reason, cause)
            }
            left => {
                let message =
                    format!("That answer can't be played: {reason}. Tries left: {left}.\n");
                Heard::Retry(reason, message)
            }
        })
    }

    fn read(&self, reply: &str) -> Result<Heard, String> {
        let moves = match choice_in(reply)? {
            Reply::Resign => return Ok(Heard::Resign),
            Reply::Move(text) => {
                let chosen = self.view.parse_move(&text);
                let legal = chosen.and_then(|chosen| self.view.check(chosen).map(|()| chosen));
                vec![legal.map_err(|rule| format!("{text:?}: {rule}"))?]
            }
            Reply::Plan(number) => {
                let refusal =
                    || format!("there is no plan {number}: {} are listed", self.plans.len());
                self.plans.get(number.wrapping_sub(1)).ok_or_else(refusal)?.clone()
            }
        };
        Ok(Heard::Moves(moves))
    }
}
