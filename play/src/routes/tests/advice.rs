//! A game from elsewhere is corrected in place, and kept.

use serde_json::{Value, json};

use super::Site;

fn advise(site: &Site, table: &str) -> Value {
    site.open(json!({"mode": "advice", "view": site.ask("files/views/table", table)[0]["view"]}))
}

fn name(site: &Site, window: &mut Value, cards: &str) {
    site.send(window, json!({"do": "reveal", "cards": cards}));
}

fn correct(site: &Site, window: &mut Value, column: usize, count: usize, card: &str) {
    site.play(window, "correct");
    site.send(window, json!({"do": "touch", "column": column, "count": count}));
    name(site, window, card);
}

const START: &str =
    "2 suits\n(5) 9s\n(5) 8s\n(5) Ks\n(5) Kh\n(4) 2s\n(4) 2h\n(4) 4s\n(4) 4h\n(4) 6s\n(4) 6h";

#[test]
fn any_card_is_corrected_and_what_followed_it_stays() {
    let site = Site::with("");
    let mut window = advise(&site, START);
    site.play(&mut window, "2>1");
    correct(&site, &mut window, 0, 1, "8h");
    assert_eq!(window["reply"]["text"], "Which card turned in column 2?");
    name(&site, &mut window, "Qs");
    site.play(&mut window, "deal");
    name(&site, &mut window, "As 2s 3s");
    correct(&site, &mut window, 1, 1, "2h");
    name(&site, &mut window, "4s 5s 6s 7s 8s 9s zz");
    assert_eq!(window["asking"]["column"], 3);
    name(&site, &mut window, "4s 5s 6s 7s 8s 9s 10s");
    correct(&site, &mut window, 1, 2, "Jh");
    correct(&site, &mut window, 0, 3, "Qd");
    assert!(window["reply"]["text"].as_str().unwrap().starts_with("it can't be Q♦: "));
    site.play(&mut window, "deselect");
    let cards =
        |window: &Value| json!([window["columns"][0]["cards"], window["columns"][1]["cards"]]);
    assert_eq!(cards(&window), json!([["9S", "8H", "AS"], ["JH", "2H"]]));

    let mut later = site.open(&window["reopen"]);
    assert_eq!((cards(&later), &later["plans"]), (cards(&window), &window["plans"]));
    site.play(&mut later, "back");
    site.play(&mut window, "forward");
    assert_eq!((&window["caught_up"], &cards(&window)[1]), (&json!(true), &json!(["QS", "2H"])));
    assert_eq!(site.rows(), ["advice on a game from elsewhere, 2 suits: 4 deals left"]);
    assert!(std::fs::read(&site.path).unwrap().is_empty());
}

#[test]
fn a_correction_that_completes_a_run_asks_for_the_card_under_it() {
    let site = Site::with("");
    let table = START
        .replace("(5) 9s", "(1) Ks Qs Js Ts 9s 8s 7h 6s 5s 4s 3s 2s As")
        .replace("(4)", "(3)")
        .replace("(5) K", "(4) K");
    let mut window = advise(&site, &table);
    correct(&site, &mut window, 0, 7, "7s");
    assert_eq!(window["reply"]["text"], "Which card turned in column 1?");
    name(&site, &mut window, "5h");
    assert_eq!(window["columns"][0], json!({"face_down": 0, "cards": ["5H"], "block": 1}));
    assert_eq!(window["runs"], json!(["S"]));
}
