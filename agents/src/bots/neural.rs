//! `neural`: the search with a learned value net, or a policy from PPO with no search. Neither
//! needs libtorch.

use std::path::Path;

use spider_gym_io::read_binary;

use super::policy::{self, Policy};
use super::search;
use crate::net_file::{WeightsError, WeightsFile, weights_path};
use crate::value::net::{SharedNet, ValueNet};
use crate::{Bot, BotError, Options, SearchParams};

/// Its chances have not been fitted below this.
const LEAST_CALIBRATED_EFFORT: f64 = 0.01;

pub(crate) fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let usual = SearchParams::default();
    let params = search::take_params(options, usual)?;
    let Some(path) = options.take_rest() else {
        let mut bot = bot_of(SharedNet::default(), params);
        bot.is_calibrated = params == params.effort.max(LEAST_CALIBRATED_EFFORT).into();
        return Ok(bot.with_weights_hash_of(&SharedNet::default().to_bytes()));
    };
    // A path may hold a comma or an equals sign, but a misspelt setting is likelier.
    let (start, setting) = path.rsplit_once(',').unwrap_or(("", &path));
    let is_setting = match start {
        "" => setting.contains('=') && !setting.contains(['/', '\\']),
        _ => weights_path(Path::new(start)).exists(),
    };
    if is_setting && !options.knows_next_file() && !Path::new(&path).exists() {
        return Err(options.refusal("neural", setting));
    }

    let bot = options.read(&weights_path(Path::new(&path)), read_binary, |bytes| {
        let bot = if WeightsFile::open(bytes)?.architecture() != policy::ARCHITECTURE {
            Some(bot_of(ValueNet::from_bytes(bytes)?.into(), params))
        } else {
            Some(Policy::from_bytes(bytes)?.bot()).filter(|_| params == usual)
        };
        Ok::<_, WeightsError>(bot.map(|bot| bot.with_weights_hash_of(bytes)))
    })?;
    let refusal =
        "a PPO policy doesn't search, so its effort is always 1, and it takes no other setting";
    bot.ok_or(BotError::Other(refusal.into()))
}

fn bot_of(net: SharedNet, params: SearchParams) -> Bot {
    let own = net.clone();
    let start = move |suits| (own.get().value_function(), own.get().guide(suits));
    search::bot("neural", params, SearchParams::default(), Some(net), start)
}

impl ValueNet {
    /// The bot that searches with it, in any mode.
    pub fn bot(self, effort: f64) -> Bot {
        bot_of(self.into(), effort.into())
    }
}
