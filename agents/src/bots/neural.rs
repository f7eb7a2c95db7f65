//! `neural`: the search with a learned value net, or a policy from PPO with no search. Neither
//! needs libtorch.

use std::path::Path;

use smart_default::SmartDefault;
use spider_gym_io::read_binary;

use super::follower::Follower;
use super::policy::{self, Policy};
use crate::net_file::{WeightsError, WeightsFile, weights_path};
use crate::search::{Config, Efforts, Search};
use crate::value::Noisy;
use crate::value::net::{Nets, ValueNet};
use crate::{Bot, BotError, Options};

const MAX_NOISE: f64 = 100.0;

/// What a name such as `neural:effort=0.1` sets.
#[derive(Clone, Copy, PartialEq, SmartDefault)]
pub(crate) struct Settings {
    #[default(1.0)]
    effort: f64,
    perturbations: Option<f64>,
    local_search: Option<f64>,
    endgame: Option<f64>,
    noise: Option<f64>,
}

pub(crate) fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let settings = Settings {
        effort: options.take_effort()?,
        perturbations: options.take_own_effort("perturbations")?,
        local_search: options.take_own_effort("local_search")?,
        endgame: options.take_within("endgame", Options::MAX_EFFORT)?,
        noise: options.take_within("noise", MAX_NOISE)?,
    };
    let Some(path) = options.take_rest() else { return Ok(shipped_bot(settings)) };
    // A path may hold a comma or an equals sign, but a misspelt setting is likelier.
    let (start, setting) = path.rsplit_once(',').unwrap_or(("", &path));
    let is_setting = match start {
        "" => setting.contains('=') && !setting.contains(['/', '\\']),
        _ => weights_path(Path::new(start)).exists(),
    };
    if is_setting && options.weights_file.is_none() && !Path::new(&path).exists() {
        options.refuse("neural", setting)?;
    }

    let bot = options.read(&weights_path(Path::new(&path)), read_binary, |bytes| {
        let bot = if WeightsFile::open(bytes)?.architecture() != policy::ARCHITECTURE {
            Some(bot_of(ValueNet::from_bytes(bytes)?.into(), settings))
        } else {
            Some(Policy::from_bytes(bytes)?.bot()).filter(|_| settings == Settings::default())
        };
        Ok::<_, WeightsError>(bot.map(|bot| bot.with_weights_hash_of(bytes)))
    })?;
    let refusal =
        "a PPO policy doesn't search, so its effort is always 1, and it takes no other setting";
    bot.ok_or(BotError::Other(refusal.into()))
}

pub(crate) fn shipped_bot(settings: Settings) -> Bot {
    let mut bot = bot_of(Nets::default(), settings);
    bot.is_calibrated = settings == Settings { effort: settings.effort, ..Settings::default() };
    bot.with_weights_hash_of(&Nets::default().to_bytes())
}

fn bot_of(nets: Nets, settings: Settings) -> Bot {
    let Settings { effort, perturbations, local_search, endgame, noise } = settings;
    let efforts = Efforts {
        overall: effort,
        perturbations: perturbations.unwrap_or(effort),
        local_search: local_search.unwrap_or(effort),
    };
    let [playing, judging] = [nets.clone(), nets.clone()];
    let start = move |suits, seed| {
        let net = playing.of(suits);
        let value = Noisy::new(net.value_function(), noise.unwrap_or(0.0), seed);
        Search::with(value, net.guide(), &Config::SHORT_ROLLOUTS, effort, seed)
            .with_efforts(efforts)
            .with_endgame(endgame)
    };
    let mut bot = Follower::bot("neural", start).with_setting("effort", effort);
    bot = bot.with_value_function(move |suits| judging.of(suits).value_function());
    bot.nets = Some(nets);
    for (key, amount) in [
        ("perturbations", perturbations),
        ("local_search", local_search),
        ("endgame", endgame),
        ("noise", noise),
    ] {
        if let Some(amount) = amount {
            bot = bot.with_setting(key, amount);
        }
    }
    bot
}

impl ValueNet {
    /// The bot that searches with it, in any mode.
    pub fn bot(self, effort: f64) -> Bot {
        bot_of(self.into(), Settings { effort, ..Settings::default() })
    }
}
