//! Why a bot can't be made.

use std::path::PathBuf;

/// Why a name gives no bot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum BotError {
    #[error("there is no agent {name:?}: {advice}")]
    UnknownAgent { name: String, advice: String },
    #[error("`{agent}` has no setting {setting:?}: {advice}")]
    UnknownSetting { agent: String, setting: String, advice: String },
    #[error("bad setting `{key}={value}`: {cause}")]
    BadSetting { key: String, value: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Weights { path: PathBuf, cause: String },
    #[error("{0}")]
    Other(String),
}

/// Names the nearest of the known words if one is near, and else all of them.
pub fn advise(word: &str, known: &[&str]) -> String {
    let nearest = known.iter().min_by_key(|candidate| strsim::osa_distance(word, candidate));
    match nearest {
        None => "it takes none".to_owned(),
        Some(nearest) if strsim::osa_distance(word, nearest) <= 2 => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}
