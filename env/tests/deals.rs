//! The two numberings, which must never change.

mod common;

use common::*;
use spider_gym_env::*;

/// Column 1, and the first three cards of the stock.
fn opening(deal: &str, suits: Suits) -> Vec<Card> {
    let position = Position::dealt(deal.parse().unwrap(), suits);
    [&position.columns[0], &position.stock[..3]].concat()
}

#[test]
fn pysol_deals_are_pysolfc_s() {
    let known = [
        ("pysol:1", Suits::Four, "3D AS KD 7D 3S 8H QH 9S 2S"),
        ("pysol:31999", Suits::Two, "3H 5C 2H 8H 9H AC 9H 2C 4C"),
        ("pysol:32000", Suits::One, "KC 3C 7C 7C 5C 3C AC AC AC"),
        ("pysol:99999999999999999999", Suits::Four, "QD 6D 8S KS 7S TS AD 4C 7C"),
    ];
    for (deal, suits, expected) in known {
        assert_eq!(opening(deal, suits), cards(expected), "{deal}");
    }
}

#[test]
fn own_deals_are_pinned() {
    assert_eq!(opening("1", Suits::Four), cards("KC 4D 5C KS QH 9H 8C 8S JD"));
    assert_eq!(opening("18446744073709551615", Suits::Two), cards("8H QH KH 3S AS AH 2H 7S KH"));
    let first = Game::new(DealId::Own(1), Suits::One, Dealing::Strict);
    assert_eq!(first.view().fingerprint(), 3558446576147828671);
}

#[test]
fn own_deals_put_each_rank_in_each_place_equally_often() {
    let mut counts = [[0.0f64; RANKS]; 104];
    for number in 0..13_000 {
        let position = Position::dealt(DealId::Own(number), Suits::One);
        for (place, card) in position.columns.iter().flatten().chain(&position.stock).enumerate() {
            counts[place][usize::from(card.rank()) - 1] += 1.0;
        }
    }
    // The mean is 1,248, and the standard deviation about 50.
    let chi_squared: f64 =
        counts.as_flattened().iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
    assert!((1050.0..1450.0).contains(&chi_squared), "{chi_squared}");
}

#[test]
fn ids_out_of_range_are_refused() {
    for text in ["", "-1", "18446744073709551616", "pysol:", "pysol:100000000000000000000", "x:1"] {
        assert!(text.parse::<DealId>().is_err(), "{text}");
    }
    assert_eq!(" PySol:007 ".parse(), Ok(DealId::PySol(7)));
}
