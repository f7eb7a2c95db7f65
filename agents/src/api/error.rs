//! Why a bot can't be made.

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
    /// Anything else, such as a bad setting or a file that can't be read.
    #[error("{0}")]
    Other(String),
}
