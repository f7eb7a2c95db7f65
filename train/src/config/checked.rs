//! Values that can't be read unless they make sense.

use std::path::PathBuf;
use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use spider_gym_agents::{Bot, BotError, Options, Registry};

/// A whole number from 1 to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Count<const MAX: u64>(pub u64);

impl<const MAX: u64> Count<MAX> {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl<const MAX: u64> TryFrom<i64> for Count<MAX> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        match u64::try_from(number) {
            Ok(count) if (1..=MAX).contains(&count) => Ok(Self(count)),
            Ok(count) if count > MAX => Err(format!("{number} is too large: the most is {MAX}")),
            _ => Err(format!("{number} is too small: the least is 1")),
        }
    }
}

/// Declares a number that must lie in a range, with the words for that range.
macro_rules! number {
    ($name:ident, $range:expr, $($words:tt)+) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = String;

            fn try_from(number: f64) -> Result<Self, String> {
                let checked = $range.contains(&number).then_some(Self(number));
                checked.ok_or_else(|| format!("expected {}, not {number}", format_args!($($words)+)))
            }
        }
    };
}

const MAX_EFFORT: f64 = Options::MAX_EFFORT;

number!(Share, 0.0..=1.0, "a number from 0 to 1");
number!(Amount, 0.0..f64::INFINITY, "a finite number, 0 or more");
number!(Effort, f64::MIN_POSITIVE..=MAX_EFFORT, "a number above 0 and at most {MAX_EFFORT}");

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<f64>().map_err(|cause| cause.to_string())?.try_into()
    }
}

/// What to imitate, written as a bot's name or as a record file's path.
#[derive(Clone, Debug, Display, DeserializeFromStr, SerializeDisplay)]
pub enum Teacher {
    /// It is loaded once, so its weights can't change during a run.
    #[display("{}", _0.name())]
    Bot(Bot),
    #[display("{}", _0.display())]
    Records(PathBuf),
}

impl PartialEq for Teacher {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl FromStr for Teacher {
    type Err = BotError;

    fn from_str(text: &str) -> Result<Self, BotError> {
        // People share configs, so reading one must not run a command.
        match Registry::standard().without("exec").bot(text) {
            Err(BotError::UnknownAgent { name, .. })
                if !["exec", "python"].contains(&&name[..])
                    && text.contains(['.', '/', '\\'])
                    && !text.contains('=') =>
            {
                Ok(Self::Records(text.into()))
            }
            bot => bot.map(Self::Bot),
        }
    }
}
