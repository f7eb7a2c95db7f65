//! The state of the screen around a session.

use std::time::{Duration, Instant};

use anyhow::Result;
use spider_gym_agents::Bot;

use super::inspect::Showing;
use super::review::Reviewed;
use super::theme::Theme;
use crate::core::command::Command;
use crate::core::controller::Rival;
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
    pub session: Session,
    /// The games to come.
    later: Sessions<'a>,
    pub reply: Result<String>,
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
    pub fn new(
        controller: &'a Controller,
        first: Session,
        later: Sessions<'a>,
        showing: Showing,
    ) -> Self {
        Self {
            controller,
            reply: Ok(greeting(&first).into()),
            session: first,
            later,
            overlay: None,
            showing,
            theme: Theme::default(),
            focus: None,
            bot: 0,
            slow_job: None,
            reviewed: None,
            last_deal: None,
            speed: 2,
            is_paused: false,
            has_saved: false,
            is_done: false,
        }
    }

    pub fn bot_name(&self) -> String {
        self.controller.bots[self.bot].name().to_owned()
    }

    pub fn next_bot(&mut self) {
        self.bot = (self.bot + 1) % self.controller.bots.len();
        self.reply = Ok(format!("Hints and hand-overs now go to {}.", self.bot_name()));
    }

    pub fn obey(&mut self, command: Command) {
        let is_repeat = self.last_deal.is_some_and(|last| last.elapsed() < REPEAT);
        self.last_deal = (command == Command::deal()).then(Instant::now);
        if is_repeat && self.last_deal.is_some() {
            self.reply = Ok("A key that is held deals once. Wait a moment to deal again.".into());
            return;
        }
        let session = &mut self.session;
        let (was_over, was_personal) = (session.outcome().is_some(), session.is_personal());
        self.reply = self.controller.obey(session, command);
        self.has_saved |= session.is_personal() && session.cursor > 0;
        if !was_personal && session.is_personal() {
            self.showing = Showing::default();
        }
        self.reviewed.take_if(|_| session.is_personal() || session.is_bots_turn());
        let has_ended = !was_over && session.outcome().is_some() && session.is_persons_turn();
        self.slow_job = has_ended.then_some(|app| {
            let rivals = app.controller.rivals(&app.session.header).collect();
            app.overlay = Some(Overlay::Rivals(rivals));
        });
    }

    pub fn ask_solver(&mut self) {
        self.reply = Ok("Asking the solver…".into());
        self.slow_job = Some(|app| app.obey(Command::Winnable));
    }

    pub fn review(&mut self) {
        if let Some(reviewed) = &mut self.reviewed {
            if let Some(game) = reviewed.set_aside.take() {
                (self.session, self.reply) = (game, Ok(String::new()));
            }
            self.overlay = Some(Overlay::Review);
            return;
        }
        self.reply = Ok("Reviewing the game…".into());
        self.slow_job = Some(|app| {
            app.reply =
                app.controller.peek(&mut app.session).and_then(Reviewed::of).map(|reviewed| {
                    (app.reviewed, app.overlay) = (Some(reviewed), Some(Overlay::Review));
                    String::new()
                });
        });
    }

    pub fn show_better_plan(&mut self, place: usize) {
        let Some(reviewed) = &mut self.reviewed else { return };
        self.reply = reviewed.better_plan(place).map(|(session, words)| {
            reviewed.set_aside = Some(std::mem::replace(&mut self.session, session));
            self.is_paused = true;
            words
        });
    }

    /// Returns whether there was one.
    pub fn do_slow_job(&mut self) -> bool {
        self.slow_job.take().map(|job| job(self)).is_some()
    }

    /// How long to wait before [`step`](Self::step), if the game is running by itself.
    pub fn pause_between_moves(&self) -> Option<Duration> {
        let is_still = self.is_paused || self.overlay.is_some() || self.session.is_persons_turn();
        let pause = Duration::from_secs(1) / MOVES_PER_SECOND[self.speed];
        (!is_still && self.session.can_go_forward()).then_some(pause)
    }

    pub fn step(&mut self) {
        self.obey(Command::Forward);
        // A bot that can't start would be asked again and again.
        self.is_paused |= self.reply.is_err();
    }

    pub fn toggle_hidden(&mut self) {
        self.showing.hidden = !self.showing.hidden;
        if self.showing.hidden {
            self.reply = self.controller.peek(&mut self.session).map(|_| String::new());
            self.showing.hidden = self.reply.is_ok();
        }
    }

    pub fn next_game(&mut self) -> Result<()> {
        match self.later.next().transpose()? {
            Some(session) => self.show(session),
            None => self.reply = Ok("That was the last one.".into()),
        }
        Ok(())
    }

    pub fn show(&mut self, session: Session) {
        self.showing.hidden &= !session.is_personal();
        let is_playing = |bot: &Bot| Some(bot.name()) == session.bot();
        self.bot = self.controller.bots.iter().position(is_playing).unwrap_or(self.bot);
        self.reply = Ok(greeting(&session).into());
        (self.session, self.overlay, self.reviewed, self.is_paused) = (session, None, None, false);
    }
}

fn greeting(session: &Session) -> &'static str {
    match (session.is_persons_turn(), session.cursor) {
        (true, 0) => "Choose a column with 1-0 or the mouse, and then where its cards go.",
        (true, _) => "This is where you stopped.",
        (false, _) => "",
    }
}
