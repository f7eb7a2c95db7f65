//! Deal files as spreadsheets, pandas, NumPy and our own commands write them.

use spider_gym_env::Suits;
use spider_gym_eval::{Deal, DealSet, InputError};

fn read(contents: impl AsRef<[u8]>) -> Result<DealSet, InputError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    DealSet::read(file.path())
}

/// The ids of each mode, as in `7|7 9|7`.
fn by_mode(contents: &str) -> String {
    let set = read(contents).unwrap_or_else(|cause| panic!("{contents:?}: {cause}"));
    let id = |deal: Deal| deal.to_string().replace("deal ", "");
    Suits::ALL.map(|suits| set.deals(suits).map(id).collect::<Vec<_>>().join(" ")).join("|")
}

#[test]
fn all_these_hold_deals_17_and_23() {
    let files = [
        ",deal\n0,17\n1,23\n",
        "\"\",\"deal\"\n\"1\",17\n\"2\",23\n",
        "notes,Deal ID,won\n\"hard, \"\"very\"\"\n# two\n{lines}\",17,1\n#2 of 5\" disks,23,0\n,,\n",
        "Deals, 2nd try\n\nExported 2026-01-05,,\ndeal,result\n17,won\n# 5,lost\n23,lost # A note.\n",
        "Hard deals of 2026\ndeal\n17\n23\n",
        "deal;notes\n17;a, b\n23;\n",
        "sep=;\nname;deal\nAnn;17\nBo;23\n",
        "sep=|\nname|deal\nAnn|17\nBo|23\n",
        "sep=,\n17\n23\n",
        "result\tdeal\nwon\t17.0\nlost\t23.0\n",
        "#,deal\n1,17\n2,23\n",
        "deal,won\n17,1\ndeal,won\n23,0\n",
        "deal,,\n17,,\n23,,\n",
        "1.700000000000000000e+01\n2.3E+1\n",
        "17 23\n",
        "```csv\ndeal,won\n17,1\n23,0\n```\n",
        "# deals for 2 suits\n17, 23\n",
        "# two suit deals\n17 # hard\n23 # very hard one\n",
        "Four suit deals\n17\n23\n",
        "# deal,win rate\n17,35\n23,41\n",
        "tag,deal\n#hard,17\n# old,5\n#easy,23\n",
        "deal,won\n17,1\n#5,1\n#Old list: 5/6\n23,0\n",
        "{\"deal\":\"5\n{\"deal\":\"17\",\"verdict\":\"won\"}\n1}\n{\"deal\":23}",
        "# deals, sorted by difficulty\n17,23\n",
        "['17', '23']",
        "[np.int64(17), np.int64(23)]",
        "array([17., 23.])",
        "[17 23]",
        "[\n  17,\n  23\n]\n",
        "{\"deal\":\"17\",\"verdict\":\"won\",\"moves\":90}\n{\"deal\":23.0,\"verdict\":\"unknown\"}\n",
    ];
    for file in files {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(by_mode(&file.replace('\n', line_end)), "17 23|17 23|17 23", "{file:?}");
        }
    }
}

#[test]
fn a_deal_that_comes_with_its_mode_is_played_only_in_that() {
    let record = |deal, suits| format!("{{\"deal\":\"{deal}\",\"suits\":{suits},\"moves\":[]}}\n");
    let files = [
        "# deal,suits\n7,2\n9,4\n".to_owned(),
        "# deal suits\n7.0e+00 2.0e+00\n9  4\n".to_owned(),
        "Suits;Deal\n2.0;7\n4;9\n".to_owned(),
        r#"[{"deal":7,"suits":2.0},{"deal":9,"suits":4}]"#.to_owned(),
        [record(7, 2), record(9, 4), record(7, 2), "{\"deal\":\"1".to_owned()].concat(),
    ];
    for file in files {
        assert_eq!(by_mode(&file), "|7|9", "{file:?}");
        let set = read(file).unwrap();
        assert!(set.left_out(&[Suits::Two]).last().unwrap().contains("1 4-suit deal"));
        assert!(set.modes_among(&[Suits::Two]).is_ok() && set.modes_among(&[Suits::One]).is_err());
    }
    assert_eq!(by_mode("# deal,suits\n7,2\n"), "|7|");
    assert_eq!(by_mode("deal,suits\n7,\n8-9,1\n"), "7 8 9|7|7");
    assert_eq!(read("deal,suits\n7,1\n7,2\n").unwrap().warning(), None);
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_cause() {
    let causes = [
        ("7,2\n9,4\n", "several columns"),
        ("0,17\n1,23\n", "several columns"),
        (",0\n0,17\n", "several columns"),
        ("seed,score\n17,500\n", "several columns"),
        ("deal won\n17 1\n", "several columns"),
        ("deal,deal\n1,2\n", "line 1: two columns"),
        ("deal,notes\n1,500,hard\n", "line 2: this row has more cells"),
        ("deal,notes\n\"1,500\",hard\n", "line 2: \"1,500\" may be one deal or several"),
        ("deal;notes\n17,0;hard\n", "decimal comma"),
        ("deal,notes\r\n\r\n7,\"a\r\nb\"\r\n,total\r\n", "line 5: this row has no deal"),
        ("deal,notes\n7,\"open\n8,shut\n", "line 2: a quote in this row is never closed"),
        ("deal,notes\n7,a\n#N/A,b\n", "line 3: \"#N/A\" is not a deal"),
        ("deal,suits\n7,3\n", "line 2: suits must be 1, 2 or 4"),
        ("deal\nNaN\n23\n", "line 2: \"NaN\" is not a deal"),
        ("n/a\n23\n", "not a deal"),
        ("# deal moves\n17 350\n23 410\n", "several columns"),
        (",0\n3,17\n8,23\n", "several columns"),
        ("    deal\n5    17\n9    23\n", "several columns"),
        ("deal,deal_id\n1,17\n", "two columns"),
        ("deal\tnotes\n17\t\"\n23\t\"\n31\tx\n", "takes in the next rows"),
        ("1'500\n", "apostrophe"),
        ("deal,notes\n1 234,x\n", "one deal or several"),
        ("1.23E+06\n", "may have been rounded"),
        ("17.5\n", "not a whole number"),
        ("1.000\n", "may be in thousands"),
        ("1 000\n", "write thousands without"),
        ("1.23457E+11\n", "may have been rounded"),
        ("1.8e+19\n", "may have been rounded"),
        ("1, -5\n", "not a deal"),
    ];
    for (file, cause) in causes {
        let message = read(file).map(|_| by_mode(file)).expect_err(file).to_string();
        assert!(message.contains(cause), "{file:?}: {message}");
    }
}

#[test]
fn a_binary_file_is_named_as_such_and_not_quoted() {
    let files: [(&[u8], _); 4] = [
        (b"PK\x03\x04\x14\0SECRET", "spreadsheet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1SECRET", "save it as CSV"),
        (b"\x1f\x8b\x08SECRET", "gzip"),
        (b"\x93NUMPY\x01\0SECRET", "binary file"),
    ];
    for (file, kind) in files {
        let message = read(file).unwrap_err().to_string();
        assert!(message.contains(kind) && !message.contains("SECRET"), "{message}");
    }
}
