//! The full screen, on a pseudo-terminal that Python lends.
#![cfg(unix)]

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use spider_gym::agents::{Agent, Choice, Registry};
use spider_gym::env::{Dealing, Suits, View};
use spider_gym_play::terminal::Showing;
use spider_gym_play::{Controller, Deals, Saves, terminal};

const GIVEN_BACK: &str = "\x1b[?1049l";

struct Faulty(fn() -> Choice);

impl Agent for Faulty {
    fn choose(&mut self, _: &View) -> Choice {
        self.0()
    }
}

#[test]
#[ignore = "the other tests run it on their terminal"]
fn watch() {
    let Ok(bot) = std::env::var("WATCHED_BOT") else { return };
    let think = || -> Choice {
        eprintln!("thinking");
        loop {
            std::thread::park();
        }
    };
    let registry = Registry::standard()
        .with("panics", |_| Faulty(|| panic!("oh no")))
        .with("thinks", move |_| Faulty(think));
    // So that the agents' panic hook is older than the screen's.
    let game = spider_gym::env::Game::new("1".parse().unwrap(), Suits::One, Dealing::Strict);
    spider_gym::agents::GuardedAgent::new(&registry.bot("random").unwrap(), game.view(), 0);
    let controller =
        Controller::new(&registry, &[bot], "me", 0, Saves::new("/dev/null".into(), false)).unwrap();
    let deals = Deals { set: "1".parse().unwrap(), suits: Suits::One, dealing: Dealing::Strict };
    terminal::run(
        &controller,
        deals.starts().map(|start| controller.watch(&start, None)),
        Showing::default(),
    )
    .unwrap();
}

/// Watches a bot, and presses `q` once `cue` has been written. Gives the output before and after.
fn quit_at(bot: &str, cue: &str) -> [String; 2] {
    let script = "stty rows 30 cols 120; exec \"$0\" --ignored --exact watch --nocapture";
    let mut child = Command::new("python3")
        .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", "sh", "-c", script])
        .arg(std::env::current_exe().unwrap())
        .env("WATCHED_BOT", bot)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut output, mut before, mut after) =
        (child.stdout.take().unwrap(), Vec::new(), Vec::new());
    while !before.ends_with(cue.as_bytes()) {
        assert_eq!(
            output.by_ref().take(1).read_to_end(&mut before).unwrap(),
            1,
            "{}",
            String::from_utf8_lossy(&before)
        );
    }
    child.stdin.as_mut().unwrap().write_all(b"q").unwrap();
    output.read_to_end(&mut after).unwrap();
    child.wait().unwrap();
    [before, after].map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
fn q_does_not_wait_for_a_bot_and_a_bot_s_panic_leaves_the_screen_up_with_python() {
    for (bot, cue) in [("thinks", "thinking"), ("panics", "forfeit")] {
        let [before, after] = quit_at(bot, cue);
        assert!(!before.contains(GIVEN_BACK) && after.contains(GIVEN_BACK), "{bot}");
    }
}
