//! A plan as a row of numbers.

use spider_gym_env::{Compact, FeatureBytes, Features, Observation, ObservationError, View};

use crate::hand_made::Phase;
use crate::planner::{Candidate, PlanEnd};

/// A plan's own facts, as they stand at the end of a compact row.
type Facts = [u8; 16];

const END: usize = 0;
const MOVES: usize = 1;
const RUNS: usize = 2;
const HINT: usize = 6;
const LAG: usize = 8;
/// In the order in which they are numbered, from 1. A row of zeros is no plan.
const ENDS: [PlanEnd; 4] = [PlanEnd::Turn, PlanEnd::Deal, PlanEnd::Win, PlanEnd::Replan];
/// A lag of 1 in log-odds.
const LAG_UNIT: f64 = 1024.0;

/// A kind of observation that also describes plans. A plan's row is the observation of its
/// afterstate, that of the position beyond, and its own facts. `docs/observations.md` lists
/// each entry.
pub trait PlanObservation: Observation {
    /// How many entries a plan's row has.
    const PLAN_LEN: usize;

    /// Writes a plan over the first [`PLAN_LEN`](Self::PLAN_LEN) entries of `out`. Only with
    /// `hints` does it tell the hand-made score.
    fn fill_plan(plan: &Candidate, hints: bool, out: &mut [Self::Value]);
}

impl PlanObservation for Compact {
    const PLAN_LEN: usize = 2 * Self::LEN + size_of::<Facts>();

    fn fill_plan(plan: &Candidate, hints: bool, out: &mut [u8]) {
        fill_tables::<Self>(plan, out).copy_from_slice(&facts(plan, hints));
    }
}

impl PlanObservation for Features {
    const PLAN_LEN: usize = 2 * Self::LEN + Self::ROW;

    fn fill_plan(plan: &Candidate, hints: bool, out: &mut [f32]) {
        fill_features(plan, &facts(plan, hints), out);
    }
}

impl PlanObservation for FeatureBytes {
    const PLAN_LEN: usize = Features::PLAN_LEN;

    fn fill_plan(plan: &Candidate, hints: bool, out: &mut [u8]) {
        let row = fact_features(plan, &facts(plan, hints));
        let bytes = row.map(|share| (share * f32::from(Self::ONE)) as u8);
        fill_tables::<Self>(plan, out).copy_from_slice(&bytes);
    }
}

impl Candidate {
    /// The plan in a compact row with hints. It has no moves, since a row doesn't list them.
    pub fn from_row(row: &[u8]) -> Result<Self, ObservationError> {
        match decode(row)? {
            (_, facts) if facts[HINT] == 0 => {
                Err(ObservationError::Damaged("the plan has no hints, which need `hints` set"))
            }
            (plan, _) => Ok(plan),
        }
    }

    /// Turns a compact row into a row of features. A row of zeros stays one.
    pub fn expand_row(row: &[u8], out: &mut [f32]) -> Result<(), ObservationError> {
        if row.len() == Compact::PLAN_LEN && row.iter().all(|&byte| byte == 0) {
            out[..Features::PLAN_LEN].fill(0.0);
            return Ok(());
        }
        decode(row).map(|(plan, facts)| fill_features(&plan, facts, out))
    }
}

/// Returns the rest of the row.
fn fill_tables<'a, O: PlanObservation>(
    plan: &Candidate,
    out: &'a mut [O::Value],
) -> &'a mut [O::Value] {
    O::fill(&plan.afterstate, 0, out);
    match plan.beyond == plan.afterstate {
        true => out.copy_within(..O::LEN, O::LEN),
        false => O::fill(&plan.beyond, 0, &mut out[O::LEN..]),
    }
    &mut out[2 * O::LEN..O::PLAN_LEN]
}

fn facts(plan: &Candidate, hints: bool) -> Facts {
    let mut facts = Facts::default();
    facts[END] = ENDS.iter().position(|&end| end == plan.end).map_or(0, |at| at as u8 + 1);
    facts[MOVES] = plan.moves.len().try_into().unwrap_or(u8::MAX);
    facts[RUNS..HINT].copy_from_slice(&plan.runs);
    if hints {
        facts[HINT] = 1 + u8::from(plan.phase == Phase::Deal);
        facts[LAG..LAG + 2].copy_from_slice(&((-plan.score * LAG_UNIT) as u16).to_le_bytes());
    }
    facts
}

fn lag(facts: &Facts) -> f64 {
    f64::from(u16::from_le_bytes([facts[LAG], facts[LAG + 1]])) / LAG_UNIT
}

fn fill_features(plan: &Candidate, facts: &Facts, out: &mut [f32]) {
    fill_tables::<Features>(plan, out).copy_from_slice(&fact_features(plan, facts));
}

fn fact_features(plan: &Candidate, facts: &Facts) -> [f32; Features::ROW] {
    let share = |amount: f32, whole: f32| (amount / whole).min(1.0);
    let mut out = [0.0; Features::ROW];
    out[usize::from(facts[END]) - 1] = 1.0;
    out[ENDS.len()..][..5].copy_from_slice(&[
        share(facts[MOVES].into(), 64.0),
        share(plan.runs.into_iter().map(f32::from).sum(), 8.0),
        f32::from(facts[HINT] == 1),
        f32::from(facts[HINT] == 2),
        share(lag(facts) as f32, 8.0),
    ]);
    out
}

fn decode(row: &[u8]) -> Result<(Candidate, &Facts), ObservationError> {
    let shape =
        || ObservationError::Shape { expected: vec![Compact::PLAN_LEN], found: vec![row.len()] };
    let parts = row.split_last_chunk().filter(|_| row.len() == Compact::PLAN_LEN);
    let (tables, facts): (_, &Facts) = parts.ok_or_else(shape)?;
    let end = usize::from(facts[END]).checked_sub(1).and_then(|at| ENDS.get(at));
    let end =
        *end.ok_or(ObservationError::Damaged("the row is only padding, and holds no plan"))?;
    let (afterstate, beyond) = tables.split_at(Compact::LEN);
    let (afterstate, beyond) =
        (Compact::decode_afterstate(afterstate)?.0, Compact::decode_afterstate(beyond)?.0);
    let runs = std::array::from_fn(|suit| facts[RUNS + suit]);
    let unseen = |view: &View| (view.suits(), view.deals_left(), view.tableau().face_down_count());
    if unseen(&afterstate) != unseen(&beyond)
        || runs.iter().zip(afterstate.runs_by_suit()).any(|(&own, all)| own > all)
    {
        return Err(ObservationError::Damaged("its parts are not of one plan"));
    }
    let phase = if facts[HINT] == 2 { Phase::Deal } else { Phase::Play };
    Ok((
        Candidate { moves: Vec::new(), end, afterstate, beyond, score: -lag(facts), phase, runs },
        facts,
    ))
}
