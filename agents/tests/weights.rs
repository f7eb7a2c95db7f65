//! Files of the hand-made evaluation's weights.

mod common;

use common::*;
use sha2::{Digest, Sha256};
use spider_gym_agents::Registry;
use spider_gym_agents::hand_made::Weights;
use spider_gym_env::*;

#[test]
fn a_weights_file_plays_as_its_weights_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my weights.toml");
    let with_file = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        named(&format!("heuristic:weights={},effort=0.2", path.display()))
    };
    let moves = |bot| play_out(&bot, &mut dealt(1, Suits::Two));
    let (expected, text) =
        (moves(named("heuristic:effort=0.2")), Weights::shipped(Suits::Two).to_string());
    let hash = format!("{:x}", Sha256::digest(&text));
    let windows = format!("\u{feff}{}", text.trim_end().replace('\n', " \r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), windows.as_bytes(), &wide] {
        let bot = with_file(bytes);
        assert_eq!(bot.identity().weights, Some(hash.clone()));
        assert_eq!(moves(bot), expected);
    }
    assert_ne!(moves(with_file(Weights::untuned().to_string().as_bytes())), expected);
}

#[test]
fn absurd_weights_play_legally() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weights.toml");
    for size in [0, i16::MAX, i16::MIN] {
        let mut table = toml::from_str(&Weights::shipped(Suits::Four).to_string()).unwrap();
        set_all(&mut table, size);
        table["format"] = 1.into();
        std::fs::write(&path, toml::to_string(&table).unwrap()).unwrap();
        for (agent, suits) in [("heuristic", Suits::One), ("search", Suits::Four)] {
            let mut game = dealt(1, suits);
            play_out(&named(&format!("{agent}:effort=0.01,weights={}", path.display())), &mut game);
            assert_eq!(game.view().deals_left(), 0);
        }
    }
}

fn set_all(value: &mut toml::Value, size: i16) {
    match value {
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, item)| set_all(item, size)),
        toml::Value::Array(items) => items.iter_mut().for_each(|item| set_all(item, size)),
        _ => *value = i64::from(size).into(),
    }
}

#[test]
fn bad_weights_files_are_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.toml");
    let refusals = [
        ("", "no `format`"),
        ("format = 2\n[novel]", "format 2, but this version reads format 1"),
        ("format = 1\n[deal]\nsuited_lnk = 3", "line 3"),
        ("format = 1\n[deal]\nsuited_link = 40000", "40000"),
        ("format = 1\n[deal]\nempty = [1, 2]", "length 2"),
        ("format = 1\n[deal]\nempty = [1, 2, 3, 4]", "length 4"),
    ];
    for (text, cause) in refusals {
        std::fs::write(&path, text).unwrap();
        let name = format!("heuristic:weights={}", path.display());
        let message = Registry::standard().bot(&name).unwrap_err().to_string();
        assert!(message.contains("bad.toml") && message.contains(cause), "{message}");
    }
}
