//! The state of the screen around a session.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::review::Reviewed;
use super::theme::Theme;
use crate::core::controller::{Command, Reply, Rival};
use crate::core::deals::Start;
use crate::terminal::{Showing, inspect};
use crate::{Controller, Session};

pub const MOVES_PER_SECOND: [u32; 7] = [1, 2, 4, 8, 16, 40, 200];

/// A key that is held repeats sooner than this, and a double click is quicker.
const REPEAT: Duration = Duration::from_millis(700);

type Sessions<'a> = Box<dyn Iterator<Item = Result<Session>> + 'a>;

pub enum Overlay {
    Help,
    /// How the bots did on the deal that the person has just ended.
    Rivals(Vec<Rival>),
    ConfirmResign,
    Review,
}

pub struct App<'a> {
    pub controller: &'a Controller,
    sessions: Sessions<'a>,
    pub session: Session,
    pub reply: Reply,
    pub overlay: Option<Overlay>,
    pub showing: Showing,
    pub theme: Theme,
    /// The column that the arrow keys are on, once they have been used.
    pub focus: Option<usize>,
    /// The bot for hints and hand-overs, by its place in the controller's list.
    bot: usize,
    /// The bots and the solver may take seconds, so the screen is drawn before they start.
    slow_job: Option<fn(&mut Self)>,
    /// The last review, while its game or one of its better plans is on the table.
    pub reviewed: Option<Reviewed>,
    /// When a deal was last asked for, if nothing else has been since.
    last_deal: Option<Instant>,
    pub speed: usize,
    pub is_paused: bool,
    pub has_saved: bool,
    pub is_done: bool,
}

impl<'a> App<'a> {
    /// There is none without a game to show.
    pub fn new(
        controller: &'a Controller,
        mut sessions: Sessions<'a>,
        showing: Showing,
        theme: Theme,
    ) -> Result<Option<Self>> {
        let Some(session) = sessions.next().transpose()? else { return Ok(None) };
        let mut app = Self {
            controller,
            sessions,
            session,
            reply: Reply::default(),
            overlay: None,
            showing,
            theme,
            focus: None,
            bot: 0,
            slow_job: None,
            reviewed: None,
            last_deal: None,
            speed: 2,
            is_paused: false,
            has_saved: false,
            is_done: false,
        };
        app.greet();
        Ok(Some(app))
    }

    pub fn bot_name(&self) -> &'a str {
        self.controller.bot_names()[self.bot]
    }

    pub fn next_bot(&mut self) {
        self.bot = (self.bot + 1) % self.controller.bot_names().len();
        self.say(format!("Hints and hand-overs now go to {}.", self.bot_name()));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.reply = Ok(text.into()).into();
    }

    pub fn obey(&mut self, command: Command) {
        let asked = (command == Command::deal()).then(Instant::now);
        if std::mem::replace(&mut self.last_deal, asked)
            .is_some_and(|last| asked.is_some() && last.elapsed() < REPEAT)
        {
            return;
        }
        let (was_over, was_personal) =
            (self.session.outcome().is_some(), self.session.is_personal());
        self.reply = self.controller.obey(&mut self.session, command);
        self.has_saved |= self.session.is_personal() && self.session.cursor() > 0;
        if !was_personal && self.session.is_personal() {
            self.showing = Showing::default();
        }
        self.reviewed.take_if(|_| self.session.is_personal() || self.session.is_bots_turn());
        let has_ended = !was_over && self.session.outcome().is_some();
        self.slow_job = (has_ended && self.session.is_persons_turn()).then_some(|app| {
            let rivals = app.controller.rivals(&Start::of(app.session.header()));
            app.overlay = rivals.ok().map(Overlay::Rivals);
        });
    }

    pub fn ask_solver(&mut self) {
        self.say("Asking the solver…");
        self.slow_job = Some(|app| app.obey(Command::Winnable));
    }

    pub fn review(&mut self) {
        if let Some(reviewed) = &mut self.reviewed {
            if let Some(game) = reviewed.set_aside.take() {
                (self.session, self.reply) = (game, Reply::default());
            }
            self.overlay = Some(Overlay::Review);
            return;
        }
        self.say("Reviewing the game…");
        self.slow_job = Some(|app| {
            let reviewed = app.controller.record_to_review(&mut app.session).and_then(Reviewed::of);
            app.overlay = reviewed.is_ok().then_some(Overlay::Review);
            app.reply = reviewed
                .map(|reviewed| app.reviewed = Some(reviewed))
                .map(|()| String::new())
                .into();
        });
    }

    pub fn show_better_plan(&mut self, place: usize) {
        let Some(reviewed) = &mut self.reviewed else { return };
        let shown = reviewed.better_plan(place).map(|(session, words)| {
            reviewed.set_aside = Some(std::mem::replace(&mut self.session, session));
            self.is_paused = true;
            words
        });
        self.reply = shown.into();
    }

    /// Returns whether there was one.
    pub fn do_slow_job(&mut self) -> bool {
        self.slow_job.take().map(|job| job(self)).is_some()
    }

    /// How long to wait before [`step`](Self::step), if the game is running by itself.
    pub fn pause_between_moves(&self) -> Option<Duration> {
        let is_running =
            !self.is_paused && self.overlay.is_none() && !self.session.is_persons_turn();
        (is_running && self.session.can_go_forward())
            .then(|| Duration::from_secs(1) / MOVES_PER_SECOND[self.speed])
    }

    pub fn step(&mut self) {
        self.obey(Command::Forward);
        // A bot that can't start would be asked again and again.
        self.is_paused |= self.reply.refused;
    }

    pub fn toggle_hidden(&mut self) {
        self.showing.hidden = !self.showing.hidden;
        if self.showing.hidden {
            self.obey(Command::Peek);
        }
    }

    /// The file holds the hidden cards, so this is a peek too.
    pub fn save_position(&mut self) {
        self.obey(Command::Peek);
        if !self.reply.refused {
            self.reply = inspect::save_position(&self.session).into();
        }
    }

    pub fn next_game(&mut self) -> Result<()> {
        match self.sessions.next().transpose()? {
            Some(session) => self.show(session),
            None => self.say("That was the last one."),
        }
        Ok(())
    }

    /// Watches a bot play this deal from its start.
    pub fn watch(&mut self, agent: &str) -> Result<()> {
        self.show(self.controller.watch(Start::of(self.session.header()), Some(agent))?);
        Ok(())
    }

    fn show(&mut self, session: Session) {
        (self.session, self.overlay, self.is_paused) = (session, None, false);
        self.reviewed = None;
        self.greet();
    }

    fn greet(&mut self) {
        self.showing.hidden &= !self.session.is_personal();
        self.say(match (self.session.is_persons_turn(), self.session.cursor()) {
            (true, 0) => "Choose a column with 1-0 or the mouse, and then where its cards go.",
            (true, _) => "This is where you stopped.",
            (false, _) => "",
        });
    }
}
