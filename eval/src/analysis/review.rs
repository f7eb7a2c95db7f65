//! Splits a game's result into luck and play, by comparing each choice with a rival bot's.

use serde::Serialize;
use smart_default::SmartDefault;
use spider_gym_env::{Game, IllegalMove, Move, Status, View};

use super::decisions::{Decision, GamePhase, decisions};
use super::forecast::{Forecast, SAMPLES};
use super::judge::{Judge, Valuer};
use super::luck::Luck;
use super::words::ending_in;
use crate::Replay;
use crate::stats::Z;
use spider_gym_agents::planner::{Plan, view_after_moves};
use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Registry};

/// A choice that gave up less than this is not worth showing.
const LEAST_SHOWN: f64 = 0.005;
/// About twice the net's usual error in the gap between two plans, in log-odds, as in the search.
const DOUBT: f64 = 0.1;
const ENDGAME_DOUBT: f64 = 0.3;

/// Reviews games, knowing at each choice only what the player knew.
#[derive(Clone, Debug, SmartDefault)]
pub struct Reviewer {
    /// Whose plans the player's are compared with. `neural` by default.
    #[default(Registry::standard().bot("neural").expect("it is built in"))]
    pub rival: Bot,
    /// Values both plans, and finds the luck.
    pub judge: Judge,
    /// How many deals of the stock two plans are compared on.
    #[default(SAMPLES)]
    pub samples: usize,
    /// Seeds the rival and those samples. It doesn't change the luck.
    pub seed: u64,
}

/// Why a game could not be reviewed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    /// One of its moves is illegal.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
    /// The rival gave no plan.
    #[error("the reviewing agent failed: {0}")]
    Rival(#[from] AgentFault),
}

/// What a review found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// The same as [`Judge::luck`] gives.
    pub luck: Luck,
    /// The part of it that the starting position gave.
    pub starting_luck: f64,
    /// The chance of winning at the start, and after each move.
    pub chances: Vec<f64>,
    /// In the order of play.
    pub choices: Vec<ReviewedChoice>,
}

/// The moves from one sight of a new card to the next, beside the rival's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReviewedChoice {
    /// How many moves were played before it. Moves that begin both plans, if they differ, count as before.
    pub at: usize,
    /// The view there.
    pub view: View,
    /// The player's moves from there.
    pub played: Vec<Move>,
    /// The rival's. There are none if it would resign, or comes to the same table.
    pub rival: Vec<Move>,
    /// The chance of winning after `played`, before its card is seen.
    pub chance: f64,
    /// The same after `rival`.
    pub rival_chance: f64,
    /// Half the width of a 95% interval for their difference, from the sampling of deals and the judge's
    /// usual error.
    pub margin: f64,
    /// The luck of the cards that it brought to light.
    pub luck: f64,
    /// When it was made.
    pub phase: GamePhase,
    /// What it was about.
    pub kind: ChoiceKind,
}

/// What a choice was about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChoiceKind {
    /// Neither plan deals.
    #[strum(to_string = "turning a card")]
    Turn,
    /// Both do.
    #[strum(to_string = "preparing a deal")]
    Deal,
    /// Only one does.
    #[strum(to_string = "when to deal")]
    WhenToDeal,
    /// The game ended here without a win.
    #[strum(to_string = "giving up")]
    GivingUp,
}

impl Review {
    /// The winning chance that the player's choices gave up in all.
    pub fn error(&self) -> f64 {
        self.choices.iter().map(ReviewedChoice::error).fold(0.0, |sum, error| sum + error)
    }

    /// The choices in which the rival has another plan, the costliest first.
    pub fn disputed(&self) -> Vec<&ReviewedChoice> {
        let mut choices: Vec<_> = self.choices.iter().filter(|own| !own.rival.is_empty()).collect();
        choices.sort_by(|a, b| b.cost().total_cmp(&a.cost()));
        choices
    }

    /// Those that gave up enough to be worth showing.
    pub fn costliest(&self) -> Vec<&ReviewedChoice> {
        self.disputed().into_iter().filter(|choice| choice.error() >= LEAST_SHOWN).collect()
    }
}

impl ReviewedChoice {
    /// The winning chance that it gave up. It is 0 where the player did as well as the rival or better.
    pub fn error(&self) -> f64 {
        self.cost().max(0.0)
    }

    /// The same, but negative where the player chose better.
    pub fn cost(&self) -> f64 {
        self.rival_chance - self.chance
    }

    /// A 95% interval for the cost.
    pub fn interval(&self) -> [f64; 2] {
        [-self.margin, self.margin].map(|side| (self.cost() + side).clamp(-1.0, 1.0))
    }

    /// Such as "empties column 4, then turns a card in column 7".
    pub fn played_in_words(&self) -> String {
        let ending = if self.kind == ChoiceKind::GivingUp { "gives up" } else { "stops" };
        ending_in(&self.view, &self.played, ending)
    }

    /// The same for the rival's plan.
    pub fn rival_in_words(&self) -> String {
        ending_in(&self.view, &self.rival, "gives up")
    }
}

impl Reviewer {
    /// One that goes by this bot, and by its value net if it has one.
    pub fn by(rival: Bot) -> Self {
        Self { judge: Judge::of(&rival).unwrap_or_default(), rival, ..Self::default() }
    }

    /// Reviews a recorded game.
    pub fn review_game(&self, game: &Replay) -> Result<Review, ReviewError> {
        self.review(&game.start, &game.moves, game.outcome.is_giving_up())
    }

    /// `gave_up` says that the game ended without a win, and was not just left unfinished.
    pub fn review(
        &self,
        start: &Game,
        moves: &[Move],
        gave_up: bool,
    ) -> Result<Review, ReviewError> {
        let mut valuer = self.judge.valuer(start.view().suits());
        let luck = valuer.starting_luck(start.view());
        let chances = vec![valuer.value(start.view())];
        let mut review = Review { luck, starting_luck: luck.total, chances, choices: Vec::new() };
        for decision in decisions(start, moves)? {
            let Decision { view, played, came, .. } = &decision;
            let gave_up = gave_up && !decision.shows_card() && came.status() != Status::Won;
            if view.status() != Status::Playing || played.is_empty() && !gave_up {
                continue;
            }
            let luck = valuer.luck_after(&decision);
            let choice = self.compare(&mut valuer, &decision, gave_up, luck.total)?;
            if !played.is_empty() {
                review.chances.extend(played[1..].iter().map(|_| choice.chance));
                review.chances.push((choice.chance + luck.total).clamp(0.0, 1.0));
            }
            review.luck = review.luck + luck;
            review.choices.push(choice);
        }
        Ok(review)
    }

    fn compare(
        &self,
        valuer: &mut Valuer,
        decision: &Decision<'_>,
        gave_up: bool,
        luck: f64,
    ) -> Result<ReviewedChoice, AgentFault> {
        let &Decision { at, ref view, played, came } = decision;
        let mut rival = self.plan(view)?;
        // A game that was left unfinished is judged as if the rival went on with it.
        let is_unfinished = !gave_up && !decision.shows_card() && came.status() == Status::Playing;
        let whole = [played, &if is_unfinished { self.plan(&came)? } else { Vec::new() }].concat();
        let deals = [&whole, &rival].map(|plan| plan.last() == Some(&Move::Deal));
        let tables =
            [&whole, &rival].map(|plan| view_after_moves(view, plan).tableau().fingerprint());
        let is_alike = deals[0] == deals[1] && tables[0] == tables[1];

        let mut forecast = |plan: &[Move]| {
            valuer.forecast_plan(view, plan, self.samples.max(2), &mut decision.rng(self.seed))
        };
        let (ours, theirs) = (forecast(&whole), forecast(if is_alike { &whole } else { &rival }));
        if is_alike {
            rival.clear();
        }
        let shared = played.iter().zip(&rival).take_while(|(ours, theirs)| ours == theirs).count();
        // Any world will do, since the plans part before a card is seen.
        let mut parting = view.determinize(&mut decision.rng(0));
        played[..shared].iter().for_each(|&next| _ = parting.play(next));
        Ok(ReviewedChoice {
            at: at + shared,
            view: *parting.view(),
            played: played[shared..].to_vec(),
            rival: rival.split_off(shared),
            chance: ours.mean,
            rival_chance: theirs.mean,
            margin: margin(view, &ours, &theirs),
            luck,
            phase: GamePhase::of(view),
            kind: match deals {
                _ if gave_up => ChoiceKind::GivingUp,
                [false, false] => ChoiceKind::Turn,
                [true, true] => ChoiceKind::Deal,
                _ => ChoiceKind::WhenToDeal,
            },
        })
    }

    /// Each choice gets a new agent, since the game has not followed an earlier one's plans.
    fn plan(&self, view: &View) -> Result<Plan, AgentFault> {
        Ok(GuardedAgent::new(&self.rival, view, self.seed).own_plan(view)?.unwrap_or_default())
    }
}

fn margin(view: &View, ours: &Forecast, theirs: &Forecast) -> f64 {
    let doubt = if view.deals_left() == 0 { ENDGAME_DOUBT } else { DOUBT };
    let [ours_off, theirs_off] =
        [ours.mean, theirs.mean].map(|chance| doubt * chance * (1.0 - chance));
    libm::hypot(Z * standard_error(ours, theirs), ours_off.max(theirs_off))
}

/// Of the difference of two means, whose samples are paired.
fn standard_error(ours: &Forecast, theirs: &Forecast) -> f64 {
    let count = ours.samples.len().max(theirs.samples.len()).max(2);
    let deviation = |of: &Forecast, at: usize| of.samples.get(at).map_or(0.0, |own| own - of.mean);
    let gaps = (0..count).map(|at| deviation(theirs, at) - deviation(ours, at));
    (gaps.map(|gap| gap * gap).sum::<f64>() / (count * (count - 1)) as f64).sqrt()
}
