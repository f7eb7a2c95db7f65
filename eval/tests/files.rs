//! Deal sets and record files, clean and as people save them.

use std::fs;
use std::path::Path;

use spider_gym_env::{DealId, Dealing, Position, Suits};
use spider_gym_eval::{Deal, DealSet, InputError, Outcome, Record, RecordReader, RecordWriter};

const GAME: &str = r#"{"format":1,"deal":"pysol:1","suits":4,"dealing":"strict","agent":"me","moves":["4>8:1","deal"],"result":"resigned"}"#;

fn with_file<T>(contents: impl AsRef<[u8]>, work: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.txt");
    fs::write(&path, contents).unwrap();
    work(&path)
}

fn records(path: &Path) -> Result<Vec<Record>, InputError> {
    let mut reader = RecordReader::open(path)?;
    std::iter::from_fn(|| reader.read().transpose()).map(|game| Ok(game?.0)).collect()
}

fn deals(path: &Path) -> Vec<Deal> {
    let set = DealSet::read(path).unwrap();
    let deals: Vec<_> = set.deals(Suits::Two).collect();
    assert_eq!(set.count(Suits::Two), deals.len() as u128);
    deals
}

fn as_people_save_it(clean: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n  "),
        clean.trim_end().to_owned(),
        format!("# a note\n{}", clean.replace('\n', " # another\n")),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

#[test]
fn a_set_keeps_its_order() {
    let set: DealSet = "7, 20-22,pysol:9-10,pysol:1-pysol:1".parse().unwrap();
    let ids = ["7", "20", "21", "22", "pysol:9", "pysol:10", "pysol:1"];
    assert!(set.deals(Suits::One).eq(ids.map(|id| Deal::Id(id.parse().unwrap()))));
    assert_eq!("0-18446744073709551615".parse::<DealSet>().unwrap().count(Suits::One), 1 << 64);
}

#[test]
fn a_bad_set_is_refused_with_the_cause() {
    let causes = [
        ("9-3", "backwards"),
        ("1-10,000", "thousands"),
        ("1-pysol:3", "mixes"),
        ("1-x", "not a deal"),
        ("-5", "not a deal"),
        (",", "no deals"),
        ("none.txt", "none.txt: "),
    ];
    for (text, cause) in causes {
        let message = DealSet::from_argument(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
    assert!(with_file("pysol:abc\n5\n", DealSet::read).is_err());
    assert_eq!(with_file("[1, \"2\", 3]", deals), with_file("Deals:\n1-3", deals));
    for (line, cause) in [("1,500", "one deal or several"), ("#N/A", "not a deal")] {
        let message = with_file(format!("7\n{line}\n"), DealSet::read).unwrap_err().to_string();
        assert!(message.contains("line 2: ") && message.contains(cause), "{message}");
    }
    assert_eq!(with_file("1, 500\n7,9\n[100,200]\n1000,200\n#N/A yet", deals).len(), 8);
    let message = with_file("1\n\n2x\n", DealSet::read).unwrap_err().to_string();
    assert!(message.contains("file.txt, line 3: \"2x\""), "{message}");
}

#[test]
fn a_deal_file_reads_the_same_however_it_was_saved() {
    let mut position = Position::dealt(DealId::Own(1), Suits::Two);
    position.deal = None;
    let (line, pretty) = (
        serde_json::to_string(&position).unwrap(),
        serde_json::to_string_pretty(&[&position]).unwrap(),
    );
    let clean = format!("5\npysol:7-8\n{line}\n");
    let (set, expected) = (with_file(&clean, DealSet::read).unwrap(), with_file(&clean, deals));
    assert_eq!((set.count(Suits::Two), set.count(Suits::Four)), (4, 3));
    let others = [format!("deal\n{}", clean.to_lowercase()), clean.replace(&line, &pretty)];
    for variant in as_people_save_it(&clean).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(with_file(variant, deals), expected);
    }
}

#[test]
fn a_long_list_keeps_its_order_and_its_repeats_are_found() {
    let entry = |number: u64| match number % 3 {
        0 => Deal::Id(DealId::PySol(10u128.pow(20) - 1 - u128::from(number))),
        1 => Deal::Id(DealId::Own(number)),
        _ => {
            let position = Position::dealt(DealId::Own(number), Suits::Two);
            Deal::Position(Position { deal: None, ..position }.into())
        }
    };
    let expected: Vec<_> = (0..1000).map(entry).collect();
    let list: String =
        expected.iter().map(|deal| format!("{}\n", serde_json::json!(deal))).collect();
    assert_eq!(with_file(&list, deals), expected);

    let warning = |list: &str| with_file(list, DealSet::read).unwrap().warning();
    assert_eq!(warning(&list), None);
    assert!(warning(&format!("{list}5-8")).unwrap().contains("deal 7 is listed twice"));
    assert_eq!(warning("4, 1-3, 5, pysol:5"), None);
    assert!(warning("4, 1-3, 4").is_some());
}

#[test]
fn a_position_from_a_later_format_is_refused() {
    let mut position = serde_json::json!(Position::dealt(DealId::Own(1), Suits::One));
    position["format"] = 2.into();
    let message = with_file(position.to_string(), DealSet::read).unwrap_err().to_string();
    assert!(message.contains("line 1: the position has format 2"), "{message}");
}

#[test]
fn a_position_keeps_its_id_only_if_it_is_that_deal() {
    let first = |position: &Position| {
        let set = with_file(serde_json::to_string(position).unwrap(), DealSet::read).unwrap();
        set.deals(Suits::One).next().unwrap()
    };
    let mut position = Position::dealt(DealId::Own(1), Suits::One);
    assert_eq!(first(&position), Deal::Id(DealId::Own(1)));
    position.stock.reverse();
    assert_eq!(first(&position), Deal::Position(Position { deal: None, ..position }.into()));
}

#[test]
fn a_record_file_reads_the_same_however_it_was_saved() {
    let clean = format!("{GAME}\n{GAME}\n");
    let expected = with_file(&clean, records).unwrap();
    assert_eq!(expected.len(), 2);
    let others = [
        serde_json::to_string_pretty(&expected).unwrap(),
        clean.replace("\"suits\"", "\"new\":[],\"suits\""),
    ];
    for variant in as_people_save_it(&clean).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(with_file(variant, records).unwrap(), expected);
    }
}

#[test]
fn a_bad_record_is_refused_with_its_line_and_cause() {
    let causes = [
        (r#""deal"]"#, r#""1>2"]"#, r#"move 2 ("1>2"): 8H can't go on TH"#),
        ("resigned", "won", "says `won`, but after its moves the game is `playing`"),
        ("resigned", "lost", "says `lost`"),
        (r#""format":1"#, r#""format":2"#, "has format 2"),
        (r#""suits":4"#, r#""suits":3"#, "suits must be 1, 2 or 4"),
        (r#""moves""#, r#""mves""#, "missing field `moves`"),
        ("resigned", "resinged", "did you mean `resigned`?"),
        (r#""suits":4"#, r#""suits":"four""#, "expected a whole number"),
        (r#""me","#, r#""me" "#, "bad JSON"),
    ];
    for (from, to, cause) in causes {
        let message = with_file(format!("{GAME}\n{}\n", GAME.replace(from, to)), records)
            .unwrap_err()
            .to_string();
        assert!(message.contains("file.txt, line 2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let with_field =
        |value: String| GAME.replace("\"suits\"", &format!("\"new\":{value},\"suits\""));
    let causes = [
        (with_field(format!("[{}0]", "{},\n".repeat(1 << 20))), "10000 lists and objects"),
        (with_field(format!("[{}0]", "0,".repeat(5 << 20))), "1010000 moves and other values"),
        (with_field(format!("\"{}\"", "x".repeat(17 << 20))), "limit of 16 MiB"),
        ("{\"a\":\n".repeat(100_000), "line 31: the file ends inside"),
        ("7".repeat(17 << 20), "limit of 16 MiB"),
        (with_field("[".repeat(127) + &"]".repeat(127)), "recursion limit"),
        (GAME.replace("\"deal\"]", &("\"\",".repeat(1_000_000) + "0]")), "limit of 1000000 moves"),
        (GAME.replace("pysol:1", &"x".repeat(1 << 20)), "x…x"),
    ];
    assert!(with_file(with_field("[".repeat(126) + &"]".repeat(126)), records).is_ok());
    for (contents, cause) in causes {
        let message = with_file(contents, records).unwrap_err().to_string();
        assert!(message.contains(cause) && message.len() < 1000, "{message:.1000}");
    }
}

#[test]
fn an_array_on_one_line_may_be_longer_than_a_line_may() {
    let padded =
        GAME.replace("\"suits\"", &format!("\"new\":\"{}\",\"suits\"", "}".repeat(9 << 20)));
    assert_eq!(with_file(format!("[{padded}, {padded}]"), records).unwrap().len(), 2);
}

#[test]
fn a_record_without_a_result_is_unfinished_and_undos_cost_score() {
    let record = with_file(GAME.replace(r#""result":"resigned""#, r#""undos":4"#), records)
        .unwrap()
        .remove(0);
    let replay = record.replay().unwrap();
    assert_eq!((replay.outcome, replay.score), (Outcome::Unfinished, 490));
}

#[test]
fn adding_to_a_file_keeps_every_whole_game_wherever_it_was_cut() {
    let new = Record::new(Deal::Id(DealId::Own(2)), Suits::One, Dealing::Strict, "new");
    let ends = ["", "\r\n", "\0\0\0\0"];
    for (cut, end) in (0..=GAME.len()).flat_map(|cut| ends.map(|end| (cut, end))) {
        with_file(format!("\u{feff}{GAME} # A note.\n {}{end}", &GAME[..cut]), |path| {
            let mut expected = records(path).unwrap();
            assert_eq!(expected.len(), 1 + usize::from(cut == GAME.len()));
            let mut writer = RecordWriter::append(path).unwrap();
            assert_eq!(writer.warning().is_some(), (1..GAME.len()).contains(&cut));
            writer.write(&new).unwrap();
            expected.push(new.clone());
            assert_eq!(records(path).unwrap(), expected);
        });
    }
}

#[test]
fn a_utf16_file_gives_up_its_whole_games_wherever_it_was_cut() {
    let text = format!("\u{feff}{GAME}\n{GAME}\n");
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for cut in bytes.len() / 2..bytes.len() {
        let games = with_file(&bytes[..cut], records).unwrap().len();
        assert_eq!(games, 1 + usize::from(cut >= bytes.len() - 2));
    }
}

#[test]
fn a_utf16_file_is_not_added_to_even_if_it_holds_no_games() {
    for contents in [&b"\xfe\xff"[..], b"\xff\xfe#\0\n\0"] {
        let refusal = with_file(contents, RecordWriter::append).unwrap_err().to_string();
        assert!(refusal.contains("UTF-16"), "{refusal}");
    }
}

#[test]
fn a_file_of_anything_else_is_not_added_to() {
    for contents in [
        "1-20\n".to_owned(),
        format!("[\n{GAME}\n]"),
        "{\"format\": 7}".to_owned(),
        "{\"notes\": [1, ".to_owned(),
    ] {
        with_file(&contents, |path| {
            assert!(RecordWriter::append(path).is_err());
            assert_eq!(fs::read_to_string(path).unwrap(), contents);
        });
    }
}

fn games_and_warning(path: &Path) -> (usize, Option<String>) {
    let mut reader = RecordReader::open(path).unwrap();
    (std::iter::from_fn(|| reader.read().unwrap()).count(), reader.warning())
}

#[test]
fn a_game_cut_off_in_the_middle_of_a_file_costs_no_other() {
    let game = GAME.replace(r#""me""#, r#""mé \"1\"","settings":{"a":-1.5e-3,"b":true}"#);
    let joints = ["", "\n", "\r\n", "\0\0\0", "\u{feff}", "\n# A note.\n"];
    for (cut, joint) in (1..game.len()).flat_map(|cut| joints.map(|joint| (cut, joint))) {
        for rest in [format!("{GAME}\n"), format!("{GAME}\n{GAME}")] {
            let parts = [
                GAME.as_bytes(),
                b"\n",
                &game.as_bytes()[..cut],
                joint.as_bytes(),
                rest.as_bytes(),
            ];
            with_file(parts.concat(), |path| {
                let (games, warning) = games_and_warning(path);
                assert_eq!(games, 1 + rest.lines().count(), "{cut} {joint:?}");
                assert!(warning.unwrap().contains("line 2: a game is cut off"), "{cut} {joint:?}");
                RecordWriter::append(path).unwrap().write(&records(path).unwrap()[0]).unwrap();
                assert_eq!(games_and_warning(path).0, games + 1, "{cut} {joint:?}");
            });
        }
    }
}

#[test]
fn two_writers_pieces_are_left_out_but_a_false_game_after_them_is_refused() {
    let (start, end) = GAME.split_at(70);
    let mixed = format!("{start}{GAME}\n{end}\n{start}{start}{GAME}\n");
    let (games, warning) = with_file(&mixed, games_and_warning);
    assert!(games == 2 && warning.unwrap().ends_with("line 1, line 2, line 3, line 3"));
    for false_game in [GAME.replace("resigned", "won"), GAME.replace("4>8:1", "1>2")] {
        let refusal = with_file(format!("{mixed}{start}{false_game}"), records).unwrap_err();
        assert!(refusal.to_string().contains("line 4: "), "{refusal}");
    }
}

#[test]
fn whole_numbers_may_have_a_point_and_settings_keep_theirs() {
    let game =
        GAME.replace(r#""pysol:1","suits":4"#, r#"17.0,"suits":2.0,"settings":{"effort":1.0}"#);
    let record = with_file(game.replace(r#""4>8:1","#, "").replace(":1,", ":1.0,"), records)
        .unwrap()
        .remove(0);
    assert_eq!((&record.deal, record.suits), (&Deal::Id(DealId::Own(17)), Suits::Two));
    assert_eq!(record.settings["effort"].to_string(), "1.0");
    assert!(with_file(GAME.replace(r#""suits":4"#, r#""suits":4.5"#), records).is_err());
}

#[test]
fn names_that_differ_in_a_byte_of_another_encoding_stay_apart() {
    let (before, after) = GAME.split_once("me").unwrap();
    let game =
        |letter: u8| [before.as_bytes(), b"Ren", &[letter], after.as_bytes(), b"\n"].concat();
    with_file([game(0xe9), game(0xe8), game(0x8a)].concat(), |path| {
        let mut builder = spider_gym_eval::ReportBuilder::default();
        builder.read_file(path, None, |_, _, _| Ok::<_, InputError>(())).unwrap();
        let results = builder.report().results;
        assert_eq!((results.len(), &results[0].agent[..]), (3, "René"));
    });
}
