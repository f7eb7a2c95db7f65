//! One game under an environment's settings: the core that `Env` and `Batch` share.

use std::num::NonZeroU16;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::action::Flags;
use super::format::Format;
use super::log::Log;
use super::successors::Successors;
use crate::observation::Observation;
use crate::{
    Action, DealId, DealPool, Game, IllegalMove, Layout, Mask, Masker, Move, Settings, Status,
    Suits, View,
};

/// Where an episode starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Start {
    /// The next of the environment's random deals. They come from its pool, or else are training deals.
    #[default]
    Next,
    /// The first random deal of this seed. The following ones come from it too.
    Seed(u64),
    /// A numbered deal.
    Deal(DealId),
    /// Any unfinished game, in its own mode and with its own dealing rule.
    Game(Box<Game>),
    /// A game with this view, whose unseen cards come from the environment's seed. It has so many
    /// moves before the limit, or else the usual number.
    View(Box<View>, Option<NonZeroU16>),
}

/// An episode can't start from a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an episode can't start from a game that is already over")]
#[non_exhaustive]
pub struct FinishedStart;

impl Start {
    /// Refuses a game that is over, unless it was dealt so. Resigning then ends it as lost.
    pub fn checked(self) -> Result<Self, FinishedStart> {
        let is_over = |view: &View| view.status() != Status::Playing && Layout::of(view).is_none();
        match self {
            Self::Game(game) if is_over(game.view()) => Err(FinishedStart),
            Self::View(view, _) if is_over(&view) => Err(FinishedStart),
            start => Ok(start),
        }
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// All eight runs left.
    Won,
    /// No move was legal.
    Lost,
    /// The player gave up.
    Resigned,
    /// The move limit was reached.
    Truncated,
}

/// What a step did, and where it left the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The move that was played. Resigning plays none.
    pub played: Option<Move>,
    /// How the episode ended, if it did.
    pub ending: Option<Ending>,
    /// The mask forbade the action, or the episode was over, so nothing changed.
    /// Only a batch reports this here.
    pub refused: bool,
    /// This was the last step that a batch's step limit allows, even if the game also came to a
    /// real end.
    pub is_at_step_limit: bool,
    /// The runs that have left.
    pub runs: u8,
    /// The moves played in the game.
    pub moves: u32,
}

impl Info {
    /// Whether the game came to a real end, after which nothing more could be earned.
    #[inline(always)]
    pub fn terminated(&self) -> bool {
        self.ending.is_some() & !self.truncated()
    }

    /// Whether the move limit cut the game short.
    #[inline(always)]
    pub fn truncated(&self) -> bool {
        self.ending == Some(Ending::Truncated)
    }
}

/// Why an action was not played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RefusedAction {
    /// The episode has ended.
    #[error("the episode is over: reset the environment")]
    EpisodeOver,
    /// Its move breaks a rule.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
    /// No number of cards could fit its target.
    #[error("the action moves cards onto a card that is not higher, or onto no card")]
    NoFit,
    /// It needs an empty column.
    #[error("the action moves cards to an empty column, but there is none")]
    NoEmptyColumn,
    /// Its move is legal, but repeats are forbidden.
    #[error("{0} returns to an earlier position, which the mask forbids")]
    Repeats(Move),
    /// It resigns while a move is allowed.
    #[error("the mask allows resigning only when it allows nothing else")]
    EarlyResign,
}

/// One game under an environment's settings, as [`Slots`](crate::Slots) hold it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "", remote = "Self")]
pub struct Episode<O: Observation> {
    format: Format<1>,
    pub(crate) game: Game,
    /// The mode of the next game.
    pub(crate) suits: Suits,
    pub(crate) deal: Option<DealId>,
    /// The index of its deal, if that was drawn from the pool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) drawn: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<Log>,
    pub(crate) moves_left: u16,
    pub(crate) ending: Option<Ending>,
    /// The value whose change is the reward.
    value: f32,
    pub(crate) masker: Masker,
    /// Seeds the next random deal.
    seed: u64,
    #[serde(skip)]
    encoder: O,
}

impl<O: Observation> Serialize for Episode<O> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, out)
    }
}

impl<'de, O: Observation> Deserialize<'de> for Episode<O> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut episode = Self::deserialize(input)?;
        episode.masker.history.convert(episode.game.view());
        Ok(episode)
    }
}

impl<O: Observation> Episode<O> {
    /// Each `stream` of a seed has deals of its own.
    pub(crate) fn new(settings: &Settings, seed: u64, stream: u64) -> Self {
        let mut episode = Self {
            format: Format::default(),
            game: Game::new(DealId::Own(0), settings.suits, settings.dealing),
            suits: settings.suits,
            deal: None,
            drawn: None,
            log: None,
            moves_left: 0,
            ending: None,
            value: 0.0,
            masker: Masker::new(settings.mask),
            seed: first_seed(seed, stream),
            encoder: O::default(),
        };
        episode.restart(Start::Next, settings);
        episode
    }

    /// Takes the next random deals from that stream.
    pub(crate) fn reseed(&mut self, seed: u64, stream: u64) {
        self.seed = first_seed(seed, stream);
    }

    /// Replaces the hidden cards, and all that could give them away.
    pub(crate) fn redeal(&mut self, rng: &mut (impl RngCore + ?Sized)) {
        (self.game, self.deal, self.seed) = (self.game.view().sample(rng), None, rng.next_u64());
        (self.drawn, self.log) = (None, None);
    }

    /// Replaces a random start by a deal of the pool, which comes with its index.
    pub(crate) fn draw(&mut self, start: Start, pool: Option<&DealPool>) -> (Option<u32>, Start) {
        let (Some(pool), Start::Next | Start::Seed(_)) = (pool, &start) else {
            return (None, start);
        };
        if let Start::Seed(seed) = start {
            self.reseed(seed, 0);
        }
        let (index, start) = pool.draw(&mut next_rng(&mut self.seed));
        (Some(index), start)
    }

    /// `start` has been checked.
    pub(crate) fn restart(&mut self, start: Start, settings: &Settings) {
        let Settings { dealing, layout, mut move_limit, .. } = *settings;
        let dealt = |deal| (Some(deal), Game::laid_out(deal, self.suits, dealing, layout));
        (self.deal, self.game) = match start {
            Start::Next => dealt(draw_deal(&mut self.seed)),
            Start::Seed(seed) => {
                self.seed = first_seed(seed, 0);
                dealt(draw_deal(&mut self.seed))
            }
            Start::Deal(deal) => dealt(deal),
            Start::Game(game) => (None, *game),
            Start::View(view, moves_left) => {
                move_limit = moves_left.unwrap_or(move_limit);
                (None, view.sample(&mut next_rng(&mut self.seed)))
            }
        };
        (self.moves_left, self.ending) = (move_limit.get(), None);
        self.value = settings.reward.value(self.game.view(), &settings.potential);
        self.encoder = O::default();
        self.log.iter_mut().for_each(|log| log.begin(&self.game));
        self.masker.restart(self.game.view(), usize::from(self.moves_left) + 1);
    }

    /// The first half of a step, which [`conclude`](Self::conclude) must follow. A refused action
    /// changes nothing.
    #[inline(always)]
    pub(crate) fn act(&mut self, action: Action, info: &mut Info) -> Result<(), RefusedAction> {
        *info = Info::default();
        if self.ending.is_some() {
            return Err(RefusedAction::EpisodeOver);
        }
        let Some(played) = action.to_move(self.game.view()) else {
            self.ending = Some(self.resignation(action)?);
            return Ok(());
        };
        self.play(played, info)
    }

    /// The same for a legal move, in an episode that goes on.
    #[inline(always)]
    pub(crate) fn play(&mut self, played: Move, info: &mut Info) -> Result<(), RefusedAction> {
        if self.masker.forbids(self.game.view(), played) {
            return Err(RefusedAction::Repeats(played));
        }
        self.game.play_unchecked(played);
        self.masker.follow(self.game.view(), played);
        self.encoder.notice(played);
        if let Some(log) = &mut self.log {
            log.push(played);
        }
        self.moves_left = self.moves_left.saturating_sub(1);
        info.played = Some(played);
        Ok(())
    }

    /// Fills in `info`, writes the new mask, and returns the reward.
    #[inline(always)]
    pub(crate) fn conclude(
        &mut self,
        settings: &Settings,
        info: &mut Info,
        mask: &mut Flags,
        listed: Option<&Successors>,
    ) -> f32 {
        let view = self.game.view();
        (info.runs, info.moves) = (view.runs() as u8, view.moves());
        if self.ending.is_some() {
            return self.stand_still(info, mask);
        }
        self.ending = match self.masker.write(view, mask, listed) {
            Status::Playing => (self.moves_left == 0).then_some(Ending::Truncated),
            Status::Won => Some(Ending::Won),
            Status::Lost(_) if info.played.is_some() => Some(Ending::Lost),
            Status::Lost(_) => return self.stand_still(info, mask),
        };
        info.ending = self.ending;
        let value = settings.reward.value(view, &settings.potential);
        let cost = if info.played.is_some() { settings.move_cost } else { 0.0 };
        value - std::mem::replace(&mut self.value, value) - cost
    }

    #[cold]
    #[inline(never)]
    fn stand_still(&self, info: &mut Info, mask: &mut Flags) -> f32 {
        info.ending = self.ending;
        self.write_mask(mask);
        0.0
    }

    #[cold]
    fn resignation(&self, action: Action) -> Result<Ending, RefusedAction> {
        // Any other action is here because it is illegal, and gets its error.
        if action != Action::RESIGN {
            let view = self.game.view();
            let meant = action.meaning(view).ok_or(RefusedAction::NoEmptyColumn)?;
            if let Move::Shift { count: 0, .. } = meant {
                return Err(RefusedAction::NoFit);
            }
            view.check(meant)?;
        }
        match self.game.view().status() {
            _ if !self.mask().allows(action) => Err(RefusedAction::EarlyResign),
            Status::Playing => Ok(Ending::Resigned),
            _ => Ok(Ending::Lost),
        }
    }

    pub(crate) fn info(&self) -> Info {
        let view = self.game.view();
        let (runs, moves) = (view.runs() as u8, view.moves());
        Info { ending: self.ending, runs, moves, ..Info::default() }
    }

    pub(crate) fn mask(&self) -> Mask {
        let mut flags = [false; _];
        self.write_mask(&mut flags);
        Mask(flags)
    }

    /// After truncation it is the one that the game would have had.
    pub(crate) fn write_mask(&self, mask: &mut Flags) {
        if self.ending == Some(Ending::Resigned) {
            mask.fill(false);
        } else if self.masker.write(self.game.view(), mask, None) != Status::Playing {
            // A game that was dealt with no legal move still takes a step to end.
            mask[Action::RESIGN.index()] = self.ending.is_none();
        }
    }

    /// Optional, well before `observe_again`.
    #[inline(always)]
    pub(crate) fn prefetch(&self, out: &[O::Value]) {
        self.encoder.prefetch(out);
    }

    /// Optional before `observe`, which is faster if some other work comes between the two.
    #[inline(always)]
    pub(crate) fn prepare(&mut self) {
        self.encoder.prepare(self.game.view());
    }

    #[inline(always)]
    pub(crate) fn observe(&mut self, out: &mut [O::Value]) {
        self.encoder.write(self.game.view(), self.moves_left, out);
    }

    /// The same, where `out` still holds the last observation, of this game or the one before.
    #[inline(always)]
    pub(crate) fn observe_again(&mut self, out: &mut [O::Value]) {
        self.encoder.rewrite(self.game.view(), self.moves_left, out);
    }
}

/// Hashes the two, so that neighbouring seeds and streams share no deals.
fn first_seed(seed: u64, stream: u64) -> u64 {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng.next_u64()
}

fn draw_deal(seed: &mut u64) -> DealId {
    DealId::for_training(&mut next_rng(seed))
}

fn next_rng(seed: &mut u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(std::mem::replace(seed, seed.wrapping_add(1)))
}
