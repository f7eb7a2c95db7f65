//! The search's settings, from a name and from a file.

mod common;

use std::fs;

use common::*;
use serde_json::json;
use spider_gym_agents::*;
use spider_gym_env::*;

fn games(bot: &Bot) -> Vec<Vec<Move>> {
    (1_000_000..1_000_004).map(|number| play_out(bot, &mut dealt(number, Suits::Four))).collect()
}

#[test]
fn a_file_changes_only_its_own_keys_and_the_name_has_the_last_word() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("idea.toml");
    fs::write(&path, "\u{feff}effort = 5\r\n[led]\r\nsearches = 0\r\n").unwrap();
    let name = format!("neural:params={},effort=0.01", path.display());
    let bot = named(&name);
    assert_eq!(games(&bot), games(&named("neural:effort=0.01,perturbations=0")));
    assert_ne!(games(&bot), games(&named("neural:effort=0.01")));

    let settings = &bot.identity().settings;
    assert_eq!(settings.keys().collect::<Vec<_>>(), ["effort", "led"]);
    assert_eq!(settings["led"]["patience"], json!(0.5));
    fs::remove_file(path).unwrap();
    let copy = Registry::standard().bot_with(&name, bot.files().to_vec()).unwrap();
    assert_eq!(copy.identity(), bot.identity());
}

#[test]
fn bad_settings_are_refused_with_their_keys() {
    for (text, cause) in [
        ("\n[race]\narm = 3", "line 3, `arm = 3`: unknown key `arm`: did you mean `arms`?"),
        ("race.prior = 0", "`race.prior` must be above 0"),
        ("powers.price = 9", "`powers.price` must be from 0 to 3"),
        ("race.nodes = nan", "expected a finite number"),
        ("rollouts.noise = [1, 2]", "length 2"),
        ("format = 2", "format 2"),
    ] {
        let refusal = SearchParams::default().with_toml(text).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    for setting in ["endgame=0", "endgame=nan", "noise=inf", "perturbations=1e9"] {
        assert!(Registry::standard().bot(&format!("search:{setting}")).is_err(), "{setting}");
    }
}

#[test]
fn any_number_may_be_zero_or_is_refused() {
    fn zeroed(value: &serde_json::Value) -> Vec<serde_json::Value> {
        let Some(table) = value.as_object() else { return vec![json!(0)] };
        let each =
            table.iter().map(|(key, own)| zeroed(own).into_iter().map(move |v| json!({ key: v })));
        each.flatten().collect()
    }
    let (usual, mut accepted) = (SearchParams::from(0.1), 0);
    for params in
        zeroed(&json!(usual)).into_iter().filter_map(|change| usual.with_json(change).ok())
    {
        let view = *dealt(1_000_000, Suits::Four).view();
        let plans = Search::new(NetValue::shipped(Suits::Four), Suits::Four, params, 0).rank(&view);
        assert!((0.0..=1.0).contains(&plans.unwrap()[0].chance), "{params:?}");
        accepted += 1;
    }
    assert!(accepted > 25, "{accepted}");
}

#[test]
fn no_effort_means_no_work_and_no_rollouts_leave_the_value_function_s_chance() {
    let view = *dealt(1_000_000, Suits::Four).view();
    let plans = |text: &str| {
        let params = SearchParams::from(0.01).with_toml(text).unwrap();
        Search::new(NetValue::shipped(Suits::Four), Suits::Four, params, 0).rank(&view).unwrap()
    };
    assert_eq!(
        plans("perturbations = 0\nlocal_search = 0\npowers.searches = 0"),
        plans("perturbations = 0\nlocal_search = 0")
    );
    let unrolled = plans("race.price.four = 1e9\nrace.confidence = 0");
    assert!(unrolled[0].chance > 0.2, "{unrolled:?}");
}

#[test]
fn the_endgame_s_effort_holds_once_the_stock_is_gone() {
    let [more, plain] =
        ["effort=0.01,endgame=0.3", "effort=0.01"].map(|own| named(&format!("neural:{own}")));
    let (more, plain) = (games(&more), games(&plain));
    for (more, plain) in more.iter().zip(&plain) {
        let dealt = plain.iter().rposition(|&played| played == Move::Deal).unwrap();
        assert_eq!(more[..=dealt], plain[..=dealt]);
    }
    assert_ne!(more, plain);
}
