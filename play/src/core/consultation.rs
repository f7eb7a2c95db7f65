//! Advice on a game that is being played elsewhere. Only its player knows which cards turn up.

use anyhow::{Context, Result, anyhow, bail, ensure};
use spider_gym_agents::{Bot, Prospect};
use spider_gym_env::{Card, Move, RevealError, Status, View};

use crate::core::command::{Command, Handled};
use crate::core::selection::Selection;
use crate::core::words;

/// A move that has been made, and the cards that it has shown so far.
#[derive(Clone)]
pub struct Pending {
    pub chosen: Move,
    pub cards: Vec<Card>,
    /// Where the next one is, counted from 1.
    pub column: usize,
}

impl Pending {
    /// The cards that the next one could be.
    pub fn possible_cards(&self, view: &View) -> Vec<Card> {
        let named = |card| self.cards.iter().filter(|&&own| own == card).count();
        view.odds().map(|(card, _)| card).filter(|&card| view.unseen(card) > named(card)).collect()
    }
}

#[derive(Clone)]
pub struct Standing {
    pub view: View,
    pub plans: Vec<Prospect>,
    pub pending: Option<Pending>,
}

pub struct Consultation {
    pub bot: Bot,
    seed: u64,
    most: usize,
    pub now: Standing,
    pub earlier: Vec<Standing>,
    pub selection: Option<Selection>,
}

impl Consultation {
    /// It offers at most so many plans.
    pub fn new(view: View, bot: &Bot, seed: u64, most: usize) -> Result<Self> {
        let now = Standing { view, plans: advise(bot, &view, seed, most)?, pending: None };
        Ok(Self { bot: bot.clone(), seed, most, now, earlier: Vec::new(), selection: None })
    }

    /// Says whose chances those of the plans are, if they are not the adviser's own.
    pub fn whose_chances(&self) -> Option<String> {
        let player = spider_gym_eval::chances_of(&self.bot);
        (player != self.bot.name())
            .then(|| format!("Each chance is that of winning if {player} plays on after the plan."))
    }

    /// Hears what the player did there. What is refused changes nothing.
    pub fn hear(&mut self, command: Command) -> Result<()> {
        let (mut next, held) = (self.now.clone(), self.selection.take());
        let plan = |at: usize| self.now.plans.get(at).context("there is no such plan");
        match (command, next.pending.take()) {
            (Command::Deselect, _) => return Ok(()),
            (Command::Back, _) => {
                self.now = self.earlier.pop().context("this is the table that you began with")?;
                return Ok(());
            }
            (Command::Reveal { cards }, Some(mut pending)) => {
                for word in cards.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty()) {
                    pending.cards.push(card_in(&next.view, word)?);
                }
                next.play(pending.chosen, pending.cards)?;
            }
            (_, Some(pending)) => bail!(RevealError::Unnamed(pending.column)),
            (Command::Reveal { .. }, None) => bail!("no card has turned"),
            (Command::Follow { plan: at }, None) => {
                plan(at)?.plan.iter().try_for_each(|&chosen| next.play(chosen, Vec::new()))?
            }
            (Command::Forward, None) => next.play(plan(0)?.plan[0], Vec::new())?,
            (command, None) => match command.handle(&next.view, held)? {
                Handled::Plays(chosen) => next.play(chosen, Vec::new())?,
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
            (.., None) => words::would_resign(self.bot.name()),
            _ if self.selection.is_some() => words::selection(view, self.selection),
            (.., Some(best)) => format!("Next: {}.", words::spelt_out(best.plan[0], view)),
        }
    }
}

impl Standing {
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
