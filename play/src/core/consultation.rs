//! Advice on a game that is being played elsewhere. Only its player knows which cards turn up.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use spider_gym_agents::{Bot, Prospect};
use spider_gym_env::{Card, Move, RevealError, Status, View};

use crate::core::selection::{Handled, Handling, Selection};
use crate::core::words;

/// Something that the player did there, or wants to take back here.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Report {
    /// Played one of the plans, counted from 0, to its end.
    Follow {
        plan: usize,
    },
    /// Played the best plan's next move.
    Forward,
    /// Saw these cards, in the order in which they are asked for.
    Reveal {
        cards: String,
    },
    Deselect,
    Back,
    #[serde(untagged)]
    Handle(Handling),
}

/// A move that has been made, and the cards that it has shown so far.
#[derive(Clone)]
pub struct Pending {
    pub chosen: Move,
    pub cards: Vec<Card>,
    /// Where the next one is, counted from 1.
    pub column: usize,
}

#[derive(Clone)]
pub struct Standing {
    pub view: View,
    pub plans: Vec<Prospect>,
    pub pending: Option<Pending>,
}

pub struct Consultation {
    bot: Bot,
    seed: u64,
    most: usize,
    pub now: Standing,
    earlier: Vec<Standing>,
    pub selection: Option<Selection>,
    /// What was guessed in reading the first table.
    pub assumed: Option<String>,
}

impl Consultation {
    /// It offers at most so many plans.
    pub fn new(view: View, bot: &Bot, seed: u64, most: usize) -> Result<Self> {
        let now = Standing { view, plans: advise(bot, &view, seed, most)?, pending: None };
        Ok(Self {
            bot: bot.clone(),
            seed,
            most,
            now,
            earlier: Vec::new(),
            selection: None,
            assumed: None,
        })
    }

    pub fn adviser(&self) -> &str {
        self.bot.name()
    }

    /// Says whose chances those of the plans are, if they are not the adviser's own.
    pub fn whose_chances(&self) -> Option<String> {
        let player = spider_gym_eval::chances_of(&self.bot);
        (player != self.bot.name())
            .then(|| format!("Each chance is that of winning if {player} plays on after the plan."))
    }

    /// How many reports can be taken back.
    pub fn depth(&self) -> usize {
        self.earlier.len()
    }

    /// A report that is refused changes nothing.
    pub fn hear(&mut self, report: Report) -> Result<()> {
        let (mut next, held) = (self.now.clone(), self.selection.take());
        let plan = |at: usize| {
            self.now.plans.get(at).map(|known| &known.plan[..]).context("there is no such plan")
        };
        match (report, next.pending.take()) {
            (Report::Deselect, _) => return Ok(()),
            (Report::Back, _) => {
                self.now = self.earlier.pop().context("this is the table that you began with")?;
                return Ok(());
            }
            (Report::Reveal { cards }, Some(mut pending)) => {
                let words = cards.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty());
                pending.cards.extend(
                    words.map(|word| card_in(&next.view, word)).collect::<Result<Vec<_>>>()?,
                );
                next.play(pending.chosen, pending.cards)?;
            }
            (_, Some(pending)) => return Err(RevealError::Unnamed(pending.column).into()),
            (Report::Reveal { .. }, None) => return Err(anyhow!("no card has turned")),
            (Report::Follow { plan: at }, None) => next.play_all(plan(at)?)?,
            (Report::Forward, None) => next.play_all(&plan(0)?[..1])?,
            (Report::Handle(handling), None) => match handling.in_view(&next.view, held)? {
                Handled::Plays(chosen) => next.play_all(&[chosen])?,
                Handled::Holds(selection) => {
                    self.selection = selection;
                    return Ok(());
                }
            },
        }
        if next.pending.is_none() && next.plans.is_empty() {
            next.plans = advise(&self.bot, &next.view, self.seed, self.most)?;
        }
        self.earlier.push(std::mem::replace(&mut self.now, next));
        Ok(())
    }

    /// What to ask or tell the player, beside the plans.
    pub fn prompt(&self) -> String {
        let Standing { view, plans, pending } = &self.now;
        match (pending, view.status(), plans.first()) {
            (Some(Pending { chosen: Move::Deal, cards, column }), ..)
                if cards.len() + 1 == *column =>
            {
                format!("Which card was dealt on column {column}?")
            }
            (Some(Pending { column, .. }), ..) => format!("Which card turned in column {column}?"),
            (_, Status::Won, _) => "The game is won!".to_owned(),
            (_, Status::Lost(_), _) => "The game is lost: no move is legal.".to_owned(),
            (.., None) => {
                format!("{} finds no way to make progress, and would resign.", self.adviser())
            }
            _ if self.selection.is_some() => words::selection(view, self.selection),
            (.., Some(best)) => format!("Next: {}.", words::spelt_out(best.plan[0], view)),
        }
    }
}

impl Standing {
    fn play_all(&mut self, moves: &[Move]) -> Result<()> {
        moves.iter().try_for_each(|&chosen| self.play(chosen, Vec::new()))
    }

    /// Plans that begin with the move are kept, so that following one is never advised against.
    fn play(&mut self, chosen: Move, cards: Vec<Card>) -> Result<()> {
        match self.view.revealing(chosen, &cards) {
            Ok(view) => self.view = view,
            Err(RevealError::Unnamed(column)) => {
                self.pending = Some(Pending { chosen, cards, column })
            }
            Err(cause) => return Err(cause.into()),
        }
        self.plans.retain(|known| known.plan.len() > 1 && known.plan[0] == chosen);
        self.plans.iter_mut().for_each(|known| _ = known.plan.remove(0));
        Ok(())
    }

    /// The cards that the next one could be.
    pub fn possible_cards(&self) -> Vec<Card> {
        let named = |card| {
            self.pending
                .iter()
                .flat_map(|pending| &pending.cards)
                .filter(|&&own| own == card)
                .count()
        };
        self.view
            .odds()
            .map(|(card, _)| card)
            .filter(|&card| self.view.unseen(card) > named(card))
            .collect()
    }
}

fn advise(bot: &Bot, view: &View, seed: u64, most: usize) -> Result<Vec<Prospect>> {
    spider_gym_eval::advise(bot, view, seed, most)
        .map_err(|cause| anyhow!("{} failed: {cause}", bot.name()))
}

/// With one suit, a rank will do.
fn card_in(view: &View, word: &str) -> Result<Card> {
    let bare = format!("{word}{}", view.suits_in_play()[0].letter()).parse::<Card>().ok();
    ensure!(bare.is_none() || view.suits().count() == 1, "{word} needs its suit, as in {word}h");
    Ok(bare.map_or_else(|| word.parse(), Ok)?)
}
