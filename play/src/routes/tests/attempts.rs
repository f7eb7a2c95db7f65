//! What the model leaves out: names, questions, bots, other devices and a store that goes away.

use serde_json::{Value, json};

use super::{Site, deal, nearly_won, winning_moves};

#[test]
fn a_first_try_s_result_outlasts_retries_and_its_own_deletion() {
    let site = Site::with(&nearly_won());
    let first_tries = || site.ask("mine", "{}")["modes"][0]["unaided"].take();
    let mut window = site.open(deal("play", 1));
    site.play(&mut window, "resign");
    let length = winning_moves().len();
    let mut retry = (0..3).map(|_| site.retry(&window, length - 2)).next_back().unwrap();
    site.play(&mut retry, &winning_moves()[length - 2..].join(" "));
    let retried = format!("deal 1, 1 suit, retry from move {}: won", length - 1);
    assert_eq!(site.rows(), [&retried, "deal 1, 1 suit: resigned"]);
    assert_eq!(first_tries(), json!({"games": 1, "wins": 0}));
    assert_eq!(site.ask("mine", "{}")["modes"][0]["ever_won"], 1);
    site.ask("delete", "old");
    assert_eq!(first_tries(), json!({"games": 0, "wins": 0}));
}

#[test]
fn a_retry_that_is_back_where_it_began_stays_and_its_export_adds_none() {
    let site = Site::with(&nearly_won());
    let first = site.open(deal("play", 1));
    let mut retry = site.retry(&first, 5);
    site.play(&mut retry, "back");
    let older = site.export();
    site.play(&mut retry, "forward");
    site.retry(&site.open(&first["reopen"]), 7);
    assert_eq!(site.import(&older), "Added 0 games. Left out 2 games: already here.");
    assert_eq!(site.rows().len(), 3);
}

#[test]
fn an_unfinished_deal_is_asked_about_and_two_new_windows_share_one_attempt() {
    let site = Site::with("");
    let [mut first, mut second] = [(); 2].map(|()| site.open(deal("new", 7)));
    site.play(&mut first, "deal");
    site.play(&mut second, "resign");
    assert_eq!([&second["caught_up"], &second["cursor"]], [&json!(true), &json!(1)]);

    let question = site.open(deal("new", 7));
    assert_eq!(site.open(&question["resume"])["score"], 499);
    let mut again = site.open(&site.open(&question["afresh"])["reopen"]);
    assert_eq!(again["score"], 500);
    site.play(&mut again, "resign");
    assert_eq!(
        site.rows(),
        ["deal 7, 1 suit, played again: resigned", "deal 7, 1 suit: unfinished"]
    );
    assert_eq!(site.ask("mine", "{}")["modes"][0]["unaided"]["games"], 0);
}

#[test]
fn a_game_is_named_by_how_it_was_come_by_and_so_is_the_next() {
    let site = Site::with("");
    let title =
        |state: &Value| state["title"].as_str().unwrap().split_once(", ").unwrap().1.to_owned();
    let hard = site.open(
        json!({"mode": "new", "suits": 2, "dealing": "relaxed", "origin": {"grade": "hard"}}),
    );
    for state in [site.open(&hard["reopen"]), site.open(&hard["next"])] {
        assert_eq!(title(&state), "2 suits, relaxed, hard");
    }
    let mut day = site.open(json!({"mode": "new", "suits": 1, "origin": {"day": "2027-01-31"}}));
    site.play(&mut day, "deal");
    assert_eq!(
        title(&site.retry(&day, 0)),
        "1 suit, deal of the day for 2027-01-31, retry from move 1"
    );
    assert_eq!(title(&site.open(&day["next"])), "1 suit");
    assert_eq!(site.open(deal("new", u64::MAX))["next"], Value::Null);
}

#[test]
fn a_bot_shows_its_plan_gets_its_game_back_and_is_named_where_it_finishes() {
    let site = Site::with("");
    let mut window =
        site.open(json!({"mode": "watch", "suits": 1, "deal": "1", "agent": "greedy", "at": 3}));
    let watched = window.clone();
    assert_eq!(window["plans"].as_array().unwrap().len(), 1);
    site.play(&mut window, "take_over");
    assert_eq!(site.rows(), ["deal 1, 1 suit, taken over at move 4: unfinished"]);
    site.play(&mut window, "hand_over");
    assert_eq!([&window["reopen"], &window["personal"]], [&watched["reopen"], &json!(false)]);
    assert!(site.rows().is_empty());

    site.play(&mut window, "take_over back back");
    window = site.open(&window["reopen"]);
    site.play(&mut window, "forward deal hand_over");
    assert_eq!(
        site.games()[0]["stints"],
        json!([{"move": 1, "agent": "greedy"}, {"move": 3, "agent": "person"}])
    );
    window = site.open(&window["reopen"]);
    while window["outcome"].is_null() {
        site.play(&mut window, "forward");
    }
    assert!(site.rows()[0].ends_with(", finished by greedy"));
    assert_eq!(site.ask("mine", "{}")["modes"], json!([]));
}

#[test]
fn a_watched_game_that_has_changed_bots_opens_again_as_it_stood() {
    let site = Site::with("");
    let mut window =
        site.open(json!({"mode": "watch", "suits": 2, "deal": "1", "agent": "random", "at": 5}));
    site.send(&mut window, json!({"do": "hand_over", "agent": "greedy"}));
    site.play(&mut window, "forward");
    let again = site.open(&window["reopen"]);
    assert!(["columns", "cursor", "bot", "watching"].iter().all(|key| again[key] == window[key]));
}

#[test]
fn two_devices_exchange_games_and_keep_both_lines_where_they_part() {
    let (home, phone) = (Site::with(""), Site::with(""));
    let lengths = |site: &Site| {
        site.games().iter().map(|game| game["moves"].as_array().unwrap().len()).collect::<Vec<_>>()
    };
    let play = |site: &Site, commands| site.play(&mut site.open(deal("play", 1)), commands);
    play(&home, "deal");
    assert_eq!(phone.import(&home.export()), "Added 1 game.");
    play(&phone, "deal");
    assert_eq!(home.import(&phone.export()), "Added 0 games. Brought 1 game up to date.");
    play(&home, "deal");
    play(&phone, "back");
    for _ in 0..2 {
        home.import(&phone.export());
        phone.import(&home.export());
        assert_eq!([lengths(&home), lengths(&phone)], [[3, 1], [1, 3]]);
    }
}

#[test]
fn a_game_whose_store_is_emptied_is_saved_again_and_no_older_export_takes_its_moves() {
    let site = Site::with("");
    let mut window = site.open(deal("play", 1));
    site.play(&mut window, "deal");
    let older = site.export();
    site.play(&mut window, "deal");
    std::fs::remove_file(&site.path).unwrap();
    site.play(&mut window, "deselect");
    assert_eq!(window["saved_as"], Value::Null);
    assert_eq!(site.import(&older), "Added 1 game.");
    site.play(&mut window, "deal");
    assert_eq!(
        site.games().iter().map(|game| &game["moves"]).collect::<Vec<_>>(),
        [&json!(["deal", "deal", "deal"])]
    );

    let whole = std::fs::read(&site.path).unwrap();
    std::fs::write(&site.path, "something else").unwrap();
    site.play(&mut window, "deal");
    assert!(window["unsaved"].as_str().unwrap().starts_with("the game is not saved"));
    std::fs::write(&site.path, whole).unwrap();
    site.play(&mut window, "deselect");
    assert_eq!([&window["unsaved"], &site.games()[0]["moves"][3]], [&Value::Null, &json!("deal")]);
}

#[test]
fn a_deleted_game_comes_back_before_the_later_ones_on_its_deal() {
    let site = Site::with(&nearly_won());
    site.play(&mut site.open(deal("afresh", 1)), "deal");
    let text = site.ask("delete", "old");
    site.ask("files/restore", text.as_str().unwrap());
    let file = std::fs::read_to_string(&site.path).unwrap();
    assert!(file.lines().map(|line| line.contains(r#""game_id":"old""#)).eq([true, false]));
}

#[test]
fn a_covered_card_picks_up_no_other() {
    let site = Site::with("");
    let mut window = site.open(json!({"mode": "play", "suits": 4, "deal": "pysol:1"}));
    site.play(&mut window, "deal");
    for (count, words) in [(0, ""), (2, "is covered"), (3, "face down")] {
        site.send(&mut window, json!({"do": "touch", "column": 0, "count": count}));
        assert!(
            window["selection"].is_null()
                && window["reply"]["text"].as_str().unwrap().contains(words)
        );
    }
}

#[test]
fn refusals_are_in_a_player_s_words() {
    let site = Site::with("");
    let refusal =
        |path: &str, body: Value| site.routes.handle(path, body.to_string().into()).unwrap_err().1;
    let refusals = [
        refusal("games", json!({"mode": "play", "suits": 1, "deal": "x"})),
        refusal("games", json!({"mode": "watch", "suits": 1, "agent": "x"})),
        refusal("files/import/a", json!({"deal": "x", "suits": 1, "moves": []})),
        refusal("files/records/a", json!({"deal": "1", "suits": 1, "moves": [], "result": "won"})),
        refusal(
            "files/views/a",
            json!({"suits": 1, "face_up": vec![["KS"]; 10], "face_down": vec![0; 10]}),
        ),
    ];
    for text in refusals {
        assert!(["`", "--", "(s)", "1844"].iter().all(|jargon| !text.contains(jargon)), "{text}");
    }
}
