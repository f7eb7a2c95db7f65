//! Why a bot can't be made.

use std::path::PathBuf;

/// Why a name gives no bot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BotError {
    /// No bot has the name.
    #[error("there is no agent {name:?}: {advice}")]
    UnknownAgent {
        /// The name that was asked for.
        name: String,
        /// The nearest name, or all of them.
        advice: String,
    },
    /// The bot takes no such setting.
    #[error("`{agent}` has no setting {setting:?}: {advice}")]
    UnknownSetting {
        /// The bot's name.
        agent: String,
        /// The setting that was given.
        setting: String,
        /// The nearest setting, or all of them.
        advice: String,
    },
    /// A setting has a bad value.
    #[error("bad setting `{key}={value}`: {cause}")]
    BadSetting {
        /// The setting.
        key: String,
        /// Its value, as it was given.
        value: String,
        /// What is wrong with that.
        cause: String,
    },
    /// A file of weights or settings can't be read.
    #[error("{}: {cause}", path.display())]
    Weights {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Anything else, in words.
    #[error("{0}")]
    Other(String),
}
