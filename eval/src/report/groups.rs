//! Several training seeds of one method, taken together, and one method against another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;
use spider_gym_env::{Dealing, Layout, Suits};
use wildmatch::WildMatch;

use super::Mode;
use super::builder::{Entrant, ReportBuilder};
use crate::stats::{between_methods, over_seeds_and_deals, probability_of_improvement};
use crate::{InputError, Report};

/// A name for the agents whose names fit a pattern: `td=neural:runs/2suit-?`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    name: String,
    pattern: String,
}

impl FromStr for Group {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let (name, pattern) = text.split_once('=').unwrap_or_default();
        Self::new(name, pattern)
    }
}

impl Group {
    /// In the pattern, `*` stands for any text and `?` for one character.
    pub fn new(name: &str, pattern: &str) -> Result<Self, InputError> {
        let [name, pattern] = [name, pattern].map(|part| part.trim().to_owned());
        if name.is_empty() || pattern.is_empty() {
            return Err(InputError::new("expected NAME=PATTERN, as in td=neural:runs/2suit-?"));
        }
        Ok(Self { name, pattern })
    }
}

/// How a method did in one mode, over its seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupStanding {
    /// The group's name.
    pub group: String,
    /// Its members, one for each seed.
    pub agents: Vec<String>,
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// The layout, which JSON leaves out if it is the standard one.
    #[serde(skip_serializing_if = "Layout::is_standard")]
    pub layout: Layout,
    /// How many deals all of them played. Only those count.
    pub deals: u64,
    /// The mean of their win rates.
    pub win_rate: f64,
    /// A 95% interval for the method's win rate, over both seeds and deals.
    pub interval: [f64; 2],
    /// How many of its members' games are on other deals.
    #[serde(skip)]
    pub games_left_out: u64,
}

/// Two methods in one mode, on the deals that all their seeds played.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupComparison {
    /// The first and the second.
    pub groups: [String; 2],
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// The layout, which JSON leaves out if it is the standard one.
    #[serde(skip_serializing_if = "Layout::is_standard")]
    pub layout: Layout,
    /// How many deals those are.
    pub deals: u64,
    /// The first's mean win rate less the second's.
    pub difference: f64,
    /// A 95% interval for it, over both seeds and deals.
    pub interval: [f64; 2],
    /// The chance that a seed of the first wins more than a seed of the second. A tie counts half.
    pub probability_of_improvement: f64,
}

/// Some groups' standings and comparisons.
#[derive(Clone, Debug, Default)]
pub struct Grouped(Vec<GroupStanding>, Vec<GroupComparison>);

impl Grouped {
    /// The same report, with these as its `groups` and its `group_comparisons`.
    pub fn added_to(&self, report: Report) -> Report {
        Report { groups: self.0.clone(), group_comparisons: self.1.clone(), ..report }
    }
}

type Modes<'a> = BTreeMap<Mode, Vec<Entrant<'a>>>;
type Members<'a> = Vec<&'a Entrant<'a>>;

impl ReportBuilder {
    /// How each group of seeds did in each mode in which it has members, and how each pair of groups
    /// that share no member compares.
    pub fn grouped(&self, groups: &[Group]) -> Result<Grouped, InputError> {
        let (modes, mut grouped, mut by_mode) = (self.modes(), Grouped::default(), BTreeMap::new());
        for group in groups {
            for (mode, members) in group.members(&modes)? {
                grouped
                    .0
                    .push(group.standing(mode, &members).map_err(|cause| refusal(mode, cause))?);
                by_mode.entry(mode).or_insert_with(Vec::new).push((&group.name, members));
            }
        }
        for (mode, groups) in by_mode {
            let pairs = groups.iter().array_combinations();
            grouped.1.extend(pairs.filter_map(|pair| comparison(mode, pair)));
        }
        Ok(grouped)
    }
}

fn refusal((suits, ..): Mode, cause: String) -> InputError {
    InputError::new(format!("in {suits}-suit games {cause}"))
}

/// Whether each won, for each deal that all played.
fn shared_results(members: &[&Entrant<'_>]) -> Vec<Vec<bool>> {
    let results = |deal| members.iter().map(|member| Some(member.games.get(deal)?.won())).collect();
    members[0].games.keys().filter_map(results).collect()
}

fn comparison(mode: Mode, pair: [&(&String, Members<'_>); 2]) -> Option<GroupComparison> {
    let ((suits, dealing, layout), [(_, first), (_, second)]) = (mode, pair);
    let all = [&first[..], second].concat();
    let wins = shared_results(&all);
    if wins.len() < 2 || !all.iter().map(|member| &member.name).all_unique() {
        return None;
    }
    let (difference, interval) = between_methods(&wins, first.len());
    Some(GroupComparison {
        groups: pair.map(|(name, _)| (*name).clone()),
        suits,
        dealing,
        layout,
        deals: wins.len() as u64,
        difference,
        interval,
        probability_of_improvement: probability_of_improvement(&wins, first.len()),
    })
}

impl Group {
    /// In each mode that has some.
    fn members<'a>(&self, modes: &'a Modes<'a>) -> Result<Vec<(Mode, Members<'a>)>, InputError> {
        let (pattern, glob) = (&self.pattern, WildMatch::new(&self.pattern));
        let fits = |own: &&Entrant<'_>| glob.matches(&own.player.agent) || glob.matches(&own.name);
        let agents: HashSet<_> =
            modes.values().flatten().filter(fits).map(|own| &own.player.agent).collect();
        if agents.is_empty() {
            return Err(InputError::new(format!("no agent fits `{pattern}`")));
        }
        let is_renamed =
            |own: &&Entrant<'_>| agents.contains(&own.player.agent) && own.name != own.player.agent;
        let mut found = Vec::new();
        for (&mode, entrants) in modes {
            let members: Vec<_> = entrants.iter().filter(fits).collect();
            if !members.is_empty() {
                found.push((mode, members));
            } else if let Some(Entrant { name, .. }) = entrants.iter().find(is_renamed) {
                return Err(refusal(
                    mode,
                    format!(
                        "nobody fits `{pattern}`, since the terms of other games make the name `{name}` there"
                    ),
                ));
            }
        }
        Ok(found)
    }

    fn standing(&self, mode: Mode, members: &[&Entrant<'_>]) -> Result<GroupStanding, String> {
        let (Self { name, pattern }, (suits, dealing, layout)) = (self, mode);
        let agents: Vec<_> = members.iter().map(|member| member.name.clone()).collect();
        if let [agent] = &agents[..] {
            return Err(format!(
                "only {agent} fits `{pattern}`, and one seed says nothing of others"
            ));
        }
        let mut by_weights = HashMap::new();
        for (agent, member) in agents.iter().zip(members) {
            if let Some(twin) =
                member.player.weights().and_then(|own| by_weights.insert(own, agent))
            {
                return Err(format!(
                    "{twin} and {agent} have the same weights, so they are not two seeds"
                ));
            }
        }
        let wins = shared_results(members);
        if wins.len() < 2 {
            return Err(format!("the agents that fit `{pattern}` share fewer than two deals"));
        }
        let ((win_rate, interval), deals) = (over_seeds_and_deals(&wins), wins.len() as u64);
        Ok(GroupStanding {
            group: name.clone(),
            agents,
            suits,
            dealing,
            layout,
            deals,
            win_rate,
            interval,
            games_left_out: members.iter().map(|member| member.games.len() as u64 - deals).sum(),
        })
    }
}
