//! `spider advise`, and other programs' deals and saves.

mod common;

use std::fs;
use std::path::Path;

use common::*;
use serde_json::{Value, json};
use spider_gym::agents::{Choice, Registry};
use spider_gym::env::{
    Card, DealId, Dealing, Game, Move, Position, RevealError, Status, Suits, View,
};
use spider_gym::eval::tables_in;
use tempfile::tempdir;

const TABLE: &str = include_str!("samples/elsewhere/table.txt");
const ADVISE: &str = "advise --agent neural:effort=0.05";

fn samples() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/elsewhere"))
}

fn view_of(text: &str) -> Result<View, String> {
    tables_in("t.txt", text.into()).map(|tables| tables[0].view).map_err(|cause| cause.to_string())
}

fn tops(view: &View) -> String {
    let tops = view.tableau().columns().filter_map(|column| column.top());
    tops.map(|card| card.to_string()).collect::<Vec<_>>().join(" ")
}

/// The saves are KPatience's own, and the last cards are those that its window showed.
#[test]
fn kpatience_s_deals_and_saves_are_as_it_shows_them() {
    for (suits, number, shown, deals_left, runs) in [
        (1, 2127285741, "3S AS AS 6S AS AS QS 3S KS QS", 3, 1),
        (2, 219335424, "9S 4S AS KH AS 9S 4S 5H TH TH", 4, 0),
        (4, 830800254, "7D KC 3S KS 4S QS 4D AH 4C QC", 5, 0),
    ] {
        let save = fs::read_to_string(samples().join(format!("{suits}suit.kpat"))).unwrap();
        let view = view_of(&save).unwrap();
        assert_eq!((&tops(&view)[..], view.deals_left(), view.runs()), (shown, deals_left, runs));
        assert_eq!(view.dealing(), Dealing::Relaxed);

        let folder = tempdir().unwrap();
        let at_the_deal =
            save.replace(" current=\"true\"", "").replacen("<state", "<state current=\"true\"", 1);
        fs::write(folder.path().join("start.kpat"), at_the_deal).unwrap();
        let dealt = |deals: &str| {
            lines(&stdout(folder.path(), &format!("deal --suits {suits} --json --deals {deals}")))
        };
        assert_eq!(dealt("start.kpat"), dealt(&format!("kpat:{number}")));
        assert_eq!(dealt("KPAT:7-9")[2]["deal"], "kpat:9");
        assert!(
            view_of(&save[..save.len() / 2]).unwrap_err().contains("not a whole KPatience save")
        );
        assert!(
            view_of(&save.replace("\"spider\"", "\"golf\"")).unwrap_err().contains("not of Spider")
        );
    }
    for bad in ["kpat:0", "kpat:2147483648", "kpat:1-pysol:2"] {
        spider(samples(), &format!("deal --suits 1 --deals {bad}")).code(1);
    }
}

fn windows_save(position: &Position) -> Vec<u8> {
    let card = |card: &Card, is_up: bool| {
        let suit = "CDSH".find(card.suit().letter()).unwrap();
        let kind = 13 * suit + (usize::from(card.rank()) + 11) % 13;
        format!("<Card><Name>A card</Name><Type>{kind}</Type><FaceUp>{is_up}</FaceUp></Card>")
    };
    let stack = |name: &str, cards: String| {
        format!("<CardStack><Name>{name}</Name><Cards>{cards}</Cards></CardStack>")
    };
    let mut stacks = stack("Complete", String::new());
    for (at, cards) in position.columns.iter().enumerate().rev() {
        let cards =
            cards.iter().enumerate().map(|(row, own)| card(own, row >= position.face_down[at]));
        stacks += &stack(&format!("Stack{}", at + 1), cards.collect());
    }
    stacks += &stack("Deck", position.stock.iter().rev().map(|own| card(own, false)).collect());
    let xml =
        format!("\u{feff}<Root><CardTable><CardStacks>{stacks}</CardStacks></CardTable></Root>\0");
    let xml: Vec<_> = xml.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let numbers = [1, 24, 0, 0, 4, 0, xml.len() as u32].map(u32::to_le_bytes);
    [&b"RGMH"[..], numbers.as_flattened(), &xml].concat()
}

#[test]
fn a_windows_save_is_a_deal_and_its_hidden_cards_sway_no_advice() {
    let folder = tempdir().unwrap();
    let mut position =
        Position { deal: None, ..Position::dealt(DealId::Own(1_000_001), Suits::Four) };
    let save = windows_save(&position);
    fs::write(folder.path().join("a"), &save).unwrap();
    assert_eq!(lines(&stdout(folder.path(), "deal --suits 4 --json --deals a")), [json!(position)]);
    position.stock.reverse();
    position.columns[0][..5].reverse();
    fs::write(folder.path().join("b"), windows_save(&position)).unwrap();
    let [first, second] =
        ["a", "b"].map(|name| stdout(folder.path(), &format!("{ADVISE} {name} --json")));
    assert_eq!(first, second);
    for length in [4, 22, 30, save.len() - 1] {
        assert!(tables_in("a", save[..length].into()).unwrap_err().to_string().contains("cut off"));
    }
}

#[test]
fn a_table_reads_the_same_in_many_spellings() {
    let view = view_of(TABLE).unwrap();
    assert_eq!((&tops(&view)[..], view.deals_left()), ("TS 8C 7D 2H 4C KS 3D 9S QC", 4));
    let unnumbered: Vec<_> =
        TABLE.lines().map(|line| line.split_once(": ").map_or(line, |parts| parts.1)).collect();
    for text in [
        unnumbered.join("\r\n"),
        unnumbered[1..].join("\n").replace("empty", "-"),
        TABLE.to_uppercase().replace(':', "."),
        format!(
            "Can anyone help?\n\n```\n{}```\nThanks!",
            TABLE.replace("(4)", "4 down,").replace('♣', "♧")
        ),
        TABLE
            .replace("4 suits, 4 deals left", "Four-suit game\nDeals left: 4")
            .replace("\n1:", "\nColumn 1:"),
        TABLE
            .replace("1: ", "#1: ")
            .replace("3: ", "3 - ")
            .replace("7: (4)", "7: 4x")
            .replace("9♣ 8♣", "9♣8♣"),
        TABLE
            .replace("5s 4s 3s 2h", "5s-4s-3s-2h")
            .replace("10: ", "10 ")
            .replace("left", "left, 0 suits completed"),
        TABLE.replace("xx xx xx xx", "xxxx").replace("?? ?? ??", "?? ?"),
        serde_json::to_string_pretty(&view).unwrap(),
    ] {
        assert_eq!(view_of(&text), Ok(view), "{text}");
    }
    let ranks = "(5) K\n(5) 10\n(5) 10\n(5) 10\n? ? ? ? a\n(4) 2\n(4) 3\n(4) 4\n(4) 5\n(4) j";
    assert_eq!(view_of(ranks).map(|view| (view.suits(), view.deals_left())), Ok((Suits::One, 5)));
}

#[test]
fn hashes_and_names_in_brackets_are_hidden_cards() {
    let view = view_of(TABLE).unwrap();
    for text in [
        TABLE.replace('?', "#"),
        TABLE.replace("1: ? ? ? ? ?", "# # # # #").replace("Qc", "Qc # my last column"),
        TABLE.replace("? ? ? ? ? Kh", "?????Kh").replace("?? ?? ??", "###").replace("xx ", "x "),
        TABLE.replace("? ? ? ? ?", "(KC) (2d) [10h] (3s 4s)"),
        TABLE.replace("Kh Qh", "\x1b[31mKh Qh\x1b[0m"),
        TABLE.replace("? ? ? 8h 7s 6d Qc", "[?, ?, ?, 8h, 7s, 6d, Qc]"),
    ] {
        assert_eq!(view_of(&text), Ok(view), "{text}");
    }
}

#[test]
fn only_a_plain_statement_sets_a_rule_and_prose_is_passed_over() {
    let (view, bare) = (view_of(TABLE).unwrap(), TABLE.split_once('\n').unwrap().1);
    for line in [
        "relaxed: no",
        "Relaxed = false",
        "Which two suits should I go for?",
        "I won with 1 suit, 2 suits, but never with these",
        "Stay calm, relaxed, and patient. I have 2 deals with my bank.",
        "# 2 suits",
        "# 3: ? ? Kh",
        "2027-01-02",
        "12.03.2027",
        "1.2.27 10:45",
        "3.5",
        "1. Is this lost ???",
        "---",
        "- - -",
        "### Help ###",
        "Runs are hard: any ideas?",
    ] {
        for text in [format!("{line}\n{bare}"), format!("{bare}{line}\n")] {
            assert_eq!(view_of(&text), Ok(view), "{text}");
        }
    }
    for line in ["relaxed", "Dealing: relaxed", "4 suits, relaxed: yes"] {
        assert_eq!(view_of(&format!("{line}\n{bare}")).unwrap().dealing(), Dealing::Relaxed);
    }
    assert!(view_of(&format!("2 suits\n{TABLE}")).unwrap_err().contains("line 2: it disagrees"));
}

#[test]
fn what_is_guessed_is_said_first_and_unnamed_runs_are_asked_about() {
    let (folder, bare) = (tempdir().unwrap(), TABLE.split_once('\n').unwrap().1);
    let one_more = bare.replace("10: ?", "10: ? ?");
    let refusal = view_of(&one_more).unwrap_err();
    assert!(refusal.contains("65 cards") && refusal.contains("it would have 64"), "{refusal}");
    assert!(refusal.contains("have 3 run(s) left the table?"), "{refusal}");

    let late =
        "?? Kh\n?? Ks\nQh\nQs\nJh\nJs\n10h\n10s\n9h 8h\n9s 8s 7s 6s 5s 4s 3s 2s As 7h 6h 5h 4h 3h";
    assert!(view_of(late).unwrap_err().contains("have 6 run(s) left"));
    let first_line = |text: String| {
        fs::write(folder.path().join("t"), text).unwrap();
        stdout(folder.path(), &format!("{ADVISE} t")).lines().next().unwrap().to_owned()
    };
    let guessed = first_line(format!("6 runs done\n{late}"));
    assert!(
        guessed.starts_with("Assumed") && guessed.contains("2 suit(s); runs: ♠ ♠ ♠ ♥ ♥ ♥"),
        "{guessed}"
    );
    assert!(first_line(bare.to_owned()).ends_with(": strict dealing."));
    assert!(first_line(format!("2 suits\nruns: 3 hearts, 3 spades\n{late}")).starts_with(" 1: "));
}

#[test]
fn a_table_drawn_downwards_is_read() {
    let folder = tempdir().unwrap();
    for (suits, deal) in [(Suits::Four, DealId::PySol(617)), (Suits::One, DealId::Own(3))] {
        let printed = stdout(folder.path(), &format!("deal --suits {suits} --deals {deal}"));
        let game = Game::new(deal, suits, Dealing::Strict);
        assert_eq!(json!(view_of(&printed).unwrap()), json!(game.view()));
        assert!(view_of(&printed.repeat(2)).unwrap_err().contains("a second table"));
    }
    let view = view_of(TABLE).unwrap();
    let drawn = view.to_string();
    let cells = |line: &str| -> Vec<String> {
        format!("{line:40}")
            .as_bytes()
            .chunks(4)
            .map(|cell| String::from_utf8_lossy(cell).trim().into())
            .collect()
    };
    let rows: Vec<_> = drawn.lines().filter(|line| !line.contains("deals")).map(cells).collect();
    let joined = |rows: &[Vec<String>], by: &str, blank: &str| -> String {
        let cell = |own: &String| if own.is_empty() { blank.to_owned() } else { own.clone() };
        rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(by) + "\n").collect()
    };
    for text in [
        drawn.clone(),
        format!("2 May 2027\n\n{}\n\nAny ideas?", drawn.replace("##", "xx").replace('\n', "\r\n")),
        joined(&rows, "\t", ""),
        joined(&rows, ",", "").replace("##", "(2C)"),
        joined(&rows[1..], " ", ".").replace("##", "??").replace('T', "10"),
        joined(&rows, " | ", "--").replacen('\n', "\n---|---\n", 1),
    ] {
        assert_eq!(view_of(&text), Ok(view), "{text}");
    }
    let slipped = view_of(&drawn.replace("QC", "ZC")).unwrap_err();
    assert!(slipped.contains("line 8: \"zc\" is not a card"), "{slipped}");
    let shifted = view_of(&drawn.replace("\n  TS", "\nTS")).unwrap_err();
    assert!(shifted.contains("doesn't line up"), "{shifted}");
}

#[test]
fn an_impossible_table_is_refused_with_the_cause() {
    for (from, to, cause) in [
        ("9s\n10: ? ? ? 8h", "9h\n10: ? ? ? 9h", "three 9♥ in a four-suit game"),
        ("Kh Qh", "Kh Zh", "line 2: \"zh\" is not a card"),
        ("Kh Qh", "Kh ? Qh", "line 2: a hidden card can't lie on a face-up one"),
        ("Kh Qh", "K Qh", "some cards have no suit"),
        ("4: empty\n", "", "expected column 4, not 5"),
        ("4 deals left", "\nruns: stars", "\"stars\" is not a suit"),
        ("5s 4s 3s", "5s-3s", "\"5s-3s\" is not a card"),
        ("4 deals", "3 deals", "with 3 deal(s) left and 0 run(s) done it would have 74"),
        ("4 suits", "3 suits", "1, 2 or 4"),
        ("4 suits", "2 suits", "more suits than the 2"),
        ("10: ? ? ? 8h 7s 6d Qc", "", "ten columns, not 9"),
    ] {
        let refusal = view_of(&TABLE.replace(from, to)).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn each_plan_is_legal_and_ends_at_its_first_new_card_or_a_win() {
    let folder = tempdir().unwrap();
    stdout(folder.path(), "eval --agent heuristic --suits 1 --deals 1000000 --record g.jsonl");
    let record = lines(&fs::read_to_string(folder.path().join("g.jsonl")).unwrap()).remove(0);
    let (mut game, mut games) =
        (Game::new(DealId::Own(1_000_000), Suits::One, Dealing::Strict), Vec::new());
    let play = |game: &mut Game, text: &Value| {
        game.play(game.view().parse_move(text.as_str().unwrap()).unwrap()).unwrap();
    };
    for (at, text) in record["moves"].as_array().unwrap().iter().enumerate() {
        games.extend((at % 9 == 0).then(|| game.clone()));
        play(&mut game, text);
    }
    let positions = games.iter().map(|game| format!("{}\n", json!(game.position())));
    fs::write(folder.path().join("p.jsonl"), positions.collect::<String>()).unwrap();
    for agent in ["neural:effort=0.01", "heuristic", "random_plan"] {
        let advice =
            lines(&stdout(folder.path(), &format!("advise p.jsonl --json --agent {agent}")));
        assert_eq!(advice.len(), games.len());
        for (start, plans) in
            games.iter().zip(advice.iter().map(|line| line["plans"].as_array().unwrap()))
        {
            assert!(
                !plans.is_empty()
                    && plans.is_sorted_by_key(|plan| -plan["chance"].as_f64().unwrap())
            );
            for plan in plans {
                let (mut game, unseen) = (start.clone(), start.view().unseen_count());
                for text in plan["moves"].as_array().unwrap() {
                    assert_eq!(game.view().unseen_count(), unseen);
                    play(&mut game, text);
                }
                assert!(
                    game.view().unseen_count() < unseen || game.view().status() == Status::Won,
                    "{agent}"
                );
            }
        }
    }
}

#[test]
fn naming_the_cards_that_come_to_light_gives_the_game_s_own_views() {
    let bot = Registry::standard().bot("heuristic:effort=0.2").unwrap();
    for number in DealId::VALIDATION.take(30) {
        let mut game = Game::new(DealId::Own(number), Suits::One, Dealing::Strict);
        let mut agent = bot.agent(game.view(), 0);
        while let Choice::Play(chosen) = agent.choose(game.view()) {
            let (before, stock) = (*game.view(), game.position().stock);
            game.play(chosen).unwrap();
            let mut cards = Vec::new();
            while let Err(RevealError::Unnamed(column)) = before.revealing(chosen, &cards) {
                let dealt =
                    stock.get(cards.len()).filter(|_| chosen == Move::Deal && cards.len() < 10);
                cards.push(
                    dealt.copied().or(game.view().tableau().column(column - 1).top()).unwrap(),
                );
            }
            assert_eq!(before.revealing(chosen, &cards).as_ref(), Ok(game.view()));
            if game.view().status() != Status::Playing {
                break;
            }
        }
    }
}

#[test]
fn the_player_names_each_card_as_it_turns_and_goes_on() {
    let typed = "2>10\n2>1\nzz\n9h\nundo\nkd\n7\nquit\n";
    let mut command =
        assert_cmd::Command::from_std(command(samples(), &format!("{ADVISE} table.txt --follow")));
    let output = String::from_utf8(command.write_stdin(typed).output().unwrap().stdout).unwrap();
    for part in [
        "can't go on QC",
        "Which card turned in column 2?",
        "\"zz\" is not a card",
        " 2: 3 down, 9H",
        " 2: 3 down, KD",
        "no such plan",
    ] {
        assert!(output.contains(part), "{part}: {output}");
    }
}
