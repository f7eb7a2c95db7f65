//! The table of a game from elsewhere, and how it follows from what its player says.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use spider_gym_agents::Prospect;
use spider_gym_env::{COLUMNS, Card, Move, RevealError, View};
use spider_gym_io::from_json;

const RUN: usize = 13;

/// One thing that the player has said, which one undo takes back.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Moves(Vec<String>),
    Cards(Vec<Card>),
    /// A column from 0, a place from its end from 1, and the card that really lies there.
    Correct(usize, usize, Card),
}

/// What may bring cards to light. A correction does if it completes a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Play(Move),
    Correct(usize, usize, Card),
}

/// An action, and the cards that it has shown so far.
#[derive(Clone)]
pub struct Pending {
    pub action: Action,
    pub cards: Vec<Card>,
    /// Where the next one is, counted from 1.
    pub column: usize,
}

#[derive(Clone)]
pub struct Standing {
    /// From before anything that is pending.
    pub view: View,
    pub plans: Vec<Prospect>,
    pub pending: Option<Pending>,
}

impl Standing {
    pub fn new(view: View) -> Self {
        Self { view, plans: Vec::new(), pending: None }
    }

    /// After an error it is of no further use.
    pub fn take(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Moves(moves) => moves.iter().try_for_each(|text| {
                ensure!(self.pending.is_none(), "a card must be named first");
                self.act(Action::Play(self.view.parse_move(text)?), Vec::new())
            }),
            Step::Cards(named) => {
                let pending = self.pending.take().context("no card has turned")?;
                self.act(pending.action, [&pending.cards[..], named].concat())
            }
            &Step::Correct(column, count, card) => self.correct(column, count, card),
        }
    }

    /// The view with a pending move's cards carried, as they are on the player's own table.
    pub fn shown(&self) -> View {
        let mut shown = self.view;
        if let Some(Action::Play(Move::Shift { from, to, count })) = self.pending_action() {
            shown.carry(from.into(), to.into(), count.into());
        }
        shown
    }

    /// A column of that view, with the card that has been named as dealt on it.
    pub fn face_up(&self, column: usize) -> Vec<Card> {
        let is_dealt = |pending: &&Pending| pending.action == Action::Play(Move::Deal);
        let dealt = self.pending.as_ref().filter(is_dealt).and_then(|own| own.cards.get(column));
        self.shown().tableau().column(column).face_up().iter().chain(dealt).copied().collect()
    }

    /// The cards that the next one named could be.
    pub fn possible_cards(&self) -> Vec<Card> {
        let named = self.pending.iter().flat_map(|pending| &pending.cards);
        let is_left = |&card: &Card| {
            self.view.unseen(card) > named.clone().filter(|&&own| own == card).count()
        };
        self.view.odds().map(|(card, _)| card).filter(is_left).collect()
    }

    fn pending_action(&self) -> Option<Action> {
        Some(self.pending.as_ref()?.action)
    }

    /// Plans that begin with the move are kept, so that following one is never advised against.
    fn act(&mut self, action: Action, cards: Vec<Card>) -> Result<()> {
        let after = match action {
            Action::Play(chosen) => self.view.revealing(chosen, &cards).map_err(Into::into),
            Action::Correct(column, count, card) => {
                corrected(&self.view, column, count, card, &cards)
            }
        };
        match after {
            Ok(view) => self.view = view,
            Err(cause) => {
                let Some(&RevealError::Unnamed(column)) = cause.downcast_ref() else {
                    return Err(cause);
                };
                self.pending = Some(Pending { action, cards, column });
            }
        }
        self.plans.retain(|known| known.plan.len() > 1 && Action::Play(known.plan[0]) == action);
        self.plans.iter_mut().for_each(|known| _ = known.plan.remove(0));
        Ok(())
    }

    /// The card is found on the table as it is shown, and anything pending is then done again.
    fn correct(&mut self, mut column: usize, count: usize, card: Card) -> Result<()> {
        let shown = (column < COLUMNS).then(|| self.face_up(column).len());
        let place = shown.and_then(|length| length.checked_sub(count)).filter(|_| count > 0);
        let mut place = place.context("no card is face up there")?;
        let view = self.view;
        let length = |column: usize| view.tableau().column(column).face_up().len();
        let mut pending = self.pending.take();
        if let Some(Pending { action, cards, .. }) = &mut pending
            && place >= length(column)
        {
            if let Action::Play(Move::Shift { from, count, .. }) = *action {
                place = place - length(column) + length(from.into()) - usize::from(count);
                column = from.into();
            } else {
                cards[column] = card;
                return self.act(*action, cards.clone());
            }
        }
        self.act(Action::Correct(column, length(column) - place, card), Vec::new())?;
        let Some(Pending { action, cards, column }) = pending else { return Ok(()) };
        ensure!(self.pending.is_none(), RevealError::Unnamed(column));
        self.act(action, cards).context("the last move would not fit that card, so undo it first")
    }
}

/// The view with another card at a place. If a run then leaves, `turned` names any card under it.
fn corrected(
    view: &View,
    column: usize,
    count: usize,
    card: Card,
    turned: &[Card],
) -> Result<View> {
    let mut cards = view.tableau().column(column).face_up().to_vec();
    let (place, mut json) = (cards.len() - count, json!(view));
    cards[place] = card;
    let is_run = |run: &[Card]| run.windows(2).all(|pair| pair[1].joins(pair[0]));
    if let Some(start) = cards.windows(RUN).position(is_run) {
        cards.drain(start..start + RUN);
        let runs = json["run_suits"].as_array_mut();
        runs.into_iter().for_each(|runs| runs.push(card.suit().letter().to_string().into()));
    }
    let face_down = view.tableau().column(column).face_down();
    match (cards.is_empty() && face_down > 0, turned) {
        (true, []) => bail!(RevealError::Unnamed(column + 1)),
        (true, &[under]) => {
            cards.push(under);
            json["face_down"][column] = (face_down - 1).into();
        }
        (false, []) => {}
        (turns, _) => bail!(RevealError::TooMany(turns.into())),
    }
    json["face_up"][column] = json!(cards);
    from_json(json).map_err(anyhow::Error::msg).with_context(|| format!("it can't be {card}"))
}
