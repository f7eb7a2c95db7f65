//! What must hold for any bytes given to each parser. The property tests and the fuzzer share it.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use spider_gym::agents::hand_made::Weights;
use spider_gym::agents::policy::Policy;
use spider_gym::agents::value::net::ValueNet;
use spider_gym::agents::{Bot, Candidate, Choice, NetValue, PlanSettings, Registry};
use spider_gym::env::{Card, DealId, Dealing, Game, Move, Status, Suits, View};
use spider_gym::eval::{Deal, DealSet, Record, RecordReader, RecordWriter, tables_in};
use spider_gym_play::{Controller, Routes, Saves};

use crate::protocol;

pub struct Parser {
    pub name: &'static str,
    /// Inputs that it accepts.
    pub seeds: &'static [&'static [u8]],
    /// Returns whether the input was accepted, and panics if anything is wrong.
    pub check: fn(&[u8]) -> bool,
}

pub const PARSERS: [Parser; 14] = [
    Parser { name: "cards", seeds: &[b"AS", b"10h", "Q♦".as_bytes()], check: card },
    Parser { name: "moves", seeds: &[b"4>8:1", b" Deal", b"4 > 8"], check: a_move },
    Parser {
        name: "deals",
        seeds: &[b"7,20-30,pysol:1-200", include_bytes!("../samples/deals.txt")],
        check: deals,
    },
    Parser {
        name: "positions",
        seeds: &[include_bytes!("../samples/position.json")],
        check: deals,
    },
    Parser { name: "views", seeds: &[include_bytes!("../samples/view.json")], check: view },
    Parser {
        name: "tables",
        seeds: &[
            include_bytes!("../samples/elsewhere/table.txt"),
            include_bytes!("../samples/elsewhere/2suit.kpat"),
        ],
        check: tables,
    },
    Parser { name: "plans", seeds: &[include_bytes!("../samples/plan.bin")], check: plan },
    Parser { name: "records", seeds: &[include_bytes!("../samples/games.jsonl")], check: records },
    Parser {
        name: "attempts",
        seeds: &[
            include_bytes!("../samples/attempts.jsonl"),
            include_bytes!("../samples/played.jsonl"),
        ],
        check: attempts,
    },
    Parser {
        name: "advice",
        seeds: &[include_bytes!("../samples/attempts.jsonl.advice")],
        check: advice,
    },
    Parser {
        name: "agents",
        seeds: &[b"Greedy", b"search:effort=0.5", b"neural: effort = 2,"],
        check: agent,
    },
    Parser { name: "tuned", seeds: &[include_bytes!("../samples/tuned.toml")], check: tuned },
    Parser {
        name: "nets",
        seeds: &[
            include_bytes!("../samples/ppo/weights.safetensors"),
            include_bytes!("../samples/td/weights.safetensors"),
        ],
        check: net,
    },
    Parser { name: "exec", seeds: &[br#"{"protocol":1}"#, br#"{"move":"4>8"}"#], check: answer },
];

static GAME: LazyLock<Game> =
    LazyLock::new(|| Game::new(DealId::PySol(1), Suits::Four, Dealing::Strict));

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn in_file<T>(bytes: &[u8], work: impl FnOnce(&Path) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    work(file.path())
}

fn card(bytes: &[u8]) -> bool {
    let Ok(card) = text(bytes).parse::<Card>() else { return false };
    assert_eq!(card.to_string().parse(), Ok(card));
    true
}

fn a_move(bytes: &[u8]) -> bool {
    let Ok(read) = GAME.view().parse_move(&text(bytes)) else { return false };
    assert!(GAME.view().legal_moves().any(|legal| legal == read));
    assert_eq!(GAME.view().parse_move(&read.to_string()), Ok(read));
    true
}

fn deals(bytes: &[u8]) -> bool {
    let sets = [text(bytes).parse::<DealSet>(), in_file(bytes, DealSet::read)];
    for (set, suits) in sets.iter().flatten().flat_map(|set| Suits::ALL.map(|suits| (set, suits))) {
        assert_eq!(set.deals(suits).take(9).count() as u128, set.count(suits).min(9));
        for deal in set.deals(suits).take(9) {
            let mut game = deal.game(suits, Dealing::Relaxed).unwrap();
            while game.play(Move::Deal).is_ok() {}
            // Whatever play leads to is a position too.
            Game::from_position(&game.position(), Dealing::Relaxed).unwrap();
        }
    }
    sets.iter().any(Result::is_ok)
}

fn read_records(path: &Path) -> Option<Vec<Record>> {
    let mut reader = RecordReader::open(path).ok()?;
    std::iter::from_fn(|| reader.read().transpose()).map(|game| Some(game.ok()?.0)).collect()
}

/// Adding a game to a file that can be read loses none of its own.
fn records(bytes: &[u8]) -> bool {
    in_file(bytes, |path| {
        let (before, writer) = (read_records(path), RecordWriter::append(path));
        let Some(mut games) = before else { return false };
        let Ok(mut writer) = writer else {
            assert_eq!(fs::read(path).unwrap(), bytes);
            return true;
        };
        let new = || Record::new(Deal::Id(DealId::Own(1)), Suits::One, Dealing::Strict, "new");
        games.push(games.first().cloned().unwrap_or_else(new));
        writer.write(games.last().unwrap()).unwrap();
        assert_eq!(read_records(path), Some(games));
        true
    })
}

/// Lists what a person has stored, and goes back and forth in each game.
fn opens_stored(name: &str, bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let saves = Saves::new(folder.path().join("games"), false);
    let routes =
        Routes::new(Controller::new(&Registry::standard(), &[], "person", 0, saves).unwrap());
    let ask = |path: &str, body: String| routes.handle(path, body.into()).ok();
    let Some(mine) = ask("mine", "{}".into()) else { return false };
    let opened = mine["games"].as_array().unwrap().iter().filter_map(|game| {
        let state = ask("games", format!(r#"{{"mode":"saved","game":{}}}"#, game["id"]))?;
        let path = format!("games/{}", state["id"].as_str()?);
        ["forward", "back"].map(|command| ask(&path, format!(r#"{{"do":"{command}"}}"#)))[1].take()
    });
    opened.count() + usize::from(routes.handle("files/import/games", bytes.into()).is_ok()) > 0
}

fn attempts(bytes: &[u8]) -> bool {
    opens_stored("games", bytes)
}

fn advice(bytes: &[u8]) -> bool {
    opens_stored("games.advice", bytes)
}

fn agent(bytes: &[u8]) -> bool {
    // Random text must start no program, and read no file outside the working folder.
    let (registry, name) = (Registry::standard().without("exec"), text(bytes));
    let Some(Ok(bot)) = (!name.contains(['/', '~'])).then(|| registry.bot(&name)) else {
        return false;
    };
    assert_eq!(registry.bot(bot.name()).unwrap().identity().settings, bot.identity().settings);
    true
}

fn plays_by_the_rules(bot: &Bot) {
    let mut game = GAME.clone();
    let mut agent = bot.agent(game.view(), 0);
    while game.view().status() == Status::Playing && game.view().moves() < 20 {
        let Choice::Play(chosen) = agent.choose(game.view()) else { break };
        game.play(chosen).unwrap();
    }
}

fn tuned(bytes: &[u8]) -> bool {
    let Ok(weights) = text(bytes).parse::<Weights>() else { return false };
    assert_eq!(weights.to_string().parse::<Weights>().unwrap().to_string(), weights.to_string());
    let name = |path: &Path| format!("heuristic:effort=0.05,weights={}", path.display());
    let bot = in_file(weights.to_string().as_bytes(), |path| Registry::standard().bot(&name(path)));
    plays_by_the_rules(&bot.unwrap());
    true
}

fn net(bytes: &[u8]) -> bool {
    let policy = Policy::from_bytes(bytes).map(Policy::bot);
    let bot = policy.or_else(|_| ValueNet::from_bytes(bytes).map(|net| net.bot(0.001)));
    bot.inspect(plays_by_the_rules).is_ok()
}

fn view(bytes: &[u8]) -> bool {
    let view = serde_json::from_slice::<View>(bytes);
    view.inspect(|view| drop(PlanSettings::default().plans_in(view))).is_ok()
}

fn tables(bytes: &[u8]) -> bool {
    let views = tables_in("table", bytes.into());
    views.iter().flatten().for_each(|table| drop(PlanSettings::default().plans_in(&table.view)));
    views.is_ok()
}

fn plan(bytes: &[u8]) -> bool {
    let plan = Candidate::from_row(bytes);
    plan.inspect(|plan| _ = NetValue::shipped(plan.afterstate.suits()).estimate(plan)).is_ok()
}

fn answer(bytes: &[u8]) -> bool {
    let (line, view) = (text(bytes), GAME.view());
    let (greeting, choice) = (protocol::read_greeting(&line), protocol::read_choice(&line, view));
    if let Ok((Choice::Play(chosen), _)) = choice {
        view.check(chosen).unwrap();
    }
    assert!(choice.as_ref().err().is_none_or(|cause| cause.chars().count() < 300));
    greeting.is_ok() || choice.is_ok()
}
