//! `search`: the search, with the hand-made evaluation as its value function.

use super::follower::Follower;
use crate::hand_made::Modes;
use crate::search::{Config, Search};
use crate::value::{HandMade, Rescoring};
use crate::{Bot, BotError, Options};

pub fn from_options(options: &mut Options) -> Result<Bot, BotError> {
    let (effort, modes) = (options.take_effort()?, Modes::from_options(options)?);
    let (file, own) = (modes.file(), modes.clone());
    let start = move |suits, seed| {
        Search::with(HandMade, modes.of(suits), &Config::ROLLOUTS_TO_THE_DEAL, effort, seed)
    };
    let mut bot = Follower::bot("search", start).with_setting("effort", effort);
    bot.is_calibrated = effort == 1.0 && options.weights_file.is_none();
    Ok(bot
        .with_weights_hash_of(&file)
        .with_value_function(move |suits| Rescoring::by(own.of(suits))))
}
