//! Layouts, and positions whose face-up cards lie in any order.

mod common;

use common::*;
use rand::seq::{IteratorRandom, SliceRandom};
use spider_gym_env::*;

fn all_layouts() -> impl Iterator<Item = Layout> {
    let sizes = (0..10).flat_map(|runs| (0..7).map(move |stock| (runs, stock)));
    sizes
        .flat_map(|(runs, stock)| [false, true].map(|open| Layout::new(runs, stock, open)))
        .flatten()
}

fn layout(text: &str) -> Layout {
    text.parse().unwrap()
}

#[test]
fn each_layout_deals_a_valid_position_of_its_own_shape() {
    assert_eq!(all_layouts().count(), 2 * 23);
    for layout in all_layouts() {
        for id in [DealId::Own(7), DealId::PySol(7), DealId::KPatience(7)] {
            for suits in Suits::ALL {
                let game = Game::laid_out(id, suits, Dealing::Strict, layout);
                let position = game.position();
                assert_eq!(
                    Game::from_position(&position, Dealing::Strict).unwrap().view(),
                    game.view()
                );
                assert_eq!(Layout::of(game.view()), Some(layout), "{id}, {suits}");
                assert_eq!(
                    (game.view().runs(), position.stock.len()),
                    (8 - layout.runs(), 10 * layout.stock())
                );
                for (cards, &down) in position.columns.iter().zip(&position.face_down) {
                    assert!((1..=6).contains(&cards.len()));
                    assert_eq!(down, if layout.is_open() { 0 } else { cards.len() - 1 });
                }
                assert_eq!(layout.to_string().parse(), Ok(layout));
            }
        }
    }
}

#[test]
fn the_suits_get_runs_in_turn_and_an_open_deal_has_the_same_cards() {
    let dealt = |id, text| Position::laid_out(id, Suits::Four, layout(text));
    let six = dealt(DealId::Own(1), "runs=6,stock=2");
    let count = |suit| {
        six.columns.iter().flatten().chain(&six.stock).filter(|card| card.suit() == suit).count()
    };
    assert_eq!(Suit::ALL.map(count), [26, 26, 13, 13]);
    assert_eq!(dealt(DealId::Own(1), "runs=6,stock=2,open").columns, six.columns);
    for id in [DealId::Own(1), DealId::PySol(1)] {
        assert_eq!(
            dealt(id, "open"),
            Position { face_down: vec![0; 10], ..Position::dealt(id, Suits::Four) }
        );
    }
}

/// If a number gave other cards, stored results would no longer be about the same games.
#[test]
fn the_cards_of_a_layout_are_pinned() {
    let position = Position::laid_out(DealId::Own(1), Suits::Four, layout("runs=6,stock=2"));
    assert_eq!(position.columns[0], cards("4D 5C KS QH 9H 4H"));
}

#[test]
fn a_smaller_deck_is_shuffled_evenly() {
    // Spades and hearts have two runs each, and the others one.
    let (layout, mut spades) = (layout("runs=6,stock=2"), [0_u32; 2]);
    for number in 0..6000 {
        let position = Position::laid_out(DealId::Own(number), Suits::Four, layout);
        for (count, card) in spades.iter_mut().zip([position.columns[0][0], position.stock[19]]) {
            *count += u32::from(card.suit() == Suit::Spades);
        }
    }
    assert!(spades.iter().all(|count| count.abs_diff(2000) < 130), "{spades:?}");
}

#[test]
fn a_bad_layout_is_refused_with_its_cause() {
    for (text, cause) in [
        ("runs=4", "`stock` can be 0, 1, 2, 3, 4"),
        ("stock=2", "`stock` can be 5"),
        ("runs=9", "from 1 to 8, not 9"),
        ("runs=4,stock=-1", "from 0 to 5, not -1"),
        ("runs", "no part of a layout"),
        ("decks=2", "no part of a layout"),
        ("", "no part of a layout"),
        ("runs=7,runs=6", "set already"),
    ] {
        assert!(text.parse::<Layout>().unwrap_err().to_string().contains(cause), "{text}");
    }
    assert_eq!(layout(" Runs = 6, stock=2 ,OPEN"), Layout::new(6, 2, true).unwrap());
}

#[test]
fn a_game_under_way_is_in_no_layout() {
    assert!(lively_game(0)[60..].iter().all(|game| Layout::of(game.view()).is_none()));
}

#[test]
fn a_game_that_is_dealt_with_no_move_takes_one_step_to_be_lost() {
    let mut settings = Settings::default();
    (settings.suits, settings.layout) = (Suits::Four, layout("runs=4,stock=0"));
    let is_stuck = |&id: &DealId| {
        Game::laid_out(id, Suits::Four, Dealing::Strict, settings.layout).view().status()
            != Status::Playing
    };
    let stuck = (0..).map(DealId::Own).find(is_stuck).unwrap();
    for autoreset in [Autoreset::SameStep, Autoreset::NextStep] {
        let mut batch = Batch::<Compact>::new(settings, 1, 0).with_autoreset(autoreset);
        let mut buffers = Buffers::new(1);
        batch.set_pool(Some(DealPool::new([Start::Deal(stuck)]).unwrap()));
        batch.reset(0);
        let mut step = |action| {
            batch.step(&[action], &mut buffers).unwrap();
            let allowed = Vec::from_iter(Mask::try_from(buffers.masks().row(0)).unwrap().allowed());
            (buffers.infos()[0].ending, allowed)
        };
        assert_eq!(step(Action::DEAL), (None, vec![Action::RESIGN]));
        assert_eq!(step(Action::RESIGN).0, Some(Ending::Lost));
        assert_eq!(step(Action::DEAL), (None, vec![Action::RESIGN]));
    }
}

#[test]
fn face_up_cards_may_lie_in_any_order_and_in_one_column() {
    for seed in 0..20 {
        let (mut rng, dealt) = (rng(seed), Position::dealt(DealId::Own(seed), Suits::Two));
        let mut all = [dealt.columns.concat(), dealt.stock].concat();
        all.shuffle(&mut rng);
        let mut columns = vec![Vec::new(); COLUMNS];
        columns[seed as usize % COLUMNS] = all;
        let position = Position {
            deal: None,
            suits: Suits::Two,
            columns,
            face_down: vec![0; 10],
            stock: Vec::new(),
        };
        let mut env = Env::<Features>::new(Settings::default(), 0);
        env.reset(Start::Game(Game::from_position(&position, Dealing::Strict).unwrap().into()))
            .unwrap();
        while env.info().ending.is_none() && env.view().moves() < 100 {
            let step = env.step(env.mask().allowed().choose(&mut rng).unwrap()).unwrap();
            assert_eq!(step.observation, Features::of(env.view(), env.moves_left()));
            let again = Game::from_position(&env.game().position(), Dealing::Strict).unwrap();
            assert_eq!(again.view().tableau(), env.view().tableau());
        }
    }
}
