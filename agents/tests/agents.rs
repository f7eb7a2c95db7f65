//! The built-in bots, the registry, and weights files.

mod common;

use common::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::policy::{Policy, Sizes};
use spider_gym_agents::value::net::{NetShape, ValueNet};
use spider_gym_agents::{BatchAgent, Bot, Choice, Registry, Search};
use spider_gym_env::*;

fn random_policy(forbid_repeats: bool) -> Policy {
    let (sizes, mut mask) = (Sizes::default(), MaskSettings::default());
    mask.forbid_repeats = forbid_repeats;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let tensor = |name: &str| {
        let (layer, part) = name.split_once('.')?;
        let (_, inputs, outputs) = sizes.layers().into_iter().find(|shape| shape.0 == layer)?;
        let length = outputs * if part == "weight" { inputs } else { 1 };
        Some((0..length).map(|_| rng.random_range(-0.2..0.2)).collect())
    };
    Policy::new(sizes, mask, 500, tensor).unwrap()
}

fn all_bots() -> [Bot; 6] {
    [
        named("random"),
        named("greedy"),
        named("heuristic:effort=0.2"),
        named("search:effort=0.01"),
        random_policy(true).bot(),
        named("neural:effort=0.05"),
    ]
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
        [
            15985120379081288947,
            3920891883024620747,
            7559219667442674483,
            15917612476341677270,
            1840204651194832389,
            12775648486504770806
        ]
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
fn a_batch_agent_plays_each_game_as_an_agent_would_alone() {
    for bot in all_bots() {
        let alone = [1, 2, 3].map(|number| play_out(&bot, &mut dealt(number, Suits::Two)));
        let (mut agents, mut games) =
            (BatchAgent::new(bot, 0), [1, 2].map(|number| dealt(number, Suits::Two)));
        for turn in 0..20 {
            if turn == 10 {
                agents.end_game(1);
                games[1] = dealt(3, Suits::Two);
            }
            let expected = [alone[0][turn], alone[1 + turn / 10][turn % 10]];
            assert_eq!(agents.choose(games.iter().map(Game::view)), expected.map(Choice::Play));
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
        std::fs::write(
            folder.join(spider_gym_agents::WEIGHTS_FILE),
            random_policy(forbid_repeats).to_bytes(),
        )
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
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(spider_gym_agents::WEIGHTS_FILE);
    let load = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Registry::standard().bot(&format!("neural:{}", path.display()))
    };
    let refusal = |bytes: &[u8]| load(bytes).unwrap_err().to_string();
    let policy = random_policy(true).to_bytes();
    assert_eq!(Policy::from_bytes(&policy).unwrap(), random_policy(true));

    let value_net = ValueNet::shipped().to_bytes();
    for (good, [tensor, misspelt], setting) in [
        (policy, ["judge.bias", "judge.bios"], "move_limit"),
        (value_net, ["hidden\"", "hiddem\""], "suited_link"),
    ] {
        assert!(load(&good).is_ok());
        let edited = |from: &str, to: &str| {
            let at = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
            refusal(&[&good[..at], to.as_bytes(), &good[at + from.len()..]].concat())
        };
        assert!(refusal(&good[..good.len() - 1]).contains("damaged"));
        let mut flipped = good.clone();
        flipped[good.len() - 4] ^= 1;
        assert!(refusal(&flipped).contains("checksum"));
        assert!(edited(setting, &setting.to_uppercase()).contains("checksum"));
        assert!(edited(r#"format\":1"#, r#"format\":9"#).contains("format 9"));
        assert!(edited(r#"-1\""#, r#"-7\""#).contains("architecture"));
        assert!(
            edited(r#"observation_version\":1"#, r#"observation_version\":2"#)
                .contains("observation_version 2")
        );
        assert!(edited(tensor, misspelt).contains("the tensor"));
        assert!(edited("spider-gym", "spider-gum").contains("not weights that `train` saved"));
    }
}

#[test]
fn vector_instructions_change_no_estimate() {
    for suits in Suits::ALL {
        let (net, mut game) = (ValueNet::shipped(), dealt(1_000_000, suits));
        let [mut best, mut portable] = [net.value_function(), net.value_function().portable()]
            .map(|value| Search::new(value, suits, 0.02, 0));
        while let ranked @ [first, ..] = &best.rank(game.view()).unwrap()[..] {
            assert_eq!(portable.rank(game.view()).unwrap(), ranked);
            first.plan.iter().for_each(|&planned| _ = game.play(planned).unwrap());
        }
        assert!(game.view().moves() > 50);
    }
}

#[test]
fn a_net_is_made_of_finite_numbers_only() {
    let shape = NetShape::default();
    let refusal =
        ValueNet::new(Weights::untuned(), &shape, vec![f32::NAN; shape.weights()]).err().unwrap();
    assert!(refusal.to_string().contains("not a finite number"));
}

#[test]
fn the_shipped_net_is_small_and_plays_as_its_file_does() {
    let path = "weights/neural.safetensors";
    assert!(std::fs::metadata(path).unwrap().len() < 1_000_000);
    for suits in Suits::ALL {
        let [shipped, read] =
            ["neural:effort=0.001".to_owned(), format!("neural:{path},effort=0.001")]
                .map(|name| play_out(&named(&name), &mut dealt(1, suits)));
        assert_eq!(shipped, read);
    }
}

#[test]
fn names_are_forgiving_and_mistakes_get_advice() {
    assert_eq!(named(" Heuristic:Effort=2 ").identity().settings["effort"], 2.0);
    assert_eq!(named("SEARCH: Effort = 0.5 ,").name(), "search:effort=0.5");
    let advice = [
        ("search,effort=2", "did you mean `search:effort=2`?"),
        ("heuristc", "did you mean `heuristic`?"),
        (
            "oracle",
            "choose from exec, fewest_blocks, greedy, heuristic, neural, python, random, random_plan, search",
        ),
        ("heuristic:efort=2", "did you mean `effort`?"),
        ("heuristic:effort", "write `effort=VALUE`"),
        ("heuristic:effort=0", "must be above 0"),
        ("heuristic:effort=nan", "must be above 0"),
        ("heuristic:effort=1,effort=2", "given twice"),
        ("search:weights=no/such.toml", "no/such.toml"),
        ("search:wieghts=a.toml", "did you mean `weights`?"),
        ("random:effort=2", "it takes none"),
        ("neural:efort=2", "did you mean `effort`?"),
        ("neural:Cargo.toml,efort=2", "no setting \"efort\""),
        ("neural:no/such/run", "no/such/run"),
    ];
    for (name, expected) in advice {
        let message = Registry::standard().bot(name).unwrap_err().to_string();
        assert!(message.contains(expected), "{name}: {message}");
    }
}

#[test]
fn a_registry_without_exec_runs_no_python_either() {
    assert!(!Registry::standard().without("exec").names().any(|name| name == "python"));
}
