//! Grades deals by how often a fast bot wins them over varied play.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use spider_gym_agents::{Bot, Registry};
use spider_gym_env::{DealId, Dealing, Game, Layout, Suits};
use spider_gym_io::lock;

use crate::records::hash;
use crate::{Deal, Evaluation, Played};

/// How hard a deal is for an honest player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Grade {
    /// Won in 13 to 16 plays of 16.
    Easy,
    /// In 8 to 12.
    Medium,
    /// In 3 to 7.
    Hard,
    /// In 2 at most.
    Expert,
}

impl Grade {
    /// That of a deal which was won in so many of [`Grader::PLAYS`].
    pub fn of(wins: u64) -> Self {
        match wins {
            13.. => Self::Easy,
            8.. => Self::Medium,
            3.. => Self::Hard,
            _ => Self::Expert,
        }
    }
}

/// Looks a deal's grade up among those that ship, and else finds it.
#[derive(Debug, SmartDefault)]
pub struct Grader {
    #[default(Registry::standard().bot(Self::AGENT).expect("it is built in"))]
    bot: Bot,
    /// The wins on each start, by its hash.
    found: Mutex<HashMap<u64, u64>>,
}

impl Grader {
    /// Who plays. Its noise makes each seed take another path, and is too small to weaken it.
    pub const AGENT: &str = "neural:effort=0.01,noise=0.01";
    /// How often it plays each deal.
    pub const PLAYS: u64 = 16;

    /// How often it wins a game's start, whose id is `id`.
    pub fn wins(&self, id: Option<DealId>, start: &Game) -> u64 {
        let (suits, dealing) = (start.view().suits(), start.view().dealing());
        let key = || hash(serde_json::json!(start).to_string());
        let shipped = shipped(id, suits).filter(|_| {
            dealing == Dealing::Strict && Layout::of(start.view()) == Some(Layout::STANDARD)
        });
        if let Some(wins) =
            shipped.map(|row| row.wins).or_else(|| lock(&self.found).get(&key()).copied())
        {
            return wins;
        }
        let deal = Deal::Position(start.position().into());
        let is_won = |&seed: &u64| {
            let terms = Evaluation { seed, dealing, ..Evaluation::default() };
            terms.play(&self.bot, &deal, suits).is_ok_and(|(_, played)| played.won())
        };
        let wins = (0..Self::PLAYS).filter(is_won).count() as u64;
        lock(&self.found).insert(key(), wins);
        wins
    }
}

/// What the deals of a graded set may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Reporting,
    Training,
}

#[derive(Deserialize)]
struct Row {
    deal: u64,
    suits: Suits,
    grade: Grade,
    wins: u64,
}

/// By mode, and then by deal. Published results name these sets, so they never change.
static SHIPPED: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = csv::Reader::from_reader(&include_bytes!("../../data/grades.csv")[..]);
    rows.into_deserialize().collect::<Result<_, _>>().expect("the shipped grades are tested")
});

pub fn shipped_deals(grade: Grade, purpose: Purpose, suits: Suits) -> impl Iterator<Item = DealId> {
    let fits = move |row: &&Row| {
        let is_for_training = row.deal >= DealId::VALIDATION.end;
        (row.grade, row.suits, is_for_training) == (grade, suits, purpose == Purpose::Training)
    };
    SHIPPED.iter().filter(fits).map(|row| DealId::Own(row.deal))
}

fn shipped(id: Option<DealId>, suits: Suits) -> Option<&'static Row> {
    let Some(DealId::Own(number)) = id else { return None };
    let at = SHIPPED.binary_search_by_key(&(suits, number), |row| (row.suits, row.deal));
    SHIPPED.get(at.ok()?)
}

/// The shipped grades of a player's deals in one mode. They show where a list of deals was made by
/// grade, which its records can't say.
#[derive(Clone, Debug, Default)]
pub struct GradesMet {
    mode: Option<Suits>,
    grades: BTreeSet<Grade>,
    deals: i32,
}

impl GradesMet {
    pub fn add(&mut self, game: &Played) {
        if let Some(row) = shipped(game.deal, game.suits).filter(|_| game.layout.is_standard()) {
            (self.mode, self.deals) = (Some(game.suits), self.deals + 1);
            self.grades.insert(row.grade);
        }
    }

    /// The chance that so many random deals have no other grades.
    pub fn chance(&self) -> f64 {
        let Some(suits) = self.mode else { return 1.0 };
        let rows = || SHIPPED.iter().filter(|row| row.suits == suits);
        let alike = rows().filter(|row| self.grades.contains(&row.grade)).count();
        (alike as f64 / rows().count() as f64).powi(self.deals)
    }
}
