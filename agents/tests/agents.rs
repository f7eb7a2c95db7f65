//! The built-in bots, the registry, and weights files.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::neural::{self, Policy, Sizes};
use spider_gym_agents::{Bot, Choice, Registry, Team};
use spider_gym_env::*;

const MOVE_LIMIT: usize = 600;

fn named(name: &str) -> Bot {
    Registry::standard().bot(name).unwrap()
}

fn random_policy(forbid_repeats: bool) -> Policy {
    let (sizes, mut mask) = (Sizes::default(), MaskSettings::default());
    mask.forbid_repeats = forbid_repeats;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let tensor = |name: &str| {
        let (layer, part) = name.split_once('.')?;
        let shape = sizes.layers().into_iter().find(|shape| shape.name == layer)?;
        let length = shape.outputs * if part == "weight" { shape.inputs } else { 1 };
        Some((0..length).map(|_| rng.random_range(-0.2..0.2)).collect())
    };
    Policy::new(sizes, mask, 500, tensor).unwrap()
}

fn all_bots() -> [Bot; 4] {
    [
        named("random"),
        named("greedy"),
        named("heuristic:effort=0.2"),
        neural::bot(random_policy(true)),
    ]
}

fn dealt(number: u64, suits: Suits) -> Game {
    Game::new(DealId::Own(number), suits, Dealing::Strict)
}

/// Panics at an illegal move.
fn play_out(bot: &Bot, game: &mut Game) -> Vec<Move> {
    let (mut agent, mut moves) = (bot.agent(game.view(), 0), Vec::new());
    while game.view().status() == Status::Playing && moves.len() < MOVE_LIMIT {
        let Choice::Play(chosen) = agent.choose(game.view()) else { break };
        game.play(chosen).unwrap();
        moves.push(chosen);
    }
    moves
}

fn laid_out(columns: &str, stock: &str) -> Game {
    let words = |text: &str| {
        text.split_whitespace().map(|card| card.parse().unwrap()).collect::<Vec<Card>>()
    };
    let mut columns: Vec<_> = columns.split('/').map(words).collect();
    columns.resize(COLUMNS, Vec::new());
    let suits = if columns.concat().iter().any(|card| card.suit() == Suit::Hearts) {
        Suits::Two
    } else {
        Suits::One
    };
    let position =
        Position { deal: None, suits, columns, face_down: vec![0; COLUMNS], stock: words(stock) };
    Game::from_position(&position, Dealing::Strict).unwrap()
}

/// If a change was meant to alter play, measure it with `eval`, and then update these.
#[test]
fn each_bot_s_games_are_pinned() {
    let digest = |bot: Bot| {
        let games = (1..=4).flat_map(|number| Suits::ALL.map(|suits| dealt(number, suits)));
        games.fold(0u64, |digest, mut game| {
            let moves = play_out(&bot, &mut game).len() as u64;
            digest.rotate_left(7) ^ game.view().fingerprint() ^ moves
        })
    };
    assert_eq!(
        all_bots().map(digest),
        [15985120379081288947, 3920891883024620747, 7548369142494058482, 1840204651194832389]
    );
}

#[test]
fn bots_play_legally_under_relaxed_dealing() {
    for bot in all_bots() {
        let mut game = Game::new(DealId::PySol(3), Suits::Two, Dealing::Relaxed);
        assert!(!play_out(&bot, &mut game).is_empty());
    }
}

#[test]
fn the_heuristic_holds_back_a_run_that_would_leave_too_few_cards_to_deal() {
    let mut game = laid_out(
        "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / KS QS JS",
        "TS 9S 8S 7S 6S 5S 4S 3S 2S AS",
    );
    play_out(&named("heuristic"), &mut game);
    assert_eq!(game.view().status(), Status::Won);
}

#[test]
fn the_heuristic_untangles_mixed_suits() {
    let mut game = laid_out(
        "KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H AS / KH QS JH TS 9H 8S 7H 6S 5H 4S 3H 2S AH",
        "",
    );
    play_out(&named("heuristic"), &mut game);
    assert_eq!(game.view().status(), Status::Won);
}

#[test]
fn greedy_and_the_heuristic_never_loop() {
    for bot in [named("greedy"), named("heuristic:effort=0.01")] {
        for (number, suits) in (0..150).zip(Suits::ALL.into_iter().cycle()) {
            assert!(
                play_out(&bot, &mut dealt(number, suits)).len() < MOVE_LIMIT,
                "{bot:?}, deal {number}"
            );
        }
    }
}

#[test]
fn a_team_plays_each_game_as_an_agent_would_alone() {
    for bot in all_bots() {
        let alone = [1, 2, 3].map(|number| play_out(&bot, &mut dealt(number, Suits::Two)));
        let (mut team, mut games) =
            (Team::new(bot, 0), [1, 2].map(|number| dealt(number, Suits::Two)));
        for turn in 0..20 {
            if turn == 10 {
                team.end_game(1);
                games[1] = dealt(3, Suits::Two);
            }
            let expected = [alone[0][turn], alone[1 + turn / 10][turn % 10]];
            assert_eq!(team.choose(games.iter().map(Game::view)), expected.map(Choice::Play));
            games.iter_mut().zip(expected).for_each(|(game, chosen)| drop(game.play(chosen)));
        }
    }
}

#[test]
fn a_saved_policy_plays_under_the_mask_that_it_was_trained_with() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("a,b=c");
    std::fs::create_dir(&folder).unwrap();
    let repeats = |forbid_repeats| {
        std::fs::write(folder.join(neural::WEIGHTS_FILE), random_policy(forbid_repeats).to_bytes())
            .unwrap();
        let bot = named(&format!("neural:{},effort=1", folder.display()));
        let (mut game, mut seen) = (dealt(1, Suits::One), std::collections::HashSet::new());
        play_out(&bot, &mut game.clone()).into_iter().any(|chosen| {
            game.play(chosen).unwrap();
            !seen.insert(game.view().tableau().fingerprint())
        })
    };
    assert_eq!((repeats(false), repeats(true)), (true, false));
}

#[test]
fn bad_weights_are_refused_with_the_cause() {
    let good = random_policy(true).to_bytes();
    assert_eq!(Policy::from_bytes(&good).unwrap(), random_policy(true));
    let refusal = |bytes: &[u8]| Policy::from_bytes(bytes).unwrap_err().to_string();
    let edited = |from: &str, to: &str| {
        let at = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        refusal(&[&good[..at], to.as_bytes(), &good[at + from.len()..]].concat())
    };
    assert!(refusal(&good[..good.len() - 1]).contains("damaged"));
    assert!(
        refusal(&[&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat())
            .contains("not a finite")
    );
    assert!(edited(r#"format\":1"#, r#"format\":9"#).contains("format 9"));
    assert!(
        edited(r#"observation_version\":1"#, r#"observation_version\":2"#)
            .contains("observation_version 2")
    );
    assert!(edited("judge.bias", "fudge.bias").contains("judge.bias"));
    assert!(edited("spider-gym", "spider-gum").contains("not weights that `train` saved"));
}

#[test]
fn names_are_forgiving_and_mistakes_get_advice() {
    assert_eq!(named(" Heuristic:Effort=2 ").settings()["effort"], 2.0);
    let advice = [
        ("heuristc", "did you mean `heuristic`?"),
        ("oracle", "choose from greedy, heuristic, neural, random"),
        ("heuristic:efort=2", "did you mean `effort`?"),
        ("heuristic:effort", "write `effort=VALUE`"),
        ("heuristic:effort=0", "must be above 0"),
        ("heuristic:effort=nan", "must be above 0"),
        ("heuristic:effort=1,effort=2", "given twice"),
        ("random:effort=2", "it takes none"),
        ("neural", "needs weights"),
        ("neural:Cargo.toml,efort=2", "no setting \"efort\""),
        ("neural:no/such/run", "no/such/run"),
    ];
    for (name, expected) in advice {
        let message = Registry::standard().bot(name).unwrap_err().to_string();
        assert!(message.contains(expected), "{name}: {message}");
    }
}
