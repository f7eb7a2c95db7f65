//! Several training seeds of one method, taken together.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use serde::Serialize;
use spider_gym_env::{Dealing, Suits};
use wildmatch::WildMatch;

use super::Mode;
use super::builder::{Entrant, ReportBuilder};
use crate::InputError;
use crate::stats::over_seeds_and_deals;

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

impl ReportBuilder {
    /// How a group of seeds did in each mode in which it has members, for a report's `groups`.
    pub fn standings_of(&self, group: &Group) -> Result<Vec<GroupStanding>, InputError> {
        let (modes, pattern, glob) = (self.modes(), &group.pattern, WildMatch::new(&group.pattern));
        let fits = |own: &&Entrant<'_>| glob.matches(&own.player.agent) || glob.matches(&own.name);
        let agents: HashSet<_> =
            modes.values().flatten().filter(fits).map(|own| &own.player.agent).collect();
        if agents.is_empty() {
            return Err(InputError::new(format!("no agent fits `{pattern}`")));
        }
        let is_renamed =
            |own: &&Entrant<'_>| agents.contains(&own.player.agent) && own.name != own.player.agent;
        let mut standings = Vec::new();
        for (&mode, entrants) in &modes {
            let refusal = |cause| InputError::new(format!("in {}-suit games {cause}", mode.0));
            let members: Vec<_> = entrants.iter().filter(fits).collect();
            if !members.is_empty() {
                standings.push(group.standing(mode, &members).map_err(refusal)?);
            } else if let Some(Entrant { name, .. }) = entrants.iter().find(is_renamed) {
                return Err(refusal(format!(
                    "nobody fits `{pattern}`, since the terms of other games make the name `{name}` there"
                )));
            }
        }
        Ok(standings)
    }
}

impl Group {
    fn standing(&self, mode: Mode, members: &[&Entrant<'_>]) -> Result<GroupStanding, String> {
        let (Self { name, pattern }, (suits, dealing)) = (self, mode);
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
        let results =
            |deal| members.iter().map(|member| Some(member.games.get(deal)?.won())).collect();
        let wins: Vec<Vec<bool>> = members[0].games.keys().filter_map(results).collect();
        if wins.len() < 2 {
            return Err(format!("the agents that fit `{pattern}` share fewer than two deals"));
        }
        let ((win_rate, interval), deals) = (over_seeds_and_deals(&wins), wins.len() as u64);
        Ok(GroupStanding {
            group: name.clone(),
            agents,
            suits,
            dealing,
            deals,
            win_rate,
            interval,
            games_left_out: members.iter().map(|member| member.games.len() as u64 - deals).sum(),
        })
    }
}
