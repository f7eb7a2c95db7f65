//! `search`, and what all bots that search share.

use std::path::Path;
use std::sync::Arc;

use spider_gym_env::Suits;
use spider_gym_io::expand_home;

use super::follower::Follower;
use crate::hand_made::{Modes, Weights};
use crate::search::{Search, SearchParams};
use crate::value::net::SharedNet;
use crate::value::{HandMade, ValueFunction};
use crate::{Bot, BotError, Options};

/// The search, with the hand-made evaluation as its value function.
pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let usual = SearchParams::default().with_toml(include_str!("search.toml"));
    let usual = usual.expect("it is tested");
    let (params, modes) = (take_params(options, usual)?, Modes::from_options(options)?);
    let mut bot = bot("search", params, usual, None, move |suits| (HandMade, modes.of(suits)));
    bot.is_calibrated = params == usual && options.files.is_empty();
    Ok(modes.attach_to(bot))
}

/// Takes `params=FILE`, and then the settings that a name can give directly.
pub fn take_params(
    options: &mut Options,
    mut params: SearchParams,
) -> Result<SearchParams, BotError> {
    if let Some(path) = options.take::<String>("params")? {
        params =
            options.read_text(&expand_home(Path::new(&path)), |text| params.with_toml(text))?;
    }
    params.effort = options.take_within("effort", Options::MAX_EFFORT)?.unwrap_or(params.effort);
    for (key, setting) in [
        ("endgame", &mut params.endgame),
        ("perturbations", &mut params.perturbations),
        ("local_search", &mut params.local_search),
        ("noise", &mut params.noise),
    ] {
        *setting = options.take(key)?.or(*setting);
        if setting.is_some_and(|number| !number.is_finite()) {
            return Err(BotError::Other(format!("`{key}` must be a finite number")));
        }
    }
    params.checked().map_err(BotError::Other)
}

/// `start` gives a mode's value function, and the weights that guide its planner. `net` is its
/// own, if it has one.
pub fn bot<V: ValueFunction + 'static>(
    name: &str,
    params: SearchParams,
    usual: SearchParams,
    net: Option<SharedNet>,
    start: impl Fn(Suits) -> (V, Weights) + Send + Sync + 'static,
) -> Bot {
    let start = Arc::new(start);
    let (own, leader) = (Arc::clone(&start), net.clone());
    let mut bot = Follower::bot(name, move |suits, seed| {
        let (value, guide) = start(suits);
        let search = Search::guided(value, guide, params, seed);
        match &leader {
            Some(net) => search.led_by(net.get().value_function()),
            None => search,
        }
    });
    bot.net = net;
    bot.identity.settings = params.changes_from(&usual);
    bot.with_value_function(move |suits| own(suits).0)
}

impl Bot {
    /// A bot that plays by [`Search`], with a value function that is made for each game. `params`
    /// may be just an effort.
    pub fn searching<V: ValueFunction + 'static>(
        name: &str,
        params: impl Into<SearchParams>,
        new_value: impl Fn(Suits) -> V + Send + Sync + 'static,
    ) -> Self {
        let start = move |suits| (new_value(suits), Weights::shipped(suits));
        bot(name, params.into(), SearchParams::default(), None, start)
    }
}
