//! Advice on a game that is being played elsewhere. Only its player knows which cards turn up.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use spider_gym_agents::{Bot, Prospect};
use spider_gym_env::{COLUMNS, Card, IllegalMove, Move, RevealError, Status, View};

use crate::core::command::{Command, Handled};
use crate::core::selection::Selection;
use crate::core::standing::{Action, Standing, Step};
use crate::core::store::new_id;
use crate::core::words;

const FORMAT: u32 = 1;

/// All that is kept of such a game: its first table, and what the player has said since.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Log {
    format: u32,
    pub game_id: String,
    /// The person's name.
    pub agent: String,
    pub adviser: String,
    pub played_at: u64,
    pub view: View,
    /// What had to be guessed for `view`.
    pub assumed: Option<String>,
    pub steps: Vec<Step>,
}

impl Log {
    pub fn new(view: View, assumed: Option<String>, person: &str, bot: &Bot) -> Self {
        let (agent, adviser, steps) = (person.to_owned(), bot.name().to_owned(), Vec::new());
        Self {
            format: FORMAT,
            game_id: new_id(),
            agent,
            adviser,
            played_at: 0,
            view,
            assumed,
            steps,
        }
    }

    pub fn read(text: &str) -> Result<Self> {
        let log: Self = serde_json::from_value(serde_json::from_slice(text.as_bytes())?)?;
        ensure!(log.format == FORMAT, "it was saved by a later release");
        Ok(log)
    }

    pub fn standing(&self) -> Result<Standing> {
        let mut standing = Standing::new(self.view);
        self.steps.iter().try_for_each(|step| standing.take(step))?;
        Ok(standing)
    }
}

/// How far a player has got with correcting a card.
#[derive(Clone, Copy, PartialEq)]
pub enum Correcting {
    Choosing,
    /// The card is the first of these.
    Naming(Selection),
}

pub struct Consultation {
    pub bot: Bot,
    seed: u64,
    most: usize,
    pub log: Log,
    pub now: Standing,
    pub selection: Option<Selection>,
    pub correcting: Option<Correcting>,
}

impl Consultation {
    /// It offers at most so many plans.
    pub fn new(log: Log, bot: &Bot, seed: u64, most: usize) -> Result<Self> {
        let (bot, now) = (bot.clone(), log.standing()?);
        let mut new = Self { bot, seed, most, log, now, selection: None, correcting: None };
        new.now = new.advised(new.now.clone())?;
        Ok(new)
    }

    /// Says whose chances those of the plans are, if they are not the adviser's own.
    pub fn whose_chances(&self) -> Option<String> {
        let player = spider_gym_eval::chances_of(&self.bot);
        (player != self.bot.name())
            .then(|| format!("Each chance is that of winning if {player} plays on after the plan."))
    }

    /// Hears what the player did there. What is refused changes nothing.
    pub fn hear(&mut self, command: Command) -> Result<()> {
        let (held, asked) = (self.selection.take(), self.now.pending.as_ref());
        let plan = |at: usize| self.now.plans.get(at).context("there is no such plan");
        let step = match (command, self.correcting, asked) {
            (Command::Deselect, ..) | (Command::Correct | Command::Back, Some(_), _) => {
                self.correcting = None;
                return Ok(());
            }
            (Command::Correct, ..) => {
                self.correcting = Some(Correcting::Choosing);
                return Ok(());
            }
            (Command::Back, ..) => {
                let mut log = self.log.clone();
                log.steps.pop().context("this is the table that you began with")?;
                (self.now, self.log) = (self.advised(log.standing()?)?, log);
                return Ok(());
            }
            (Command::Touch { column, count } | Command::Select { column, count }, Some(_), _) => {
                let count = count.unwrap_or(1);
                ensure!(column < COLUMNS, IllegalMove::NoSuchColumn(column.saturating_add(1)));
                let shown = self.now.face_up(column).len();
                ensure!((1..=shown).contains(&count), "choose a card that is face up");
                self.correcting = Some(Correcting::Naming(Selection { column, count }));
                return Ok(());
            }
            (
                Command::Reveal { cards },
                Some(Correcting::Naming(Selection { column, count })),
                _,
            ) => Step::Correct(column, count, card_in(&self.now.view, cards.trim())?),
            (_, Some(_), _) => bail!("finish correcting the card first"),
            (Command::Reveal { cards }, _, Some(_)) => {
                let words = cards.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty());
                let cards: Vec<_> =
                    words.map(|word| card_in(&self.now.view, word)).collect::<Result<_>>()?;
                if cards.is_empty() {
                    return Ok(());
                }
                Step::Cards(cards)
            }
            (.., Some(pending)) => bail!(RevealError::Unnamed(pending.column)),
            (Command::Reveal { .. }, ..) => bail!("no card has turned"),
            (Command::Follow { plan: at }, ..) => Step::Moves(words::notation(&plan(at)?.plan)),
            (Command::Forward, ..) => Step::Moves(words::notation(&plan(0)?.plan[..1])),
            (command, ..) => match command.handle(&self.now.view, held)? {
                Handled::Plays(chosen) => Step::Moves(vec![chosen.to_string()]),
                Handled::Holds(selection) => {
                    self.selection = selection;
                    return Ok(());
                }
            },
        };
        let mut next = self.now.clone();
        next.take(&step)?;
        (self.now, self.correcting) = (self.advised(next)?, None);
        self.log.steps.push(step);
        Ok(())
    }

    fn advised(&self, mut standing: Standing) -> Result<Standing> {
        if standing.pending.is_none() && standing.plans.is_empty() {
            let plans: Result<Vec<Prospect>, _> =
                spider_gym_eval::advise(&self.bot, &standing.view, self.seed, self.most);
            standing.plans =
                plans.map_err(|cause| anyhow!("{} failed: {cause}", self.bot.name()))?;
        }
        Ok(standing)
    }

    /// What to ask or tell the player, beside the plans.
    pub fn prompt(&self) -> String {
        let Standing { view, plans, pending } = &self.now;
        match (self.correcting, pending) {
            (Some(Correcting::Choosing), _) => return "Choose the card that is wrong.".to_owned(),
            (Some(Correcting::Naming(Selection { column, count })), _) => {
                let cards = self.now.face_up(column);
                let card = cards[cards.len() - count];
                return format!("Which card should {card} in column {} be?", column + 1);
            }
            (_, Some(asked)) => {
                let is_dealt =
                    asked.action == Action::Play(Move::Deal) && asked.cards.len() < COLUMNS;
                let how = if is_dealt { "was dealt on" } else { "turned in" };
                return format!("Which card {how} column {}?", asked.column);
            }
            _ => {}
        }
        match (view.status(), plans.first()) {
            (Status::Won, _) => "The game is won!".to_owned(),
            (Status::Lost(_), _) => "The game is lost: no move is legal.".to_owned(),
            _ if self.selection.is_some() => words::selection(view, self.selection),
            (_, None) => words::would_resign(self.bot.name()),
            (_, Some(best)) => format!("Next: {}.", words::spelt_out(best.plan[0], view)),
        }
    }
}

/// With one suit, a rank will do.
pub fn card_in(view: &View, word: &str) -> Result<Card> {
    let bare = format!("{word}{}", view.suits_in_play()[0].letter()).parse::<Card>().ok();
    ensure!(bare.is_none() || view.suits().count() == 1, "{word} needs its suit, as in {word}h");
    let refusal = || {
        let word = spider_gym_io::excerpt(word);
        format!("{word:?} is not a card: write its rank and then its suit, as in Kh or 10s")
    };
    bare.or_else(|| word.parse().ok()).with_context(refusal)
}
