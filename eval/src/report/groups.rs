//! Several training seeds of one method, taken together.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use serde::Serialize;
use spider_gym_env::{Dealing, Suits};
use wildmatch::WildMatch;

use super::builder::{Entrant, ModeResults};
use crate::stats::over_seeds_and_deals;

/// A name for the agents whose names fit a pattern: `td=neural:runs/2suit-?`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    name: String,
    pattern: String,
}

/// Why text names no group.
#[derive(Debug, thiserror::Error)]
#[error("expected NAME=PATTERN, as in td=neural:runs/2suit-?")]
#[non_exhaustive]
pub struct ParseGroupError;

impl FromStr for Group {
    type Err = ParseGroupError;

    fn from_str(text: &str) -> Result<Self, ParseGroupError> {
        let (name, pattern) = text.split_once('=').ok_or(ParseGroupError)?;
        let [name, pattern] = [name, pattern].map(|part| part.trim().to_owned());
        if name.is_empty() || pattern.is_empty() {
            Err(ParseGroupError)
        } else {
            Ok(Self { name, pattern })
        }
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

/// Why a group can't be reported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GroupError {
    /// Its pattern fits nobody.
    #[error("no agent fits `{0}`")]
    NoMembers(String),
    /// Two members are the same net.
    #[error("{0} and {1} have the same weights, so they are not two seeds")]
    SameWeights(String, String),
    /// It has only one member in some mode.
    #[error(
        "in {suits}-suit games only {agent} fits `{pattern}`, and one seed says nothing of others"
    )]
    OneMember {
        /// Its pattern.
        pattern: String,
        /// That member.
        agent: String,
        /// The mode.
        suits: Suits,
    },
    /// Its members have too few deals in common in some mode.
    #[error("in {suits}-suit games the agents that fit `{pattern}` share fewer than two deals")]
    NoDeals {
        /// Its pattern.
        pattern: String,
        /// The mode.
        suits: Suits,
    },
    /// Games on other terms have changed its members' names in some mode.
    #[error(
        "in {suits}-suit games nobody fits `{pattern}`, since the terms of other games make the name `{agent}` there"
    )]
    Renamed {
        /// Its pattern.
        pattern: String,
        /// One of those names.
        agent: String,
        /// The mode.
        suits: Suits,
    },
}

impl Group {
    /// One for each mode in which it has members.
    pub(crate) fn standings(
        &self,
        modes: &[ModeResults<'_>],
    ) -> Result<Vec<GroupStanding>, GroupError> {
        let glob = WildMatch::new(&self.pattern);
        let fits =
            |entrant: &Entrant<'_>| glob.matches(entrant.agent) || glob.matches(entrant.name);
        let everyone = modes.iter().flat_map(ModeResults::entrants);
        let agents: HashSet<_> = everyone.filter(fits).map(|member| member.agent).collect();
        let mut standings = Vec::new();
        for results in modes {
            let members: Vec<_> = results.entrants().filter(fits).collect();
            if !members.is_empty() {
                standings.push(self.standing(results, &members)?);
            } else if let Some(renamed) = results
                .entrants()
                .find(|other| agents.contains(other.agent) && other.name != other.agent)
            {
                let (pattern, agent) = (self.pattern.clone(), renamed.name.to_owned());
                return Err(GroupError::Renamed { pattern, agent, suits: results.suits });
            }
        }
        if standings.is_empty() {
            Err(GroupError::NoMembers(self.pattern.clone()))
        } else {
            Ok(standings)
        }
    }

    fn standing(
        &self,
        results: &ModeResults<'_>,
        members: &[Entrant<'_>],
    ) -> Result<GroupStanding, GroupError> {
        let (pattern, suits, dealing) = (self.pattern.clone(), results.suits, results.dealing);
        let agents: Vec<_> = members.iter().map(|member| member.name.to_owned()).collect();
        if let [agent] = &agents[..] {
            return Err(GroupError::OneMember { pattern, agent: agent.clone(), suits });
        }
        let mut by_weights = HashMap::new();
        for member in members.iter().filter(|member| member.weights.is_some()) {
            if let Some(twin) = by_weights.insert(member.weights, member.name) {
                return Err(GroupError::SameWeights(twin.to_owned(), member.name.to_owned()));
            }
        }
        let results =
            |deal| members.iter().map(|member| Some(member.games.get(deal)?.won())).collect();
        let wins: Vec<Vec<bool>> = members[0].games.keys().filter_map(results).collect();
        if wins.len() < 2 {
            return Err(GroupError::NoDeals { pattern, suits });
        }
        let (win_rate, interval) = over_seeds_and_deals(&wins);
        let (group, deals) = (self.name.clone(), wins.len() as u64);
        let games_left_out = members.iter().map(|member| member.games.len() as u64 - deals).sum();
        Ok(GroupStanding {
            group,
            agents,
            suits,
            dealing,
            deals,
            win_rate,
            interval,
            games_left_out,
        })
    }
}
