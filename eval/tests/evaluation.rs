//! Evaluations and reports through the library.

use std::convert::Infallible;
use std::sync::atomic::Ordering;

use spider_gym_agents::{Agent, Bot, Choice, Registry};
use spider_gym_env::{Move, Suits, View};
use spider_gym_eval::{Evaluation, Outcome, Record, Report, ReportBuilder};

struct Scripted(fn(&View) -> Choice);

impl Agent for Scripted {
    fn choose(&mut self, view: &View) -> Choice {
        self.0(view)
    }
}

fn one_suit(bots: Vec<Bot>, deals: &str) -> Evaluation {
    let mut evaluation = Evaluation::new(bots, deals.parse().unwrap());
    (evaluation.suits, evaluation.move_limit) = (vec![Suits::One], 300);
    evaluation
}

fn standard(names: &[&str]) -> Vec<Bot> {
    names.iter().map(|name| Registry::standard().bot(name).unwrap()).collect()
}

fn run(evaluation: &Evaluation) -> (Report, Vec<Record>) {
    let mut records = Vec::new();
    let Ok(mut report) = evaluation.run(|record| {
        records.push(record.clone());
        Ok::<_, Infallible>(())
    });
    report.results.iter_mut().for_each(|standing| standing.ms_per_game = None);
    (report, records)
}

fn builder(records: &[Record]) -> ReportBuilder {
    let mut builder = ReportBuilder::default();
    records.iter().for_each(|record| builder.add(record, &record.replay().unwrap()));
    builder
}

#[test]
fn games_come_in_deal_order_and_ignore_the_threads() {
    let mut evaluation = one_suit(standard(&["random", "greedy"]), "9,pysol:2-3,1-200");
    evaluation.threads = 1.try_into().unwrap();
    let alone = run(&evaluation);
    let deals: Vec<_> =
        alone.1.iter().step_by(2).take(4).map(|record| record.deal.to_string()).collect();
    assert_eq!(deals, ["deal 9", "deal pysol:2", "deal pysol:3", "deal 1"]);
    evaluation.threads = 5.try_into().unwrap();
    assert_eq!(run(&evaluation), alone);
    evaluation.seed = 1;
    assert_ne!(run(&evaluation).1[0].moves, alone.1[0].moves);
}

#[test]
fn a_report_from_records_equals_the_evaluation_s() {
    let (report, records) =
        run(&one_suit(standard(&["greedy", "heuristic:effort=0.1", "random"]), "1-40"));
    assert_eq!(builder(&records).report(), report);

    let won = |record: &Record| record.result == Some(Outcome::Won);
    let only_second = records.chunks(3).filter(|round| won(&round[1]) && !won(&round[0])).count();
    assert!(only_second > 0);
    assert_eq!(
        (report.comparisons.len(), report.comparisons[0].only_second),
        (3, only_second as u64)
    );
    assert!(report.results[2].endings.truncated > 0);
}

#[test]
fn a_report_counts_no_game_twice_and_pools_no_different_terms() {
    let mut evaluation = one_suit(standard(&["greedy"]), "1-10");
    let (_, mut records) = run(&evaluation);
    records.extend_from_within(..4);
    records[13].agent = "Greedy".to_owned();
    evaluation.move_limit = 5;
    records.extend(run(&evaluation).1);
    let builder = builder(&records);
    let rows: Vec<_> =
        builder.report().results.into_iter().map(|row| (row.agent, row.games)).collect();
    assert_eq!(
        rows,
        [("greedy (move limit 300)".to_owned(), 10), ("greedy (move limit 5)".to_owned(), 10)]
    );
    assert_eq!(builder.repeats(), 4);
}

#[test]
fn a_panic_or_an_illegal_move_forfeits_only_that_game() {
    let panics =
        |view: &View| if view.moves() < 2 { Choice::Play(Move::Deal) } else { panic!("oh no") };
    let bots = vec![
        Bot::new("panics", move |_| Scripted(panics)),
        Bot::new("cheats", |_| Scripted(|_| Choice::Play(Move::Deal))),
        Bot::new("unborn", |_| -> Scripted { panic!("no agent") }),
    ];
    let (report, records) = run(&one_suit(bots, "1-3"));
    let expected = [(2, "oh no"), (5, "illegal move deal: the stock is empty"), (0, "no agent")];
    for ((record, standing), (moves, cause)) in records.iter().zip(&report.results).zip(expected) {
        assert_eq!((record.result, record.moves.len()), (Some(Outcome::Resigned), moves));
        assert!(record.forfeit.as_ref().unwrap().contains(cause), "{record:?}");
        assert_eq!((standing.games, standing.endings.forfeited), (3, 3));
    }
}

#[test]
fn an_endless_set_stops_when_told_with_whole_rounds() {
    let evaluation = one_suit(standard(&["greedy", "random"]), "1-18446744073709551615");
    let mut games = 0;
    let Ok(report) = evaluation.run(|_| {
        games += 1;
        evaluation.stop.store(games > 20, Ordering::Relaxed);
        Ok::<_, Infallible>(())
    });
    assert!(report.interrupted);
    assert_eq!([report.results[0].games, report.results[1].games], [games / 2; 2]);
}

#[test]
fn the_callback_s_error_ends_the_run() {
    let evaluation = one_suit(standard(&["greedy"]), "1-18446744073709551615");
    assert_eq!(evaluation.run(|_| Err("disk full")), Err("disk full"));
}
