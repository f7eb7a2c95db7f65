//! The position suite: doubtful choices whose plans have been rolled out, to score a value
//! function in seconds.

mod position;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, io};

use crate::{Difference, GamePhase, InputError};
use flate2::read::GzDecoder;
pub use position::SuitePosition;
use serde::Serialize;
use spider_gym_agents::{Bot, ValueError, ValueFunction};
use spider_gym_env::Suits;

use crate::input::Entries;
use crate::report::text::{INTERVAL, lay_out, signed_range};
use crate::stats::Moments;

/// See [`Moments`]. About the most that one of these choices gives up.
const CAUTION: f64 = 0.1;

/// Positions of one mode.
#[derive(Clone, Debug)]
pub struct Suite {
    /// That mode.
    pub suits: Suits,
    positions: Vec<SuitePosition>,
}

/// How one player did on a suite.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SuiteScore {
    /// Who chose.
    pub agent: String,
    /// The mode.
    pub suits: Suits,
    /// How many positions there are.
    pub positions: usize,
    /// The mean winning chance that its picks gave up, against the plans that rolled out best.
    pub regret: f64,
    /// Student's 95% interval for that.
    pub interval: [f64; 2],
    /// The mean in each phase.
    pub by_phase: BTreeMap<GamePhase, f64>,
    /// Its regret less that of another player, position by position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against_first: Option<Difference>,
    /// Its regret in each position.
    #[serde(skip)]
    pub regrets: Vec<f64>,
}

/// Several scores. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SuiteReport {
    /// One for each player in each mode.
    pub results: Vec<SuiteScore>,
}

impl Suite {
    /// The one that ships for each of these modes.
    pub fn shipped(modes: &[Suits]) -> Vec<Self> {
        let file = GzDecoder::new(&include_bytes!("../../../data/suite.jsonl.gz")[..]);
        let text = io::read_to_string(file).expect("the shipped suite is tested");
        let positions = text.lines().map(|line| serde_json::from_str(line).expect("it is tested"));
        Self::by_mode(modes, positions.collect())
    }

    /// One for each of these modes that a file from `spider suite --make` has positions in.
    pub fn read(path: &Path, modes: &[Suits]) -> Result<Vec<Self>, InputError> {
        let what = "a position from `spider suite --make`";
        Ok(Self::by_mode(modes, Entries::open(path)?.objects(what, SuitePosition::from_json)?))
    }

    fn by_mode(modes: &[Suits], mut positions: Vec<SuitePosition>) -> Vec<Self> {
        let suite = |&suits: &Suits| {
            let own = positions.extract_if(.., |position| position.view.suits() == suits);
            Self { suits, positions: own.collect() }
        };
        modes.iter().map(suite).filter(|suite| !suite.positions.is_empty()).collect()
    }

    /// Scores a value function, which picks the plan with the greatest advantage.
    pub fn score_value(
        &self,
        name: &str,
        value: &mut (impl ValueFunction + ?Sized),
    ) -> Result<SuiteScore, ValueError> {
        let (mut regrets, mut by_phase) = (Vec::new(), BTreeMap::<_, Moments>::new());
        for batch in self.positions.chunks(value.batch_size().max(1)) {
            for (position, pick) in batch.iter().zip(SuitePosition::picks_of(batch, value)?) {
                let regret = position.regret(pick);
                by_phase.entry(GamePhase::of(&position.view)).or_default().add(regret);
                regrets.push(regret);
            }
        }
        let all: Moments = regrets.iter().copied().collect();
        Ok(SuiteScore {
            agent: name.to_owned(),
            suits: self.suits,
            positions: regrets.len(),
            regret: all.mean(),
            interval: all.interval(CAUTION),
            by_phase: by_phase.into_iter().map(|(phase, own)| (phase, own.mean())).collect(),
            against_first: None,
            regrets,
        })
    }

    /// Scores a bot's own value function. One that has none is refused: the listed plan nearest to
    /// its own would say little of its strength.
    pub fn score_bot(&self, bot: &Bot) -> Result<SuiteScore, ValueError> {
        let advice = "compare it by whole games, with `spider eval --sprt --luck`";
        let refusal = || format!("`{}` has no value function to score: {advice}", bot.name());
        self.score_value(bot.name(), &mut *bot.value_function(self.suits).ok_or_else(refusal)?)
    }
}

impl SuiteReport {
    /// Adds a score, and compares it with the first of its mode.
    pub fn add(&mut self, mut score: SuiteScore) {
        let first = self.results.iter().find(|first| first.suits == score.suits);
        score.against_first = first.map(|first| {
            let gaps = score.regrets.iter().zip(&first.regrets).map(|(own, first)| own - first);
            Difference::of(&gaps.collect(), CAUTION, 1.0)
        });
        self.results.push(score);
    }
}

impl fmt::Display for SuiteReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |score: &SuiteScore| {
            let points = |chance: &f64| format!("{:.3}", 100.0 * chance);
            let in_phase = |phase| score.by_phase.get(&phase).map(points).unwrap_or_default();
            let gap = score.against_first.map(|gap| {
                (format!("{:+.3}", 100.0 * gap.difference), signed_range(gap.interval, 100.0, 3))
            });
            let (gap, interval) = gap.unwrap_or_default();
            vec![
                ("agent", score.agent.clone()),
                ("suits", score.suits.to_string()),
                ("positions", score.positions.to_string()),
                ("regret", points(&score.regret)),
                ("opening", in_phase(GamePhase::Opening)),
                ("middlegame", in_phase(GamePhase::Middlegame)),
                ("endgame", in_phase(GamePhase::Endgame)),
                ("against the first", gap),
                (INTERVAL, interval),
            ]
        };
        f.write_str(&lay_out(self.results.iter().map(row)))?;
        writeln!(f, "Regret is in points of winning chance a choice, so less is better.")
    }
}
