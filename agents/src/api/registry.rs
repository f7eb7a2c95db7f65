//! Bots by name.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use spider_gym_io::advise;

use super::hash_of_files;
use crate::{Agent, Bot, BotError, Options};

type Maker = Box<dyn Fn(&mut Options) -> Result<Bot, BotError> + Send + Sync>;

/// A bot in somebody's own crate can change with any build, so it is known by the whole program.
static THIS_PROGRAM: LazyLock<Option<String>> =
    LazyLock::new(|| std::env::current_exe().and_then(|path| hash_of_files(&[path])).ok());

/// The bots that `--agent` can name.
pub struct Registry {
    pub(crate) makers: BTreeMap<String, Maker>,
}

impl Registry {
    /// Adds or replaces a bot that has no settings. `new_agent` gets a seed for each game.
    #[must_use]
    pub fn with<A: Agent + 'static>(
        self,
        name: &str,
        new_agent: impl Fn(u64) -> A + Send + Sync + 'static,
    ) -> Self {
        let bot = Bot::new(name, new_agent);
        self.with_options(name, move |_| Ok(bot.clone()))
    }

    /// Adds or replaces a bot that reads the settings after its name.
    #[must_use]
    pub fn with_options(
        self,
        name: &str,
        make: impl Fn(&mut Options) -> Result<Bot, BotError> + Send + Sync + 'static,
    ) -> Self {
        self.with_built_in(name, move |options| {
            let mut bot = make(options)?;
            bot.identity.content = bot.identity.content.or_else(|| THIS_PROGRAM.clone());
            Ok(bot)
        })
    }

    /// The same for a bot that changes only with the version, which records state.
    pub(crate) fn with_built_in(
        mut self,
        name: &str,
        make: impl Fn(&mut Options) -> Result<Bot, BotError> + Send + Sync + 'static,
    ) -> Self {
        self.makers.insert(name.to_lowercase(), Box::new(make));
        self
    }

    /// Takes a bot away. Do that to `exec` wherever names come from strangers: it runs commands.
    /// `python` goes with it, since that runs any file.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.makers.remove(&name.to_lowercase());
        if name.eq_ignore_ascii_case("exec") { self.without("python") } else { self }
    }

    /// The registered names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.makers.keys().map(String::as_str)
    }

    /// The bot for a name such as `heuristic`, `heuristic:effort=4` or `neural:runs/2suit`.
    pub fn bot(&self, text: &str) -> Result<Bot, BotError> {
        self.bot_with(text, Vec::new())
    }

    /// The same, where these are taken for the contents of the files that the name points to.
    pub fn bot_with(&self, text: &str, files: Vec<Arc<[u8]>>) -> Result<Bot, BotError> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let (name, settings) = (name.trim().to_lowercase(), settings.trim());
        let Some(make) = self.makers.get(&name) else {
            let known: Vec<_> = self.names().collect();
            let advice = match name.split_once([',', ' ']) {
                Some((bot, settings)) if known.contains(&bot) => {
                    format!("did you mean `{bot}:{}`?", settings.trim())
                }
                _ => advise(&name, &known),
            };
            return Err(BotError::UnknownAgent { advice, name });
        };
        let mut options = Options::new(settings, files);
        let mut bot = make(&mut options)?;
        bot.files = options.files.clone();
        bot.identity.name = options.finish(&name)?;
        Ok(bot)
    }
}
