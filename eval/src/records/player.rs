//! Whose game a record is, for resuming and for reports alike.

use spider_gym_agents::Identity;
use spider_gym_env::Dealing;

use super::Record;

/// An agent, with everything that sways its results in a mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Player {
    pub agent: String,
    pub dealing: Dealing,
    /// In the words that tell it from its namesakes. The first is any help that it had.
    pub terms: [Option<String>; 7],
}

impl Player {
    pub fn of(record: &Record) -> Self {
        let settings = record.settings.iter().map(|(key, value)| format!("{key}={value}"));
        let help = if record.sees_all { "sees every card" } else { "with help" };
        let terms = [
            (!record.is_honest()).then(|| help.to_owned()),
            record.seed.map(|seed| format!("seed {seed}")),
            record.move_limit.map(|limit| format!("move limit {limit}")),
            settings.reduce(|all, next| format!("{all}, {next}")),
            record.weights.as_ref().map(|hash| format!("weights {hash:.12}")),
            record.content.as_ref().map(|hash| format!("content {hash:.12}")),
            record.version.as_ref().map(|version| format!("version {version}")),
        ];
        Self { agent: record.agent.clone(), dealing: record.dealing, terms }
    }

    /// The hash of its weights, or else of all its content.
    pub fn weights(&self) -> Option<&str> {
        let [.., weights, content, _] = &self.terms;
        weights.as_deref().or(content.as_deref())
    }
}

impl Record {
    /// Names this player as the game's.
    pub fn sign(&mut self, player: &Identity) {
        let Identity { name, settings, weights, content, .. } = player.clone();
        (self.agent, self.settings, self.weights, self.content) =
            (name, settings, weights, content);
    }
}
