//! Weights as a TOML file, and the ones that are shipped.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use spider_gym_env::Suits;
use spider_gym_io::{expand_home, from_toml};

use super::{Tapered, Terms, Weights};
use crate::planner::Planner;
use crate::value::Rescoring;
use crate::{Bot, BotError, Options};

const FORMAT: u32 = 1;
const SHIPPED: [&str; 3] = [
    include_str!("../../weights/1suit.toml"),
    include_str!("../../weights/2suit.toml"),
    include_str!("../../weights/4suit.toml"),
];

impl Weights {
    /// The weights that `heuristic` and `search` play this mode with.
    pub fn shipped(suits: Suits) -> Self {
        static PARSED: LazyLock<Modes> = LazyLock::new(|| Modes(SHIPPED.map(Weights::built_in)));
        PARSED.of(suits)
    }

    /// The untuned weights that the shipped ones started from.
    pub fn untuned() -> Self {
        Self::built_in(include_str!("../../weights/start.toml"))
    }

    /// Reads a weights file.
    pub fn read(path: &Path) -> Result<Self, BotError> {
        Options::default().read_text(path, str::parse)
    }

    fn built_in(text: &str) -> Self {
        text.parse().expect("the built-in weights are tested")
    }
}

/// Reads the text of a weights file. A weight that it leaves out is 0.
impl FromStr for Weights {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let file: File = from_toml(text, FORMAT).map_err(|cause| cause.to_string())?;
        if file.format != FORMAT {
            return Err("it has no `format`, so it is no file from `spider tune`".into());
        }
        let File { play, leaf, deal, endgame, .. } = file;
        Ok(Self { play, leaf, deal, endgame })
    }
}

/// The text of its file.
impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { play, leaf, deal, endgame } = *self;
        let file = File { format: FORMAT, play, leaf, deal, endgame };
        let text = toml::to_string(&file).map_err(|_| fmt::Error)?;
        let is_zero = |value: &str| value.chars().all(|c| "[0, ]".contains(c));
        let mut lines = text
            .lines()
            .filter(|line| !line.split_once('=').is_some_and(|(_, value)| is_zero(value)));
        lines.try_for_each(|line| writeln!(f, "{line}"))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    format: u32,
    play: Tapered,
    /// Records hold a hash of the file, so its keys never change.
    #[serde(rename = "outlook")]
    leaf: Tapered,
    deal: Terms,
    endgame: Terms,
}

/// Its place in a list for one, two and four suits.
pub fn mode_index(suits: Suits) -> usize {
    suits.count().ilog2() as usize
}

/// Weights for one, two and four suits.
#[derive(Clone, Copy)]
pub struct Modes([Weights; 3]);

impl Modes {
    /// The file in the setting `weights` for all modes, or else the shipped ones.
    pub fn from_options(options: &mut Options) -> Result<Self, BotError> {
        Ok(Self(match options.take::<String>("weights")? {
            Some(path) => [options.read_text(&expand_home(Path::new(&path)), str::parse)?; 3],
            None => Suits::ALL.map(Weights::shipped),
        }))
    }

    pub fn of(&self, suits: Suits) -> Weights {
        self.0[mode_index(suits)]
    }

    /// Gives a bot that plays by them their value function and their hash. That is the hash of the
    /// file itself, if `spider tune` wrote it.
    pub fn attach_to(self, bot: Bot) -> Bot {
        let mut texts = self.0.map(|weights| weights.to_string()).to_vec();
        texts.dedup();
        let bot = bot.with_weights_hash_of(texts.concat().as_bytes());
        bot.with_value_function(move |suits| Rescoring(Planner::new(self.of(suits)).into()))
    }
}
